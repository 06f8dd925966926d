import { isDeepStrictEqual } from "node:util";
import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { parse as parseToml, stringify as stringifyToml } from "smol-toml";
import { JsonEditor } from "../../config/json-edit.ts";
import { isObject } from "../../protocol/digest.ts";
import { parseJson } from "../agents/json-file.ts";

type Table = Record<string, unknown>;

/** How to read an agent's settings, and to make one server's entry in them `next`, or remove it. */
export interface Format {
  read(text: string): unknown;
  write(text: string, section: string, name: string, next: Table | undefined): string;
}

function withServer(settings: Table, section: string, name: string, next: Table | undefined) {
  const servers = { ...(settings[section] as Table), [name]: next };
  if (!next) delete servers[name];
  return { ...settings, [section]: servers };
}

function patched(text: string, change: (settings: Table) => Table) {
  const [editor, settings] = [new JsonEditor(text), parseJson(text) as Table];
  editor.patch(parseTree(text, [], { allowTrailingComma: true }) as Node, settings, change(settings));
  return editor.toString();
}

export const json: Format = {
  read: (text) => parseJson(text) ?? {},
  write(saved, section, name, next) {
    const text = parseJson(saved) === undefined ? `${saved.replace(/(?<=[^\n])$/, "\n")}{}\n` : saved;
    const edited = patched(text, (settings) => withServer(settings, section, name, next));
    // A section that holds nothing, not even a comment, goes too.
    const { offset = 0, length = 0 } = findNodeAtLocation(parseTree(edited) as Node, [section]) ?? {};
    const isBare = /^\{\s*\}$/.test(edited.slice(offset, offset + length));
    return isBare ? patched(edited, ({ [section]: _, ...rest }) => rest) : edited;
  },
};

export const toml: Format = {
  read: (text) => structuredClone(parseToml(text, { integersAsBigInt: "asNeeded" })),
  write(text, section, name, next) {
    const eol = text.includes("\r\n") ? "\r\n" : "\n";
    const ours = new RegExp(`^[ \\t]*\\[\\s*${section}\\.["']?${name}["']?\\s*[\\].]`);
    // Comments at the end of a table are about the next one.
    const comments = (table: string) => /^[ \t]*(?:#.*(?:\r?\n\s*|$))+(?![\s\S])/m.exec(table)?.[0] ?? "";
    const tables = text.split(/^(?=[ \t]*\[)/m);
    const kept = tables.map((table) => (ours.test(table) ? comments(table) : table)).join("");
    const rest = kept.trim() ? kept.trimEnd() + eol : "";
    const added = next && stringifyToml({ [section]: { [name]: next } }).trimEnd();
    return added ? `${rest}${rest && eol}${added.replaceAll("\n", eol)}${eol}` : rest;
  },
};

/** The new text, once reading it back has shown that nothing else in it has changed. */
export function editServer(format: Format, text: string, section: string, name: string, next: Table | undefined) {
  const settings = format.read(text);
  if (!isObject(settings)) throw new Error("it does not hold one object");
  const edited = format.write(text, section, name, next);
  if (
    isDeepStrictEqual({ [section]: {}, ...(format.read(edited) as Table) }, withServer(settings, section, name, next))
  )
    return edited;
  throw new Error(`"${section}" is written in a form that cannot be edited safely`);
}
