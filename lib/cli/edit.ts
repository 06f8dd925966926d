import type { Automation } from "../config/automation.ts";
import type { Edit } from "../config/edit-file.ts";
import { generateId } from "../config/file.ts";
import { findAutomation } from "../config/find-automation.ts";
import { scheduleView } from "../config/schedule-view.ts";
import { Refusal } from "../protocol/refusal.ts";
import { saveEdits, syncIfPossible } from "../runner/workspace/save.ts";
import type { View } from "../runner/workspace/view.ts";
import type { Cli } from "./cli.ts";
import { localTime } from "./format.ts";

type Verb = "enable" | "disable" | "duplicate" | "delete";
const DONE = { enable: "Enabled", disable: "Disabled", duplicate: "Created", delete: "Deleted" };

function editOf(verb: Verb, { id, name, event, entry }: Automation, taken: Set<string>): Edit {
  if (verb === "delete") return { id, next: null };
  if (verb === "duplicate") {
    const copyId = generateId(event, entry, (other) => taken.has(other));
    taken.add(copyId);
    return { id: copyId, next: { event, entry: { ...entry, name: `${name} Copy` } } };
  }
  const enabled = verb === "enable";
  return { id, next: { event, entry: enabled && entry.enabled === undefined ? entry : { ...entry, enabled } } };
}

/** All of the named automations in one save, or none. */
export async function edit(cli: Cli, verb: Verb, keys: string[]) {
  // What the service has changed, such as a pause, must be in the file before this edit is made on top of it.
  const synced = await syncIfPossible(cli.place);
  let changed: { id: string; name: string }[] = [];
  const plan = ({ compiled, file }: View) => {
    const chosen = [...new Set(keys.map((key) => findAutomation(compiled.automations, key)))];
    const flawed =
      verb !== "delete" &&
      file.entries.find(({ id, flaws }) => flaws.length && chosen.some((automation) => automation.id === id));
    if (flawed) throw new Refusal("invalid", `Mend ${flawed.id} in the file first. ${flawed.flaws[0]?.message}`);
    const taken = new Set(compiled.byId.keys());
    const edits = chosen.map((automation) => editOf(verb, automation, taken));
    changed = edits.map(({ id }, index) => ({ id, name: chosen[index]?.name ?? id }));
    return edits;
  };
  const { view, unsynced, conflicts } = await saveEdits(cli.place, "user", plan, synced.view);
  const results = await Promise.all(
    changed.map(async ({ id, name }) => {
      const automation = view.compiled.byId.get(id);
      const local = automation?.enabled ? scheduleView(automation, Date.now(), cli.language) : undefined;
      // The service has the rule's stored anchor.
      const schedule =
        local && !unsynced
          ? (await cli.client().call("getAutomation", { id, language: cli.language })).schedule
          : local;
      return { id, name: automation?.name ?? name, enabled: automation?.enabled, schedule };
    }),
  );
  const line = ({ id, name, schedule }: (typeof results)[number]) =>
    `${DONE[verb]} "${name}" (${id}).${schedule ? ` ${schedule.description} (${schedule.timezone}); next: ${schedule.nextRuns.slice(0, 3).map(localTime).join(", ") || "never"}` : ""}`;
  cli.print(results, () => results.map(line).join("\n"));
  if (unsynced) cli.note(`The file is saved, and the service gets it when it can be reached. ${unsynced}`);
  if (conflicts.length)
    throw new Refusal(
      "conflict",
      `${conflicts.join(", ")} was also changed elsewhere. Both versions are kept: see \`xta conflicts\`.`,
    );
}
