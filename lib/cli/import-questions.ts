import { Refusal } from "../protocol/refusal.ts";
import { foldersFrom, missingFolders } from "../runner/tasks/folders.ts";
import { foresee, type ImportChoices, type TaskChange, withChanges } from "../runner/tasks/import.ts";
import type { View } from "../runner/workspace/view.ts";
import type { ImportedTask } from "../share/format.ts";
import { isYes, SHARE_WORDS } from "../share/words.ts";
import type { Cli } from "./cli.ts";
import type { ImportOptions } from "./import.ts";

export const isPast = ({ warnings }: ImportedTask) => warnings.some(({ kind }) => kind === "past");

async function askFolders(cli: Cli, cwd: string) {
  const words = SHARE_WORDS[cli.language];
  const folders: string[] = [];
  for (;;) {
    const answer = await cli.ask(folders.length ? words.askMoreFolders : words.askFolder(cwd));
    if (!answer && folders.length) return [...new Set(folders)];
    const given = foldersFrom(cli.place, cwd, [answer || cwd]);
    const [missing] = missingFolders(cli.place, given);
    if (missing) cli.note(words.noFolder(missing));
    else folders.push(...given);
  }
}

/** Asks what the flags have left open. Gives the batch as the user wants it, or undefined if they decline. */
export async function askImport(
  cli: Cli,
  view: View,
  batch: ImportedTask[],
  preset: ImportChoices,
  flags: ImportOptions,
) {
  const words = SHARE_WORDS[cli.language];
  const cwds = flags.cwd ? preset.cwds : await askFolders(cli, process.cwd());
  const choices = { ...preset, cwds, skipped: new Set(preset.skipped) };
  let tasks = batch;
  const change = (wanted: TaskChange) => {
    try {
      tasks = withChanges(view, tasks, [wanted], cli.language);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      cli.note(error.message.slice(error.message.indexOf("\n") + 1));
    }
  };
  /** Asks until the trouble is gone; no answer skips the task. */
  async function settle(task: number, field: "date" | "name", question: () => string | false) {
    for (let text = question(); text && !choices.skipped.has(task); text = question()) {
      const answer = await cli.ask(text);
      if (answer) change({ task, [field]: answer });
      else choices.skipped.add(task);
    }
  }

  const replacements = new Map<string, string>();
  for (const [index, { warnings }] of batch.entries()) {
    const [task, current] = [index + 1, () => tasks[index] as ImportedTask];
    if (choices.skipped.has(task)) continue;
    for (const { text } of warnings.filter(({ kind }) => ["placeholder", "path", "address"].includes(kind))) {
      const answer = replacements.get(text) ?? (await cli.ask(words.askReplacement(text)));
      replacements.set(text, answer);
      if (answer) change({ task, prompt: current().prompt.replaceAll(text, () => answer) });
    }
    const dateField = current().scheduleType === "once" ? "scheduledAt" : "validUntil";
    if (!flags.past) await settle(task, "date", () => isPast(current()) && words.askDate(current().name, dateField));
    const clashes = () =>
      current().warnings.some(({ kind }) => kind === "name") &&
      foresee(view, tasks, choices)[index]?.outcome === "clash";
    if (!flags.onClash) await settle(task, "name", () => clashes() && words.askName(current().name));
  }

  const count = foresee(view, tasks, choices).filter(({ outcome }) => outcome === "created").length;
  if (!count) return { tasks, choices };
  if (!flags.status) choices.status = isYes((await cli.ask(words.askStatus)) || "y") ? "ACTIVE" : "PAUSED";
  return isYes(await cli.ask(words.askImport(count))) ? { tasks, choices } : undefined;
}
