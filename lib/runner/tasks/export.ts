import { Refusal } from "../../protocol/refusal.ts";
import { choose } from "../../share/choose.ts";
import { clientFor } from "../connection.ts";
import type { Editor } from "./editor.ts";

/** The automations that `keys` mean or, without keys, all. It takes the service, which has each rule's anchor. */
export async function exportShared(editor: Editor, keys: string[] | undefined) {
  const { view, unsynced } = await editor.sync();
  if (unsynced) throw new Refusal("unavailable", `Nothing was exported. ${unsynced}`);
  const { automations } = view.compiled;
  const chosen = keys ? choose(automations, keys) : automations;
  // An entry with a flaw in its text is not synced, so the service has an older version of it, or none.
  const flawed = new Set(view.file.entries.filter(({ flaws }) => flaws.length).map(({ id }) => id));
  const ids = chosen.filter(({ id }) => !flawed.has(id)).map(({ id }) => id);
  const result = await clientFor(editor.place).call("exportTasks", { ids });
  for (const { id, name } of chosen.filter(({ id }) => flawed.has(id)))
    result.leftOut.push({ id, name, reason: "it is invalid; mend it first" });
  if (result.tasks.length) return result;
  const reasons = result.leftOut.slice(0, 20).map(({ name, reason }) => `\n  "${name}": ${reason}`);
  throw new Refusal("not_found", `There is no task that can be shared.${reasons.join("")}`);
}
