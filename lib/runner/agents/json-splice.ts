import { createScanner, findNodeAtLocation, type JSONPath, type Node, parseTree, stripComments } from "jsonc-parser";

// jsonc-parser's own `modify` reformats the lines that it touches and drops comments beside a removed value.

function nodeAt(text: string, path: JSONPath): Node {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const node = root && findNodeAtLocation(root, path);
  if (!node) throw new Error(`There is nothing at ${path.join(".")}.`);
  return node;
}

/** Where the comma after a value is, past any comments. */
function commaAfter(text: string, node: Node) {
  const scanner = createScanner(text, true);
  scanner.setPosition(node.offset + node.length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

const splice = (text: string, from: number, to: number, added = "") => text.slice(0, from) + added + text.slice(to);

/** Adds a last item to the array at `path` or, with a key, a last property to the object there. */
export function append(text: string, path: JSONPath, value: unknown, key?: string): string {
  const parent = nodeAt(text, path);
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const margin = eol + step.repeat(path.length);
  const member = `\n${key === undefined ? "" : `${JSON.stringify(key)}: `}${JSON.stringify(value, null, step)}`;
  const closing = parent.offset + parent.length - 1;
  const end = text.slice(0, closing).trimEnd().length;
  const last = parent.children?.at(-1);
  const trailingComma = last && commaAfter(text, last) !== undefined;
  const tail = trailingComma ? "," : !last && end === closing ? margin : "";
  const added = splice(text, end, end, member.replaceAll("\n", margin + step) + tail);
  return last && !trailingComma ? splice(added, last.offset + last.length, last.offset + last.length, ",") : added;
}

/** Removes an item or a property with its comma, and nothing else. */
export function remove(text: string, path: JSONPath): string {
  const value = nodeAt(text, path);
  const node = value.parent?.type === "property" ? value.parent : value;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const ownComma = commaAfter(text, node);
  const rest = (ownComma === undefined ? text : splice(text, ownComma, ownComma + 1)).slice(node.offset + node.length);
  const before = text.slice(0, node.offset).trimEnd();
  const joinsComment = !stripComments(`${before}}`).endsWith("}") && !/^\r?\n/.test(rest);
  const removed = (joinsComment ? text.slice(0, node.offset) : before) + rest;
  const comma = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;
  return comma === undefined ? removed : splice(removed, comma, comma + 1);
}
