import type { Input } from "../protocol/messages.ts";
import { Refusal } from "../protocol/refusal.ts";
import { exportTasks as exportAutomations } from "../share/export.ts";
import { previewImport as preview } from "../share/import.ts";
import { automationIn, loadConfiguration } from "./configuration.ts";
import type { Workspace } from "./engine.ts";

/** On the service, because only it has each rule's stored anchor. */
export async function exportTasks(workspace: Workspace, { ids }: Input<"exportTasks">) {
  const configuration = await loadConfiguration(workspace);
  const chosen = [...new Set(ids)].map((id) => automationIn(configuration, id));
  return exportAutomations(
    chosen.map(({ id, name, event, rule }) => ({ id, name, event, entry: rule?.entry, schedule: rule?.schedule })),
    workspace.now(),
  );
}

export async function previewImport(workspace: Workspace, input: Input<"previewImport">) {
  const { zone, automations } = await loadConfiguration(workspace);
  const timezone = input.timezone ?? zone;
  if (!timezone) throw new Refusal("invalid", "The workspace has no time zone yet, so give one for the tasks.");
  return preview(input.text, {
    timezone,
    language: input.language ?? "en",
    now: workspace.now(),
    existing: automations,
  });
}
