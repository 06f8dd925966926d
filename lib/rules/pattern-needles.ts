import type { AST } from "@eslint-community/regexpp";

const shortest = (needles: string[]) => Math.min(...needles.map(({ length }) => length));

function ofAlternatives(alternatives: AST.Alternative[]): string[][] {
  const options = alternatives.map(requiredLiterals);
  if (options.length === 1) return options.flat();
  const best = options.map(mostTelling);
  return best.every((list) => list !== undefined) ? [[...new Set(best.flat())]] : [];
}

/** Lists of literals. A text in which the node matches contains at least one literal of each list. */
export function requiredLiterals(node: AST.Node): string[][] {
  switch (node.type) {
    case "Character":
      return [[String.fromCharCode(node.value)]];
    case "Quantifier":
      return node.min > 0 ? requiredLiterals(node.element) : [];
    case "Alternative": {
      const lists: string[][] = [];
      let run = "";
      for (const element of [...node.elements, undefined]) {
        if (element?.type === "Character") {
          run += String.fromCharCode(element.value);
          continue;
        }
        if (run) lists.push([run]);
        run = "";
        if (element) lists.push(...requiredLiterals(element));
      }
      return lists;
    }
    case "Assertion":
      return "alternatives" in node && !node.negate ? ofAlternatives(node.alternatives) : [];
    case "Pattern":
    case "Group":
    case "CapturingGroup":
      return node.type === "Group" && node.modifiers ? [] : ofAlternatives(node.alternatives);
    default:
      return [];
  }
}

/** The list that the fewest texts can be expected to satisfy. */
export const mostTelling = (lists: string[][]): string[] | undefined =>
  lists.toSorted((a, b) => shortest(b) - shortest(a) || a.length - b.length)[0];
