import type { Node } from "jsonc-parser";
import { type Content, SETTINGS_ID } from "../protocol/configuration.ts";
import type { ParsedFile } from "./file.ts";
import { type Addition, JsonEditor } from "./json-edit.ts";
import { memberOf, membersOf } from "./json-text.ts";

export const EMPTY_FILE = '{\n  "version": 2,\n  "automations": {}\n}\n';

/** What one automation, or the settings, should become. Null deletes. */
export interface Edit {
  id: string;
  next: Content | null;
}

/** An entry as the file holds it: plain JSON, with its id first. */
export function withId(id: string, { event, entry }: Content): Content {
  const { id: _, ...rest } = entry;
  return { event, entry: JSON.parse(JSON.stringify(id === SETTINGS_ID ? entry : { id, ...rest })) };
}

/** The file's text with its generated ids written in. */
export function writeIds(file: ParsedFile): string {
  const editor = new JsonEditor(file.text);
  for (const { generated, node, id } of file.entries) if (generated) editor.prepend(node, { key: "id", value: id });
  return editor.toString();
}

/** The file's text after `edits`. Comments, order, formatting and unknown keys stay. */
export function editFile(file: ParsedFile & { root: Node }, edits: Edit[]): string {
  const editor = new JsonEditor(file.text);
  const entries = new Map(file.entries.map((entry) => [entry.id, entry]));
  const top = (name: string) => memberOf(file.root, name);
  const removed = new Set<Node>();
  const added = new Map<string, unknown[]>();
  const addedAtTop: Addition[] = [];

  for (const edit of edits) {
    const old = entries.get(edit.id);
    const next = edit.next && withId(edit.id, edit.next);
    if (edit.id === SETTINGS_ID) {
      const settings = top("settings");
      if (settings && next) editor.patch(settings.value, old?.entry, next.entry);
      else if (settings) removed.add(settings.property);
      else if (next) addedAtTop.push({ key: "settings", value: next.entry });
    } else if (old && next?.event === old.event) {
      const { id: _, ...withoutId } = old.entry;
      editor.patch(old.node, old.generated ? withoutId : old.entry, next.entry);
    } else {
      if (old) removed.add(old.node);
      if (next) added.set(next.event, [...(added.get(next.event) ?? []), next.entry]);
    }
  }

  const automations = top("automations")?.value;
  for (const { key, value: list } of membersOf(automations).filter(({ value }) => value.type === "array")) {
    const gone = new Set(list.children?.filter((node) => removed.has(node)));
    editor.splice(
      list,
      gone,
      (added.get(key) ?? []).map((value) => ({ value })),
    );
    added.delete(key);
  }
  if (automations)
    editor.splice(
      automations,
      new Set(),
      [...added].map(([key, value]) => ({ key, value })),
    );
  else if (added.size) addedAtTop.push({ key: "automations", value: Object.fromEntries(added) });
  editor.splice(file.root, new Set(file.root.children?.filter((node) => removed.has(node))), addedAtTop);
  return editor.toString();
}
