import { Refusal } from "../../protocol/refusal.ts";
import { quote } from "../../protocol/suggest.ts";
import type { ImportedTask, SharedTask } from "../../share/format.ts";
import { previewImport } from "../../share/import.ts";
import { sharedFields, taskEntry } from "../../share/task.ts";
import type { Language } from "../../share/warnings.ts";
import { machineZone, type View } from "../workspace/view.ts";
import { type Creation, createAll, planCreation } from "./create.ts";
import type { Editor } from "./editor.ts";
import { missingFolders } from "./folders.ts";

export interface Reading {
  timezone?: string;
  language: Language;
}

/** What the receiver wants for one task of a batch. */
export interface TaskChange {
  /** Its place in the batch, from 1. */
  task: number;
  skip?: boolean;
  name?: string;
  prompt?: string;
  /** A new `scheduledAt` for a one-off, and a new `validUntil` for a recurring task. */
  date?: string;
}

export interface ImportChoices {
  cwds: string[];
  status: "ACTIVE" | "PAUSED";
  skipped: Set<number>;
  renameOnClash?: boolean;
}

export type ImportResult = Creation | { name: string; outcome: "skipped" };

export function preview({ compiled }: View, text: string, { timezone, language }: Reading) {
  const context = { language, now: Date.now(), existing: compiled.automations };
  return previewImport(text, { ...context, timezone: timezone ?? compiled.zone ?? machineZone() }).tasks;
}

/** The batch with the receiver's changes, checked and previewed again as if it had come that way. */
export function withChanges(view: View, tasks: ImportedTask[], changes: TaskChange[], language: Language) {
  const changed: SharedTask[] = tasks.map(sharedFields);
  for (const { task: number, name, prompt, date } of changes) {
    const task = changed[number - 1];
    if (!task) throw new Refusal("usage", `There is no task ${number}: they are numbered 1 to ${tasks.length}.`);
    const when = date && { [task.scheduleType === "once" ? "scheduledAt" : "validUntil"]: date };
    changed[number - 1] = { ...task, name: name ?? task.name, prompt: prompt ?? task.prompt, ...when };
  }
  return changes.length ? preview(view, JSON.stringify(changed), { timezone: tasks[0]?.timezone, language }) : tasks;
}

const draftsOf = (tasks: ImportedTask[], { cwds, status, skipped }: ImportChoices) =>
  tasks
    .filter((_, index) => !skipped.has(index + 1))
    .map((task) => ({ event: "SchedulerTick", entry: taskEntry(task, { timezone: task.timezone, cwds, status }) }));

function withSkipped(tasks: ImportedTask[], { skipped }: ImportChoices, results: Creation[]) {
  const rest = results.values();
  return tasks.map(
    ({ name }, index): ImportResult => (!skipped.has(index + 1) && rest.next().value) || { name, outcome: "skipped" },
  );
}

/** What an import would give for each task. */
export const foresee = (view: View, tasks: ImportedTask[], choices: ImportChoices) =>
  withSkipped(tasks, choices, planCreation(view, draftsOf(tasks, choices), choices.renameOnClash).results);

export async function importTasks(editor: Editor, tasks: ImportedTask[], choices: ImportChoices) {
  const [missing] = missingFolders(editor.place, choices.cwds);
  if (missing) throw new Refusal("not_found", `Nothing was imported: there is no folder ${quote(missing, 300)}.`);
  const saved = await createAll(editor, draftsOf(tasks, choices), choices.renameOnClash);
  return { ...saved, results: withSkipped(tasks, choices, saved.results) };
}
