import type { AST } from "@eslint-community/regexpp";

/** A set of UTF-16 code units, as inclusive ranges. Without flags, a regular expression sees nothing larger. */
export type Characters = [from: number, to: number][];

export const WORD: Characters = [
  [48, 57],
  [65, 90],
  [95, 95],
  [97, 122],
];
export const EVERYTHING: Characters = [[0, 0xffff]];
const one = (character: string): Characters[number] => [character.charCodeAt(0), character.charCodeAt(0)];
const LINE_ENDS = [..."\n\r\u2028\u2029"].map(one);
const SPACE: Characters = [
  [9, 13],
  [0x2000, 0x200a],
  ...[..." \u00a0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff"].map(one),
];
const ESCAPES = { word: WORD, space: SPACE, digit: [[48, 57]] as Characters };

function complement(set: Characters): Characters {
  const rest: Characters = [];
  let next = 0;
  for (const [from, to] of set.toSorted(([a], [b]) => a - b)) {
    if (from > next) rest.push([next, from - 1]);
    next = Math.max(next, to + 1);
  }
  return next > 0xffff ? rest : [...rest, [next, 0xffff]];
}

export function charactersOf(node: AST.Node): Characters {
  switch (node.type) {
    case "Character":
      return [[node.value, node.value]];
    case "CharacterClassRange":
      return [[node.min.value, node.max.value]];
    case "CharacterClass": {
      const set = node.elements.flatMap(charactersOf);
      return node.negate ? complement(set) : set;
    }
    case "CharacterSet":
      if (node.kind === "any") return complement(LINE_ENDS);
      if (node.kind !== "property") return node.negate ? complement(ESCAPES[node.kind]) : ESCAPES[node.kind];
  }
  return EVERYTHING;
}

export const has = (set: Characters, unit: number) => set.some(([from, to]) => from <= unit && unit <= to);

export const overlap = (a: Characters, b: Characters) =>
  a.some(([from, to]) => b.some(([start, end]) => from <= end && start <= to));
