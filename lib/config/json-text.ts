import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { LIMITS } from "../protocol/limits.ts";
import { quote } from "../protocol/suggest.ts";
import type { Path } from "./finding.ts";

export interface SyntaxProblem {
  offset: number;
  message: string;
  fix?: string;
}

const PROBLEMS: Record<string, string> = {
  CommaExpected: "a comma is missing before this",
  ColonExpected: "a colon is missing before this",
  ValueExpected: "a value is missing here",
  PropertyNameExpected: "a key in double quotes is missing here",
  CloseBraceExpected: 'a "}" is missing',
  CloseBracketExpected: 'a "]" is missing',
  EndOfFileExpected: "there is more after the last closing bracket",
  UnexpectedEndOfString: "this text has no closing quote on its line",
  UnexpectedEndOfComment: "this comment is never closed",
  InvalidEscapeCharacter: "this text has a backslash that escapes nothing",
  InvalidUnicode: "this text has a backslash that escapes nothing",
  InvalidCharacter: "this text holds a raw tab or control character",
};

function describe(text: string, { error, offset, length }: ParseError): SyntaxProblem {
  const code = printParseErrorCode(error);
  const token = text.slice(offset, offset + length);
  let fix: string | undefined;
  if (text.includes("\0")) fix = "The file looks like UTF-16: save it as UTF-8.";
  else if (code === "InvalidEscapeCharacter" || code === "InvalidUnicode") fix = "Write each backslash twice: \\\\.";
  else if (code === "UnexpectedEndOfString") fix = "Write a line break inside text as \\n.";
  else if (code === "InvalidSymbol") {
    if (/^['“”‘’]/.test(token)) fix = 'Use straight double quotes: ".';
    else if (/^[，：｛｝［］]/.test(token)) fix = "Use the half-width character.";
    else if (/^[\s\u200b]/.test(token)) fix = "It starts with an invisible character: replace that with a plain space.";
  }
  const problem = PROBLEMS[code] ?? `${quote(token, 30)} is not expected here`;
  return {
    offset,
    message: text.trim() ? `This is not JSON: ${problem}.` : "This is not JSON: the file is empty.",
    fix,
  };
}

const TOO_DEEP = { offset: 0, message: `The file nests more than ${LIMITS.jsonDepth} levels deep.` };

/** The value of JSON with comments, its tree, and the keys that stand twice in one object. */
export function parseJsonText(text: string) {
  const errors: ParseError[] = [];
  const repeated: { path: Path; node: Node }[] = [];
  const path: (string | number)[] = [];
  const within = (step: string | number, node: Node) => {
    path.push(step);
    const value = read(node);
    path.pop();
    return value;
  };
  const values = new Map<Node, unknown>();
  function read(node: Node): unknown {
    if (path.length > LIMITS.jsonDepth) throw new RangeError();
    if (node.type === "array") return node.children?.map((child, index) => within(index, child));
    if (node.type !== "object") return node.value;
    const members = new Map<string, unknown>();
    for (const { key, keyNode, value } of membersOf(node)) {
      if (members.has(key)) repeated.push({ path: [...path, key], node: keyNode });
      members.set(key, within(key, value));
    }
    const object = Object.fromEntries(members);
    if (path.length <= 3) values.set(node, object);
    return object;
  }
  try {
    // A space in place of the byte-order mark keeps every offset true.
    const root = parseTree(text.replace(/^\uFEFF/, " "), errors, { allowTrailingComma: true });
    // Later errors are mostly echoes of the first.
    if (errors[0]) return { problem: describe(text, errors[0]) };
    if (root?.type !== "object")
      return { problem: { offset: root?.offset ?? 0, message: "The file must hold one object in { }." } };
    read(root);
    /** The value of an object at most three levels down, which is where entries are. */
    const objectAt = (node: Node) => values.get(node) as Record<string, unknown>;
    return { root, repeated, objectAt };
  } catch (error) {
    if (error instanceof RangeError) return { problem: TOO_DEEP };
    throw error;
  }
}

type Member = ReturnType<typeof membersOf>[number];

export function membersOf(object: Node | undefined) {
  return (object?.type === "object" ? (object.children ?? []) : []).map((property) => {
    const [keyNode, value] = property.children as [Node, Node];
    return { key: keyNode.value as string, keyNode, value, property };
  });
}

const indexes = new WeakMap<Node, Map<string, Member>>();

/** An object's member by its key. Of a key that stands twice, the last counts. */
export function memberOf(object: Node, key: string) {
  if (!indexes.has(object)) indexes.set(object, new Map(membersOf(object).map((member) => [member.key, member])));
  return indexes.get(object)?.get(key);
}

/** Where a path leads from a node: to its key where it has one, and to the nearest parent where it is missing. */
export function offsetOf(start: Node, path: Path) {
  let [node, offset] = [start, start.offset];
  for (const step of path) {
    const member = memberOf(node, String(step));
    const child = node.type === "array" && typeof step === "number" ? node.children?.[step] : member?.value;
    if (!child) break;
    [node, offset] = [child, (member?.keyNode ?? child).offset];
  }
  return offset;
}

/** Gives the line and column, from 1, of offsets in a text. */
export function positionsIn(text: string) {
  const starts = [
    text.startsWith("\uFEFF") ? 1 : 0,
    ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length),
  ];
  return (offset: number) => {
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] as number) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: Math.max(1, offset - (starts[low] as number) + 1) };
  };
}
