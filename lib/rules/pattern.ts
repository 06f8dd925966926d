import { createContext, Script } from "node:vm";
import { type AST, RegExpParser } from "@eslint-community/regexpp";
import { messageOf } from "../protocol/refusal.ts";
import { automatonOf } from "./pattern-automaton.ts";
import { explosiveRepeat, worstCase } from "./pattern-backtracking.ts";
import { mostTelling, requiredLiterals } from "./pattern-needles.ts";
import { scan } from "./pattern-scan.ts";
import { isTangled } from "./pattern-tangle.ts";

type Test = (text: string) => boolean | "timeout";

/** Work that is sure to end within a few milliseconds, and so needs no watchdog, which costs a thread to start. */
const UNWATCHED_STEPS = 2_000_000;
const UNWATCHED_SCAN_STEPS = 20_000;
/** Shared by both engines. Stopping one takes a moment, and the whole must stay under 50 ms. */
const BUDGET_MS = 40;

const LITERAL = /^(\^?)([^\\^$.*+?()[\]{}|]*)(\$?)$/;
/** A group that is repeated, and is not plain text. Without one, nothing backtracks exponentially. */
const REPEATED_GROUP = /[|*+?}].*\)[*+{]/s;
const MANY_CHOICES = /^(?:[^|*+?{]*[|*+?{]){6}/;

const parser = new RegExpParser();
const parse = (source: string) => parser.parsePattern(source);

function fixFor(source: string) {
  if (/^\(\?[a-z]+\)/.test(source)) return "Flags are not supported. For either case, write a class such as [Bb]ug.";
  if (/(^|\|)\*/.test(source)) return 'Write ".*" for any text, or leave the matcher out to match everything.';
  return "To match one of ( ) [ { * + ? \\ as it is, put a backslash before it (two in JSON).";
}

/** What is wrong with a matcher, if anything. */
export function checkPattern(source: string): { message: string; fix?: string } | undefined {
  try {
    new RegExp(source);
    if (MANY_CHOICES.test(source) && isTangled(parse(source)) && !automatonOf(parse(source), "pass")?.exact) {
      return {
        message: "The regular expression can backtrack catastrophically: too many optional parts follow one another.",
        fix: "Merge them, as in a{0,3} for a?a?a?.",
      };
    }
    const repeat = REPEATED_GROUP.test(source) ? explosiveRepeat(parse(source)) : undefined;
    return (
      repeat && {
        message: `The regular expression can backtrack catastrophically: ${repeat.raw} matches the same text in many ways.`,
        fix: "Leave one way to match: a+ for (a+)+, or \\w+(\\s\\w+)* for (\\w+\\s?)+.",
      }
    );
  } catch (error) {
    return { message: `Invalid regular expression: ${messageOf(error).split(": ").at(-1)}.`, fix: fixFor(source) };
  }
}

/** Literals of which every matching text contains at least one; undefined if none is known. The source must be valid. */
export function patternNeedles(source: string): string[] | undefined {
  const literal = LITERAL.exec(source)?.[2];
  return literal ? [literal] : mostTelling(requiredLiterals(parse(source)));
}

let watchdog: { script: Script; context: { job?: () => boolean } } | undefined;

/** The job's answer; undefined if it ran out of time or of stack. */
function watched(timeout: number, job: () => boolean): boolean | undefined {
  if (timeout <= 0) return undefined;
  watchdog ??= { script: new Script("job()"), context: createContext({}) };
  watchdog.context.job = job;
  try {
    return watchdog.script.runInContext(watchdog.context, { timeout });
  } catch {
    return undefined;
  } finally {
    watchdog.context.job = undefined;
  }
}

/** For texts on which the native engine could be slow. It gets a share of the time, and a scan in linear time the rest. */
function carefulTest(regex: RegExp, tree: AST.Pattern, native: "linear" | "backtracks" | "unusable"): Test {
  const required = requiredLiterals(tree);
  const automaton = automatonOf(tree, "pass");
  const share = !automaton || native === "linear" ? 1 : automaton.exact ? 0.2 : 0.7;
  const nativeMs = native === "unusable" ? 0 : Math.round(BUDGET_MS * share);
  return (text) => {
    if (!required.every((needles) => needles.some((needle) => text.includes(needle)))) return false;
    const short = automaton && text.length * (automaton.links + automaton.first.length) <= UNWATCHED_SCAN_STEPS;
    let found = short ? scan(automaton, text) : undefined;
    // Where the automaton only approximates the pattern, only its "no" can be trusted.
    const settled = () => found === false || (found && automaton?.exact);
    const answer = settled() ? found : watched(nativeMs, () => regex.test(text));
    if (answer !== undefined) return answer;
    if (automaton) found ??= watched(BUDGET_MS - nativeMs, () => scan(automaton, text));
    return settled() ? found === true : "timeout";
  };
}

/** The native engine by itself, on texts so short that it is provably quick. */
function boundedTest(source: string): Test {
  const regex = new RegExp(source);
  const tree = parse(source);
  if (isTangled(tree)) return carefulTest(regex, tree, "unusable");
  const anchored = tree.alternatives.every(({ elements }) => elements[0]?.raw === "^");
  const steps = (length: number) => worstCase(tree, length).steps * (anchored ? 1 : length + 1) + length;
  let quickLength = -1;
  for (let length = 16; steps(length) <= UNWATCHED_STEPS; length *= 4) quickLength = length;
  let careful: Test | undefined;
  return (text) => {
    if (text.length <= quickLength) return regex.test(text);
    careful ??= carefulTest(regex, tree, steps(2 ** 20) <= 2 ** 26 ? "linear" : "backtracks");
    return careful(text);
  };
}

/** A test with the meaning of `new RegExp(source).test`, which gives up after 50 ms. The source must be valid. */
export function compilePattern(source: string): Test {
  const [, start, literal, end] = LITERAL.exec(source) ?? [];
  if (literal !== undefined) {
    if (start) return end ? (text) => text === literal : (text) => text.startsWith(literal);
    return end ? (text) => text.endsWith(literal) : (text) => text.includes(literal);
  }
  let test: Test | undefined;
  return (text) => {
    test ??= boundedTest(source);
    return test(text);
  };
}
