import { distance } from "fastest-levenshtein";

const plain = (word: string) =>
  word
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]/g, "");
const letters = (word: string) => [...word].sort().join("");

/** The known word that `word` is probably a slip for: another case or separator, a swap, or a letter or two off. */
export function nearMiss(word: string, known: readonly string[]): string | undefined {
  if (word.length > 64 || known.includes(word)) return undefined;
  const typed = plain(word);
  let best: { name: string; gap: number } | undefined;
  for (const name of known) {
    const target = plain(name);
    const gap = distance(typed, target);
    const allowed =
      target.length >= 9 ||
      (target.length >= 6 && typed.length === target.length - 2) ||
      letters(typed) === letters(target)
        ? 2
        : target.length >= 3
          ? 1
          : 0;
    if (gap <= allowed && gap < (best?.gap ?? 3)) best = { name, gap };
  }
  return best?.name;
}

/** How to mend an unknown word: its likely meaning, else the choices. */
export function suggest(word: unknown, known: readonly string[]) {
  const typed = typeof word === "string" ? plain(word) : "";
  const begun = known.filter((name) => typed.startsWith(plain(name)) || plain(name).startsWith(typed));
  const meant = (typeof word === "string" && nearMiss(word, known)) || (typed && begun.length === 1 && begun[0]);
  return meant ? `Did you mean "${meant}"?` : `Use one of: ${known.join(", ")}.`;
}

/** A user's value inside a message: quoted, escaped and short. */
export function quote(value: unknown, most = 80) {
  const text = JSON.stringify(typeof value === "string" ? value.slice(0, most) : value) ?? "nothing";
  return text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;
}
