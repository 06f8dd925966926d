import type { AST } from "@eslint-community/regexpp";

/** How many ways there are to read 0, 1, 2, 3 and 4 characters, which is as far as V8's compiler looks ahead. */
type Ways = number[];

const EMPTY: Ways = [1, 0, 0, 0, 0];
/** V8 writes out this many repeats before it makes a loop. */
const UNROLLED = 3;
/** A few milliseconds of compiling. */
const MOST_WAYS = 20_000;

const either = (a: Ways, b: Ways) => a.map((count, read) => count + (b[read] ?? 0));
const afterCharacter = (ways: Ways) => [0, ...ways.slice(0, -1)];

/**
 * Whether V8 could take long to compile the pattern. It follows every way through optional parts, as in
 * `(\b|\B)(\b|\B)…`, and no timeout can interrupt it there.
 */
export function isTangled(pattern: AST.Pattern): boolean {
  let followed = 0;

  /** `arriving` holds the ways that reach the node; the compiler also starts afresh at each one. */
  function through(node: AST.Node, arriving: Ways): Ways {
    followed += arriving.reduce((sum, count) => sum + count);
    if (followed > MOST_WAYS) return EMPTY;
    if (node.type === "Alternative") return node.elements.reduce((ways, element) => through(element, ways), arriving);
    if ("alternatives" in node) {
      const start = either(arriving, EMPTY);
      const leaving = node.alternatives.map((alternative) => through(alternative, start)).reduce(either);
      return node.type === "Assertion" ? start : leaving;
    }
    if (node.type !== "Quantifier") return node.type === "Assertion" ? arriving : afterCharacter(arriving);
    const copies = node.max > UNROLLED ? Math.min(node.min, UNROLLED) + 1 : node.max;
    let ways = either(arriving, EMPTY);
    for (let copy = 0; copy < copies; copy++) {
      const after = through(node.element, ways);
      ways = copy < node.min ? after : either(ways, after);
    }
    return ways;
  }

  through(pattern, EMPTY);
  return followed > MOST_WAYS;
}
