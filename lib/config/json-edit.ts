import { isDeepStrictEqual } from "node:util";
import { createScanner, type Edit, type Node } from "jsonc-parser";
import { isObject } from "../protocol/digest.ts";
import { memberOf, membersOf } from "./json-text.ts";

/** A member to add to an object, or, without a key, an item to add to a list. */
export interface Addition {
  key?: string;
  value: unknown;
}

/**
 * Collects edits of a JSON text that leave all else in it as it is. jsonc-parser's own `modify` parses the
 * text again for each edit, reformats neighbouring lines, and drops the comments beside what it removes.
 */
export class JsonEditor {
  readonly #text: string;
  readonly #eol: string;
  readonly #step: string;
  readonly #edits: Edit[] = [];

  constructor(text: string) {
    this.#text = text;
    this.#eol = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
    this.#step = /^([ \t]+)"/m.exec(text)?.[1] ?? "  ";
  }

  /** Makes a node hold `next` in place of `previous`, touching only the parts that differ. */
  patch(node: Node, previous: unknown, next: unknown) {
    if (isDeepStrictEqual(previous, next)) return;
    if (isObject(previous) && isObject(next)) {
      const members = membersOf(node);
      const stays = (member: (typeof members)[number]) =>
        Object.hasOwn(next, member.key) && member.value === memberOf(node, member.key)?.value;
      for (const { key, value } of members.filter(stays)) this.patch(value, previous[key], next[key]);
      const added = Object.entries(next).filter(([key]) => !Object.hasOwn(previous, key));
      const gone = members.filter((member) => !stays(member)).map(({ property }) => property);
      this.splice(
        node,
        new Set(gone),
        added.map(([key, value]) => ({ key, value })),
      );
    } else if (Array.isArray(previous) && Array.isArray(next)) {
      const items = node.children ?? [];
      for (const [index, item] of items.slice(0, next.length).entries()) this.patch(item, previous[index], next[index]);
      this.splice(
        node,
        new Set(items.slice(next.length)),
        next.slice(items.length).map((value) => ({ value })),
      );
    } else this.#replace(node.offset, node.length, this.#render({ value: next }, this.#indentOfLine(node.offset)));
  }

  /** Puts a member first in an object. */
  prepend(object: Node, addition: Addition) {
    const first = object.children?.[0];
    if (!first) return this.splice(object, new Set(), [addition]);
    const indent = this.#ownLineIndent(first.offset);
    const member = this.#render(addition, indent);
    if (indent === undefined) return this.#replace(first.offset, 0, `${member}, `);
    // Above any comment, which belongs to the member that was first.
    const opening = /^[^\r\n]*/.exec(this.#text.slice(object.offset, first.offset))?.[0] ?? "{";
    this.#replace(object.offset + (opening.includes("/*") ? 1 : opening.length), 0, `${this.#eol}${indent}${member},`);
  }

  /** Removes children of an object or list and adds others at its end. Once for each container. */
  splice(container: Node, removed: Set<Node>, added: Addition[]) {
    if (!removed.size && !added.length) return;
    const children = container.children ?? [];
    const last = children.at(-1);
    const trailingComma = last !== undefined && this.#commaAfter(last) !== undefined;
    for (const child of children.filter((node) => removed.has(node))) this.#remove(child);
    const lastKept = children.findLast((child) => !removed.has(child));
    if (lastKept) {
      const comma = this.#commaAfter(lastKept);
      if (comma === undefined && added.length) this.#replace(lastKept.offset + lastKept.length, 0, ",");
      if (comma !== undefined && !added.length && !trailingComma) this.#replace(comma, 1, "");
    }
    if (!added.length) return;
    const closer = container.offset + container.length - 1;
    const end = this.#spaceBefore(closer);
    const closesOnOwnLine = /[\r\n]/.test(this.#text.slice(end, closer));
    const outer = this.#indentOfLine(container.offset);
    const indent =
      (last && this.#ownLineIndent(last.offset)) ?? (!last || closesOnOwnLine ? outer + this.#step : undefined);
    const lead = indent === undefined ? " " : this.#eol + indent;
    const body = added.map((addition) => lead + this.#render(addition, indent)).join(",");
    this.#replace(end, 0, body + (trailingComma ? "," : "") + (last || closesOnOwnLine ? "" : this.#eol + outer));
  }

  toString() {
    let [result, done] = ["", 0];
    for (const { offset, length, content } of this.#edits.toSorted(
      (a, b) => a.offset - b.offset || a.length - b.length,
    )) {
      result += this.#text.slice(done, offset) + content;
      done = offset + length;
    }
    return result + this.#text.slice(done);
  }

  #replace(offset: number, length: number, content: string) {
    this.#edits.push({ offset, length, content });
  }

  #remove(child: Node) {
    const comma = this.#commaAfter(child);
    const end = child.offset + child.length;
    // A line break before it may be what ends a comment, so that goes only if another follows at once.
    const endsLine = /^,?[ \t]*[\r\n]/.test(this.#text.slice(end, end + 200));
    const start =
      endsLine || this.#ownLineIndent(child.offset) === undefined ? this.#spaceBefore(child.offset) : child.offset;
    this.#replace(start, end - start, "");
    if (comma !== undefined) this.#replace(comma, 1, "");
  }

  #commaAfter({ offset, length }: Node) {
    const scanner = createScanner(this.#text, true);
    scanner.setPosition(offset + length);
    scanner.scan();
    return this.#text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  }

  #spaceBefore(offset: number, space = /\s/) {
    let start = offset;
    while (space.test(this.#text[start - 1] ?? "")) start--;
    return start;
  }

  /** The indent of something that starts its line. */
  #ownLineIndent(offset: number) {
    const start = this.#spaceBefore(offset, /[ \t]/);
    return /[\r\n]/.test(this.#text[start - 1] ?? "") ? this.#text.slice(start, offset) : undefined;
  }

  #indentOfLine(offset: number) {
    const start = this.#text.lastIndexOf(this.#eol.at(-1) as string, offset) + 1;
    return /^[ \t]*/.exec(this.#text.slice(start, offset))?.[0] ?? "";
  }

  #render({ key, value }: Addition, indent: string | undefined) {
    const json =
      indent === undefined
        ? JSON.stringify(value)
        : JSON.stringify(value, null, this.#step).replaceAll("\n", this.#eol + indent);
    return key === undefined ? json : `${JSON.stringify(key)}: ${json}`;
  }
}
