import * as fc from "fast-check";

const atoms = String.raw`a b ab - 1 é 😀 \n . \w \W \d \s \S [ab] [^a] [\w-] [^] \u0061 \- \1`.split(" ");
const repeats = ["", "", "", "*", "+", "?", "*?", "{2}", "{0,2}", "{2,}"];

/** Small regular expressions that use every construct, some of them invalid. */
export const { pattern: generatedPattern } = fc.letrec((tie) => ({
  pattern: fc.array(tie("sequence"), { minLength: 1, maxLength: 2 }).map((options) => options.join("|")),
  sequence: fc.array(tie("term"), { maxLength: 4 }).map((terms) => terms.join("")),
  term: fc.oneof(
    { maxDepth: 2 },
    { weight: 5, arbitrary: fc.tuple(fc.constantFrom(...atoms), fc.constantFrom(...repeats)).map((p) => p.join("")) },
    { weight: 1, arbitrary: fc.constantFrom("^", "$", "\\b", "\\B") },
    {
      weight: 2,
      arbitrary: fc
        .tuple(
          fc.constantFrom("(", "(", "(?:", "(?:", "(?=", "(?!", "(?<!"),
          tie("pattern"),
          fc.constantFrom(...repeats),
        )
        .map(([open, inside, repeat]) => `${open}${inside})${repeat}`),
    },
  ),
}));

export const generatedText = fc.string({ unit: fc.constantFrom(..."aaabb-1 \né😀"), maxLength: 6 });
