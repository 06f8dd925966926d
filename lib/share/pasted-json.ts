import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { LIMITS } from "../protocol/limits.ts";

/** A stretch of the text that starts like JSON: what it holds, or why it cannot be read. */
export type Pasted = { start: number; text: string } & ({ value: unknown } | { fault: string; cutOff?: boolean });

const OPENING = /\[[\s>]*(?:[{"]|\/[/*]|null|\d+\s*,\s*\{)|\{[\s>]*(?:["“”']|\/[/*]|\w+\s*:)/g;
const TOKEN = /\s+|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|```|\w+|[\s\S]/y;

/** What chat apps, input methods and Python put between the strings. */
const PLAIN: Record<string, string> = {
  "，": ",",
  "：": ":",
  ">": "",
  "\u200b": "",
  None: "null",
  True: "true",
  False: "false",
};
const IN_STRING: Record<string, string> = { '"': '\\"', "\\'": "'", "\\“": '\\"', "\\”": '\\"' };

const FAULTS: Record<string, string> = {
  InvalidEscapeCharacter: "a backslash must be doubled, as in C:\\\\Users",
  InvalidUnicode: "a backslash must be doubled, as in C:\\\\users",
  CommaExpected: 'a comma is missing, or a quote inside a string is not written as \\"',
  InvalidSymbol: 'there is stray text, or a quote inside a string is not written as \\"',
  ColonExpected: "a colon is missing",
  ValueExpected: "a value is missing",
};

/** The index of the quote that closes the string at `start`. Curly quotes inside curly quotes come in pairs. */
function closingQuote(text: string, start: number) {
  const curly = text[start] === "“" || text[start] === "”";
  for (let at = start + 1, depth = 1; at < text.length; at++) {
    if (text[at] === "\\") at++;
    else if (curly && text[at] === "“") depth++;
    else if (text[at] === (curly ? "”" : text[start]) && --depth === 0) return at;
  }
  return undefined;
}

const straightString = (body: string) =>
  `"${body.replace(/\\[\s\S]|["\p{Cc}]/gu, (part) => IN_STRING[part] ?? (part.length > 1 ? part : JSON.stringify(part).slice(1, -1)))}"`;

/** Reads up to the bracket that closes the one at `start`, and writes it with JSON's own punctuation. Nothing is added. */
function straighten(text: string, start: number) {
  const tokens: string[] = [];
  let [at, depth, deepest] = [start, 0, 0];
  while (at < text.length) {
    TOKEN.lastIndex = at;
    const written = TOKEN.exec(text)?.[0] ?? "";
    if (written === "```") return { end: at };
    if (`"“”'`.includes(written) && (written === '"' || /^[[{,:]$/.test(tokens.at(-1) ?? ""))) {
      const close = closingQuote(text, at);
      if (close === undefined) break;
      tokens.push(straightString(text.slice(at + 1, close)));
      at = close + 1;
      continue;
    }
    at += written.length;
    const token = Object.hasOwn(PLAIN, written) ? PLAIN[written] : written;
    if (!token || /^(\s|\/[/*])/.test(token)) continue;
    if (token === ":" && /^\w/.test(tokens.at(-1) ?? "")) tokens.push(`"${tokens.pop()}"`);
    // Two words must not run together into one value.
    tokens.push(/^\w/.test(token) && /^\w/.test(tokens.at(-1) ?? "") ? ` ${token}` : token);
    if (token === "{" || token === "[") deepest = Math.max(deepest, ++depth);
    if ((token === "}" || token === "]") && --depth === 0) return { end: at, json: tokens.join(""), deepest };
  }
  return { end: text.length };
}

function repeatedKey({ type, children = [] }: Node): string | undefined {
  const seen = new Set<string>();
  for (const child of children) {
    const key: string = child.children?.[0]?.value;
    if (type === "object" && seen.has(key)) return key;
    seen.add(key);
    const inner = repeatedKey(child);
    if (inner !== undefined) return inner;
  }
  return undefined;
}

function parse(json: string, deepest: number): { value: unknown } | { fault: string } {
  if (deepest > LIMITS.jsonDepth) return { fault: `it is nested more than ${LIMITS.jsonDepth} levels deep` };
  const errors: ParseError[] = [];
  const tree = parseTree(json, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error || !tree) {
    const cause = (error && FAULTS[printParseErrorCode(error.error)]) ?? "a bracket or a key is out of place";
    const offset = error?.offset ?? 0;
    return { fault: `${cause}, near ${json.slice(Math.max(offset - 20, 0), offset + 40)}` };
  }
  const repeated = repeatedKey(tree);
  if (repeated !== undefined) return { fault: `the key ${JSON.stringify(repeated.slice(0, 40))} is given twice` };
  return { value: getNodeValue(tree) };
}

/** Each stretch of JSON in a chat message, in one pass. One that is cut off is reported, never completed. */
export function* findJson(text: string): Generator<Pasted> {
  const opening = new RegExp(OPENING);
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const start = found.index;
    const { end, json, deepest = 0 } = straighten(text, start);
    const fault = "it is cut off, or a quote or a bracket is never closed; paste all of it";
    yield { start, text: text.slice(start, end), ...(json ? parse(json, deepest) : { fault, cutOff: true }) };
    opening.lastIndex = end;
  }
}
