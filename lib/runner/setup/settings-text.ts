import { isDeepStrictEqual } from "node:util";
import { type Node, parseTree } from "jsonc-parser";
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

/** The settings with one server changed. A section that is left empty goes too. */
export function withServer(settings: Table, section: string, name: string, next: Table | undefined) {
  const result = { ...settings, [section]: { ...(settings[section] as Table), [name]: next } };
  const servers = result[section] as Table;
  if (!next) delete servers[name];
  if (!Object.keys(servers).length) delete result[section];
  return result;
}

export const json: Format = {
  read: (text) => parseJson(text) ?? {},
  write(saved, section, name, next) {
    const text = parseJson(saved) === undefined ? `${saved.replace(/(?<=[^\n])$/, "\n")}{}\n` : saved;
    const [editor, settings] = [new JsonEditor(text), parseJson(text) as Table];
    const root = parseTree(text, [], { allowTrailingComma: true }) as Node;
    editor.patch(root, settings, withServer(settings, section, name, next));
    return editor.toString();
  },
};

export const toml: Format = {
  read: (text) => structuredClone(parseToml(text, { integersAsBigInt: "asNeeded" })),
  write(text, section, name, next) {
    const eol = text.includes("\r\n") ? "\r\n" : "\n";
    const ours = new RegExp(`^[ \\t]*\\[\\s*${section}\\.["']?${name}["']?\\s*[\\].]`);
    // Comments at the end of a table are about the next one.
    const comments = (table: string) => table.slice(table.search(/^(?:[ \t]*#.*\s*)*(?![\s\S])/m) >>> 0);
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
  if (isDeepStrictEqual(format.read(edited), withServer(settings, section, name, next))) return edited;
  throw new Error(`"${section}" is written in a form that cannot be edited safely`);
}
