import type { AST } from "@eslint-community/regexpp";
import { type Characters, charactersOf, EVERYTHING } from "./pattern-characters.ts";

/** What stands on one side of a gap between characters. */
export const Side = { edge: 0, word: 1, other: 2 } as const;

/** A set of kinds of gap, one bit for each pair of sides. It is how `^`, `$`, `\b` and `\B` are expressed. */
export type Gaps = number;
export const gap = (before: number, after: number): Gaps => 1 << (before * 3 + after);
export const ANY_GAP: Gaps = 0o777;
const AT_START: Gaps = 0o007;
const AT_END: Gaps = 0o111;
const AT_WORD_BOUNDARY: Gaps = 0o252;

/** One character of the pattern, and the ways on from it. Two links to one position are two ways to match. */
export interface Position {
  id: number;
  characters: Characters;
  next: Link[];
}
export interface Link {
  position: Position;
  gaps: Gaps;
}

/** A position (Glushkov) automaton. */
export interface Fragment {
  first: Link[];
  last: Link[];
  /** Where it matches the empty text. */
  empty: Gaps;
}

export interface Automaton extends Fragment {
  positions: Position[];
  links: number;
  /** False if it only approximates a lookaround or a back-reference. */
  exact: boolean;
}

const MOST_POSITIONS = 2000;
const MOST_LINKS = 20_000;
const TOO_LARGE = Symbol();

const nothing = (empty: Gaps): Fragment => ({ first: [], last: [], empty });

function within(links: Link[], gaps: Gaps) {
  if (gaps === ANY_GAP) return links;
  return links.filter((link) => link.gaps & gaps).map((link) => ({ ...link, gaps: link.gaps & gaps }));
}

/**
 * The automaton of a node, or of `node*` if `repeated`; undefined if it is too large. With `unknown: "pass"` it matches
 * at least all that the node matches, and with `"fail"` at most that.
 */
export function automatonOf(node: AST.Node, unknown: "pass" | "fail", repeated = false): Automaton | undefined {
  const positions: Position[] = [];
  let links = 0;
  let work = 0;
  let exact = true;

  function single(characters: Characters): Fragment {
    const link = { position: { id: positions.length, characters, next: [] }, gaps: ANY_GAP };
    if (positions.push(link.position) > MOST_POSITIONS) throw TOO_LARGE;
    return { first: [link], last: [link], empty: 0 };
  }

  function connect(from: Fragment, to: Fragment) {
    links += from.last.length * to.first.length;
    if (links > MOST_LINKS) throw TOO_LARGE;
    for (const { position, gaps } of from.last) position.next.push(...within(to.first, gaps));
  }

  function sequence(a: Fragment, b: Fragment): Fragment {
    connect(a, b);
    return {
      first: a.empty ? [...a.first, ...within(b.first, a.empty)] : a.first,
      last: b.empty ? [...b.last, ...within(a.last, b.empty)] : b.last,
      empty: a.empty & b.empty,
    };
  }

  function loop(body: Fragment) {
    connect(body, body);
    return body;
  }

  const optional = (body: Fragment) => ({ ...body, empty: ANY_GAP });

  function repeat({ element, min, max }: AST.Quantifier) {
    const endless = max === Number.POSITIVE_INFINITY;
    let rest = endless ? loop(build(element)) : nothing(ANY_GAP);
    if (endless && min === 0) return optional(rest);
    for (let count = min; !endless && count < max; count++) rest = optional(sequence(build(element), rest));
    for (let count = endless ? 1 : 0; count < min; count++) rest = sequence(build(element), rest);
    return rest;
  }

  function build(node: AST.Node): Fragment {
    if (++work > 4 * MOST_POSITIONS) throw TOO_LARGE;
    switch (node.type) {
      case "Pattern":
      case "Group":
      case "CapturingGroup": {
        // The modifiers of `(?i:…)` change what each character inside means.
        if (node.type === "Group" && node.modifiers) break;
        const options = node.alternatives.map(build);
        return {
          first: options.flatMap(({ first }) => first),
          last: options.flatMap(({ last }) => last),
          empty: options.reduce((gaps, { empty }) => gaps | empty, 0),
        };
      }
      case "Alternative":
        return node.elements.map(build).reduce(sequence, nothing(ANY_GAP));
      case "Quantifier":
        return repeat(node);
      case "Assertion":
        if (node.kind === "start" || node.kind === "end") return nothing(node.kind === "start" ? AT_START : AT_END);
        if (node.kind === "word") return nothing(node.negate ? ANY_GAP ^ AT_WORD_BOUNDARY : AT_WORD_BOUNDARY);
        exact = false;
        return nothing(unknown === "pass" ? ANY_GAP : 0);
      case "Backreference":
        break;
      default:
        return single(charactersOf(node));
    }
    exact = false;
    return unknown === "pass" ? optional(loop(single(EVERYTHING))) : nothing(0);
  }

  try {
    const whole = repeated ? optional(loop(build(node))) : build(node);
    return { ...whole, positions, links, exact };
  } catch (error) {
    if (error === TOO_LARGE) return undefined;
    throw error;
  }
}
