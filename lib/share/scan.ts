import type { SensitiveKind } from "./format.ts";

export interface Hit<Kind> {
  kind: Kind;
  text: string;
  start: number;
  end: number;
}

// Each pattern starts at a fixed word or behind a lookbehind, or is bounded, so that a scan takes linear time.

const anyOf = (flags: string, ...patterns: RegExp[]) =>
  new RegExp(patterns.map(({ source }) => source).join("|"), flags);
/** What follows the start of a URL or path, up to a space, a quote, a bracket or Chinese punctuation. */
const REST = /(?:[^\s"'`<>{}()[\],;，。；、！？：（）“”]{0,500}[^\s"'`<>{}()[\],;，。；、！？：（）“”.:!?])?/.source;
const withRest = (start: RegExp) => new RegExp(`(?:${start.source})${REST}`, start.flags);

const SENSITIVE: Record<SensitiveKind, RegExp> = {
  webhook: withRest(
    anyOf(
      "gi",
      /hooks\.slack\.com\/(?:services|workflows|triggers)\//,
      /open\.(?:feishu\.cn|larksuite\.com)\/open-apis\/bot\//,
      /oapi\.dingtalk\.com\/robot\//,
      /qyapi\.weixin\.qq\.com\/cgi-bin\/webhook\//,
      /discord(?:app)?\.com\/api\/(?:v\d+\/)?webhooks\//,
      /api\.telegram\.org\/bot\d/,
      /webhook\.office\.com\/|outlook\.office\.com\/webhook\//,
      /chat\.googleapis\.com\/v1\/spaces\//,
      /(?:sctapi\.ftqq\.com|api\.day\.app)\/\w/,
    ),
  ),
  login:
    /(?<=:\/\/)[^\s/:@]{0,100}:[^\s/@]{1,200}@|(?<![\w.%+-])(?!mailto:)[\w.%+-]{1,100}:[!-.0-?A-~]{1,200}@(?=[A-Za-z\d])/g,
  key: anyOf(
    "g",
    /(?<![\w-])(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|AIza)[\w-]{10,}/,
    /(?<![\w-])(?:(?:AKIA|ASIA)[0-9A-Z]{16}|(?:LTAI|AKID)[0-9A-Za-z]{12,}|(?:npm|hf|gsk)_[0-9A-Za-z]{30,})/,
    /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/,
    /(?<!\d)\d{8,10}:AA[\w-]{30,}/,
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY/,
  ),
  email: /(?<![\w.%+-])(?!git@)[\w.%+-]{1,64}@(?:[a-z0-9-]{1,63}\.){1,6}[a-z]{2,24}/gi,
  "id-number": /(?<!\d)\d{17}[\dXx](?!\d)/g,
  phone: /(?<!\d)(?:\+?86[- ]?)?1[3-9]\d[- ]?\d{4}[- ]?\d{4}(?!\d)/g,
  credential:
    /passw(?:or)?d|token(?!i[sz])|secret(?!ar)|cookie|(?:api|access|private)[_ -]?key|bearer|密[码碼]|[密秘][钥鑰]|凭据|憑據/gi,
};

const PERSONAL = {
  placeholder: /\{\{[^{}]{1,200}\}\}|(?<![A-Za-z])<(?![\s=]|https?:)[^<>@\n]{1,200}(?<![\s=-])>/g,
  path: withRest(
    anyOf(
      "g",
      /(?<![\w.~])(?:\/mnt\/[a-z]|\/[a-z])?\/(?:Users|home|root|Volumes)\/(?=\S)/,
      /(?<![A-Za-z0-9])[A-Za-z]:(?:\\|\/(?!\/))(?=\S)/,
    ),
  ),
  address: anyOf(
    "gi",
    /(?<![\w.])(?:localhost|0\.0\.0\.0)(?!\w)(?::\d+)?|\[::1\]/,
    /(?<![\d.])(?:(?:10|127)\.\d{1,3}|192\.168|169\.254|172\.(?:1[6-9]|2\d|3[01]))(?:\.\d{1,3}){2}(?!\.?\d)(?::\d+)?/,
    /(?<![\d.])100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7])(?:\.\d{1,3}){2}(?!\.?\d)(?::\d+)?/,
    /(?<![\w.-])(?:[\w-]{1,63}\.){1,6}(?:internal|intranet|intra|corp|lan|ts\.net|cluster\.local)(?![\w-])(?:\.[\w-]{1,63}){0,4}/,
    // Without a scheme or a port, a name that ends in .local is more often a file, such as .env.local.
    /(?<![\w.-])(?:[\w-]{1,63}\.){1,6}local:\d+/,
    /(?<=https?:\/\/)(?:(?:[\w-]{1,63}\.){1,6}local|[\w-]{1,63})(?![\w-]|\.\w|:\D)/,
    /(?<=https?:\/\/)(?:internal|intranet|corp)(?:[.-][\w-]{1,63}){1,6}/,
    /(?<![\w:\\])\\\\[\w.-]{1,63}\\[\w$.-]{1,80}/,
  ),
};

/** Enough to make the point; a prompt made of nothing else would give a preview many times its size. */
const MOST_OF_A_KIND = 100;

const halfWidth = (text: string) => text.replace(/[０-９Ａ-Ｚａ-ｚ＠．＿]/g, (wide) => wide.normalize("NFKC"));

/** In the order of the text. Where two hits overlap, the kind listed first keeps its place. */
function scan<Kind extends string>(text: string, patterns: Record<Kind, RegExp>): Hit<Kind>[] {
  const plain = halfWidth(text);
  const hits: Hit<Kind>[] = [];
  for (const [kind, pattern] of Object.entries(patterns) as [Kind, RegExp][]) {
    let found = 0;
    for (const { index: start, 0: match } of plain.matchAll(pattern)) {
      const end = start + match.length;
      if (hits.some((hit) => hit.start < end && start < hit.end)) continue;
      hits.push({ kind, text: text.slice(start, end), start, end });
      if (++found === MOST_OF_A_KIND) break;
    }
  }
  return hits.sort((a, b) => a.start - b.start);
}

/** Credentials and personal details, which a sender must see before they go out. */
export const findSensitive = (text: string) => scan(text, SENSITIVE);

/** What only makes sense on the sender's machine or network. */
export const findPersonal = (text: string) => scan(text, PERSONAL);
