// Chinese puts no space around a mention, so a Latin name ends where the script changes.
const LATIN = String.raw`[\p{Script=Latin}\d_]`;
const LATIN_NAME = `${LATIN}(?:${LATIN}|-)*`;
const OTHER_NAME = String.raw`\p{L}[\p{L}\p{M}\p{N}_-]*`;
const URL_TAIL = "://[!-~]*";
const DOMAIN = String.raw`(?<=[\p{L}\p{N}"._+-])@[A-Za-z\d-]+\.[A-Za-z\d]`;
const MENTION = new RegExp(`${URL_TAIL}|${DOMAIN}|(?<!${LATIN})[@＠](${LATIN_NAME}|${OTHER_NAME})`, "gu");

/** The names after `@` in a prompt, each once and in order. E-mail addresses and URLs hold none. */
export function findMentions(prompt: string): string[] {
  const names = prompt.matchAll(MENTION).map((match) => match[1]?.replace(/(?<!-)-+$/, ""));
  return [...new Set(names.filter((name) => name !== undefined))];
}

/** The item that a mention stands for. A name in a script without spaces may run on into the sentence. */
export function mentioned<T extends { slug: string }>(name: string, items: T[]): T | undefined {
  const lower = name.toLowerCase();
  const runsOn = /^[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/u.test(name);
  return (
    items.find(({ slug }) => slug === name) ??
    items
      .filter(({ slug }) => (runsOn ? lower.startsWith(slug.toLowerCase()) : lower === slug.toLowerCase()))
      .sort((a, b) => b.slug.length - a.slug.length)[0]
  );
}
