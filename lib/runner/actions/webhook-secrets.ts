const SHORTEST_PART = 8;
/** A regular expression has a greatest size, so a long secret is looked for in stretches. */
const STRETCH = /.{1,128}(?:.{1,31}$)?/gsu;

const hex = (text: string) => Buffer.from(text).toString("hex");
const units = (character: string) =>
  character.split("").map((unit) => unit.charCodeAt(0).toString(16).padStart(4, "0"));

/** One character as it is, or as a URL, a form, JSON, HTML or a header read as Latin-1 would spell it. */
function spellings(character: string) {
  const point = character.codePointAt(0) as number;
  const ways = [
    units(character)
      .map((unit) => `\\u${unit}`)
      .join(""),
    hex(character).replace(/../g, "%(?:25)*$&"),
    units(character)
      .map((unit) => `\\\\{1,4}u${unit}`)
      .join(""),
    `&#(?:0*${point}|x0*${point.toString(16)});`,
  ];
  if (point > 127) ways.push(hex(character).replace(/../g, "\\x$&"));
  else if (/\s/.test(character)) ways.push(String.raw`\+|\\{1,4}[nrt]`);
  else if (/\W/.test(character)) ways.push(`\\\\{1,7}\\x${hex(character)}|&[a-z]{2,6};`);
  return `(?:${ways.join("|")})`;
}

/** The characters that stand for the secret in a longer Base64 text, at each of the three offsets that it can have. */
function inBase64(secret: string) {
  return [0, 1, 2].flatMap((offset) => {
    const bytes = Buffer.from(" ".repeat(offset) + secret);
    const [from, to] = [Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3)];
    return [bytes.toString("base64").slice(from, to), bytes.toString("base64url").slice(from, to)];
  });
}

/** A receiver sees a secret URL in parts, and may echo any of them. */
function partsOf(secret: string) {
  const url = /^https?:/i.test(secret) ? URL.parse(secret) : null;
  const parts = secret.split(/[/?&=@:#\s]/).filter(({ length }) => length >= SHORTEST_PART);
  if (!url) return parts;
  const login = url.password && `${url.username}:${url.password}`;
  const whole = [url.pathname + url.search, url.pathname, url.search, url.host, login, url.password];
  return [
    ...parts,
    ...whole.filter(({ length }) => length > 3),
    ...url.searchParams.values().filter(({ length }) => length >= SHORTEST_PART),
  ];
}

const patterns = new Map<string, RegExp[]>();

/** Kept for each secret, since compiling them costs far more than sending a request. */
function patternsOf(secret: string) {
  const known = patterns.get(secret);
  if (known) return known;
  const stretches = (forms: string[]) => [...new Set(forms.flatMap((form) => form.match(STRETCH) ?? []))];
  const plain = [secret, ...partsOf(secret)];
  const encoded = plain.flatMap((form) => [hex(form), ...inBase64(form)]).filter(({ length }) => length > 3);
  const sources = [
    ...stretches(plain).map((form) => form.replace(/./gsu, spellings)),
    ...stretches(encoded).map((form) => form.replace(/\W/g, spellings)),
  ];
  const compiled = sources.map((source) => new RegExp(source, "gi"));
  patterns.set(secret, compiled);
  return compiled;
}

/** The text with every secret replaced by `[secret]`, in each encoding that a receiver is likely to echo it in. */
export function redact(text: string, secrets: Iterable<string>): string {
  // All are looked for in the whole text, so that hiding one does not break up another that overlaps it.
  const found = [...secrets]
    .flatMap((secret) => patternsOf(secret.trim()))
    .flatMap((pattern) => [...text.matchAll(pattern)])
    .sort((a, b) => a.index - b.index);
  let shown = "";
  let copied = 0;
  for (const { index, 0: match } of found) {
    if (index > copied || shown === "") shown += `${text.slice(copied, index)}[secret]`;
    copied = Math.max(copied, index + match.length);
  }
  return shown + text.slice(copied);
}
