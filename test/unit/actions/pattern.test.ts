import { parseRegExpLiteral, RegExpParser } from "@eslint-community/regexpp";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkPattern, compilePattern, patternNeedles } from "../../../lib/rules/pattern.ts";
import { automatonOf } from "../../../lib/rules/pattern-automaton.ts";
import { charactersOf, has } from "../../../lib/rules/pattern-characters.ts";
import { scan } from "../../../lib/rules/pattern-scan.ts";
import { generatedPattern, generatedText } from "../../support/generated-patterns.ts";

const lines = (text) => text.trim().split(/\s*\n\s*/);

test.each(
  lines(String.raw`
    (a+)+
    (a+)+$
    (a|a)*
    (a|aa)+$
    (a*)*b
    (.*)*
    (\w+\s?)+$
    (x+x+)+y
    ^(([a-z])+.)+[A-Z]([a-z])+$
    (\d|\w)+!
    (.|\s)*x
    (.*a){20}
    (?:a{1,3})+$
    (?=(a+)+b)
    ^(\b\w+)*(\w+)*$
    (a?a?b)+$
    (a+){2,}`),
)("%s is refused for backtracking", (source) => expect(checkPattern(source)?.message).toMatch(/backtrack/));

test.each(
  lines(String.raw`
    (a|b)+
    (ab+)+
    (ab|ac)+
    (\w+\.)+com
    ^(foo|bar)(-\w+)*$
    (\d{1,3}\.){3}\d{1,3}
    ([0-9a-f]{2})+
    (.|\n)*x
    "([^"\\]|\\.)*"
    ^(?:(?!secret).)*$
    (\w+\b\s?)+
    (?:(?!a).|a)*
    ^(\/[^/]+)+$
    .*a.*b`),
)("%s is accepted", (source) => expect(checkPattern(source)).toBeUndefined());

test("an invalid pattern is refused with its cause and a fix", () => {
  expect(checkPattern("(")?.message).toMatch(/Unterminated group/);
  expect(checkPattern("*")?.fix).toContain(".*");
  expect(checkPattern("(?i)bug")?.fix).toContain("[Bb]ug");
});

test("the compiled test, the linear scan and the needles all agree with JavaScript", () => {
  const property = fc.property(generatedPattern, fc.array(generatedText, { minLength: 8 }), (source, texts) => {
    fc.pre(!checkPattern(source));
    const [compiled, needles] = [compilePattern(source), patternNeedles(source)];
    const automaton = automatonOf(new RegExpParser().parsePattern(source), "pass");
    for (const text of texts) {
      const expected = new RegExp(source).test(text);
      expect([expected, ...(automaton?.exact ? [] : ["timeout"])]).toContain(compiled(text));
      if (automaton && (automaton.exact || expected)) expect(scan(automaton, text)).toBe(expected);
      if (needles && expected) expect(needles.some((needle) => text.includes(needle))).toBe(true);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 600 });
});

test.each([/./, /\s/, /\W/, /\d/, /[^\s\d-]/])("%s covers the same code units as in JavaScript", (regex) => {
  const set = charactersOf(parseRegExpLiteral(regex).pattern.alternatives[0].elements[0]);
  const units = Array.from({ length: 0x10000 }, (_, unit) => unit);
  expect(units.filter((unit) => has(set, unit) !== regex.test(String.fromCharCode(unit)))).toEqual([]);
});

test.each([
  [".*rm.*-rf", `-rf${"rm ".repeat(20_000)}`, false],
  ["\\s+$|x", `${" ".repeat(60_000)}x`, true],
  ["a.*a.*a.*b", `b${"a".repeat(60_000)}`, false],
  ["(?=.*x).*y\\d", `y${"a".repeat(60_000)}`, false],
  ["^(?!.*secret)", "a".repeat(1_000_000), true],
  ["rm\\s+-rf", `${"x".repeat(2_000_000)} rm  -rf`, true],
])("%s gets its answer on a long text", async (source, text, expected) => {
  const compiled = compilePattern(source);
  // The limit is on the wall clock, so a busy machine can use up one attempt.
  await expect.poll(() => compiled(text), { timeout: 20_000 }).toBe(expected);
});

test("a pattern that cannot be answered in time gives up", () => {
  expect(compilePattern("(.*)(.*)(.*)\\3\\2\\1b")(`${"a".repeat(5000)}cb`)).toBe("timeout");
});

test("a pattern that V8 would take long to compile is scanned instead, or refused if it cannot be", () => {
  const tangle = "(\\b|\\B)".repeat(30);
  expect(checkPattern(`${tangle}a`)).toBeUndefined();
  expect(["a", "b"].map(compilePattern(`${tangle}a`))).toEqual([true, false]);
  expect(checkPattern(`${tangle}(?=a)`)?.message).toMatch(/backtrack/);
});

test("needles are the longest literals that a match must hold", () => {
  expect(patternNeedles("^(Bash|Edit)$")).toEqual(["Bash", "Edit"]);
  expect(patternNeedles("^mcp__.*__x")).toEqual(["mcp__"]);
  expect(patternNeedles("Bash|.*")).toBeUndefined();
  expect(patternNeedles("^(?!automation)")).toBeUndefined();
  expect(patternNeedles("")).toBeUndefined();
});
