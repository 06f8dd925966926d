import type { AST } from "@eslint-community/regexpp";
import { ANY_GAP, automatonOf, type Link } from "./pattern-automaton.ts";
import { overlap } from "./pattern-characters.ts";

/** A group that repeats at most this often is slow at worst, not explosive. */
const FEW_REPEATS = 5;
const MOST_COMPARISONS = 200_000;

/** Whether two different paths through `element*` read the same text and meet again: each repeat then doubles the work. */
function isAmbiguous(element: AST.Node) {
  const automaton = automatonOf(element, "fail", true);
  if (!automaton) return false;
  const seen = new Set<number>();
  // An assertion on the way, as in `(\w+\b\s?)+`, is taken to settle the choice.
  const free = (links: Link[]) => links.filter(({ gaps }) => gaps === ANY_GAP);
  const pending: [Link[], Link[], together: boolean][] = automaton.positions.map(({ next }) => [next, next, true]);
  let comparisons = 0;
  for (const [left, right, together] of pending) {
    const others = free(right);
    for (const [i, { position: a }] of free(left).entries()) {
      for (const { position: b } of together ? others.slice(i + 1) : others) {
        if (++comparisons > MOST_COMPARISONS) return false;
        if (!overlap(a.characters, b.characters)) continue;
        if (a === b) return true;
        const pair = a.id * automaton.positions.length + b.id;
        if (!seen.has(pair)) pending.push([a.next, b.next, false]);
        seen.add(pair);
      }
    }
  }
  return false;
}

/** A repeated group that backtracks exponentially, if there is one. */
export function explosiveRepeat(node: AST.Node): AST.Quantifier | undefined {
  if (node.type === "Quantifier") {
    const { element, max } = node;
    if (!("alternatives" in element)) return undefined;
    const endless = max === Number.POSITIVE_INFINITY;
    const many = endless || (max > FEW_REPEATS && (max > 4 * FEW_REPEATS || /[*+]|,\d*\}/.test(element.raw)));
    return many && isAmbiguous(element) ? node : explosiveRepeat(element);
  }
  const children = "alternatives" in node ? node.alternatives : node.type === "Alternative" ? node.elements : [];
  return children.values().map(explosiveRepeat).find(Boolean);
}

interface Cost {
  /** The most steps that trying every way to match takes. */
  steps: number;
  /** The most ways in which it can match, each of which tries all that follows. */
  ways: number;
}

/** An upper bound on a backtracking engine's work at one starting place in a text of `length`. */
export function worstCase(node: AST.Node, length: number): Cost {
  if ("alternatives" in node) {
    const costs = node.alternatives.map((alternative) => worstCase(alternative, length));
    const sum = (key: keyof Cost) => costs.reduce((total, cost) => total + cost[key], 0);
    return { steps: sum("steps"), ways: node.type === "Assertion" ? 1 : sum("ways") };
  }
  if (node.type === "Alternative") {
    const total = { steps: 1, ways: 1 };
    for (const element of node.elements) {
      const { steps, ways } = worstCase(element, length);
      total.steps += total.ways * steps;
      total.ways *= ways;
    }
    return total;
  }
  if (node.type === "Quantifier") {
    const { steps, ways } = worstCase(node.element, length);
    const most = Math.min(node.max, node.min + length);
    const paths = ways ** most;
    return { steps: (most + 1) * paths * steps, ways: (most - node.min + 1) * paths };
  }
  return { steps: node.type === "Backreference" ? length : 1, ways: 1 };
}
