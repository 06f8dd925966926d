import { nameOf } from "../../config/automation.ts";
import type { Edit } from "../../config/edit-file.ts";
import { generateId } from "../../config/file.ts";
import { type Content, type Item, SETTINGS_ID } from "../../protocol/configuration.ts";
import { fingerprint } from "../../protocol/digest.ts";
import { eventTypeOf } from "../../protocol/event-types.ts";
import { quote } from "../../protocol/suggest.ts";
import { foldName } from "../../share/warnings.ts";
import type { Saved } from "../workspace/save.ts";
import type { View } from "../workspace/view.ts";
import { newErrors } from "./check.ts";
import type { Editor } from "./editor.ts";

export type Creation = { name: string } & (
  | { outcome: "created" | "exists"; id: string }
  | { outcome: "clash"; id: string; reason: string }
  | { outcome: "invalid"; reason: string }
);

/** An entry with its defaults written out, less its id and whether it is on: a pause does not make it another one. */
function substance({ event, entry }: Content, zone: string | undefined): Record<string, unknown> {
  const { id: _id, enabled: _enabled, ...rest } = entry;
  const defaults = { permissionMode: "safe", cwds: [], timezone: zone };
  return { ...defaults, ...rest, name: foldName(nameOf(entry)), event: eventTypeOf(event) };
}

/** The keys in which two automations differ. */
export function differences(one: Content, other: Content, zone: string | undefined) {
  const [a, b] = [substance(one, zone), substance(other, zone)];
  return Object.keys({ ...a, ...b }).filter((key) => fingerprint(a[key]) !== fingerprint(b[key]));
}

/** Decides each draft in turn, against the workspace and the drafts before it. */
export function planCreation(view: View, drafts: Content[], renameOnClash = false) {
  const { automations, byId, zone } = view.compiled;
  const byName = Map.groupBy<string, Item>(automations, ({ entry }) => foldName(nameOf(entry)));
  // A deleted guard that is still in force keeps its id.
  const taken = new Set([SETTINGS_ID, ...byId.keys(), ...view.records.trust.guards.map(({ id }) => id)]);
  const edits: Edit[] = [];

  function decide(draft: Content): Creation {
    const name = nameOf(draft.entry);
    const errors = newErrors({ id: "", ...draft }, view);
    if (errors.length) return { name, outcome: "invalid", reason: errors.join("\n") };
    const namesakes = byName.get(foldName(name)) ?? [];
    const twin = namesakes.find((other) => !differences(draft, other, zone).length);
    if (twin) return { name, outcome: "exists", id: twin.id };
    // Names that are derived from the first action meet all the time, and nobody chose them.
    const rival = draft.entry.name === undefined ? undefined : namesakes[0];
    if (rival) {
      const reason = `${quote(name)} is already the name of ${rival.id}, which differs in: ${differences(draft, rival, zone).join(", ")}.`;
      return { name, outcome: "clash", id: rival.id, reason };
    }
    const wanted = draft.entry.id as string | undefined;
    if (wanted && (byId.has(wanted) || wanted === SETTINGS_ID))
      return { name, outcome: "clash", id: wanted, reason: `The id ${quote(wanted)} is already in use.` };
    const id = wanted ?? generateId(draft.event, draft.entry, (other) => taken.has(other));
    taken.add(id);
    byName.set(foldName(name), [...namesakes, { id, ...draft }]);
    edits.push({ id, next: draft });
    return { name, outcome: "created", id };
  }

  const lastNumber = new Map<string, number>();
  /** Takes the first numbered name that is free or holds this very draft, so that a repeat doubles nothing. */
  function decideOrRename(draft: Content) {
    let creation = decide(draft);
    const { name } = creation;
    while (renameOnClash && creation.outcome === "clash" && draft.entry.id === undefined) {
      const number = (lastNumber.get(name) ?? 1) + 1;
      lastNumber.set(name, number);
      creation = decide({ ...draft, entry: { ...draft.entry, name: `${name} ${number}` } });
    }
    return creation;
  }
  return { results: drafts.map(decideOrRename), edits };
}

/** One save for all of the drafts. They are judged under the file's lock, so two calls at once make one automation. */
export async function createAll(
  editor: Editor,
  drafts: Content[],
  renameOnClash = false,
): Promise<Saved & { results: Creation[] }> {
  let results: Creation[] = [];
  const saved = await editor.save((view) => {
    const plan = planCreation(view, drafts, renameOnClash);
    results = plan.results;
    return plan.edits;
  });
  return { ...saved, results };
}
