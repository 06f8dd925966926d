import { Refusal } from "../protocol/refusal.ts";
import { Editor } from "../runner/tasks/editor.ts";
import { foldersFrom } from "../runner/tasks/folders.ts";
import { foresee, type ImportChoices, importTasks, preview, withChanges } from "../runner/tasks/import.ts";
import type { View } from "../runner/workspace/view.ts";
import type { ImportedTask } from "../share/format.ts";
import { SHARE_WORDS } from "../share/words.ts";
import type { Cli } from "./cli.ts";
import { nextRunsText, previewText } from "./import-preview.ts";
import { askImport, isPast } from "./import-questions.ts";
import { askingTerminal, readShared } from "./import-text.ts";

export interface ImportOptions {
  dryRun?: boolean;
  yes?: boolean;
  timezone?: string;
  language?: "en" | "zh";
  cwd?: string[];
  status?: "active" | "paused";
  onClash?: "skip" | "rename";
  past?: "keep" | "skip";
  rename?: [string, string][];
  date?: [string, string][];
  replace?: [string, string][];
  skip?: string[];
}

/** The batch and the choices, as far as the flags settle them. */
function applyFlags(cli: Cli, view: View, received: ImportedTask[], options: ImportOptions) {
  const { rename = [], date = [], replace = [], skip = [], cwd = ["."] } = options;
  const replaced = (prompt: string) => replace.reduce((text, [old, next]) => text.replaceAll(old, () => next), prompt);
  const changes = [
    ...rename.map(([task, name]) => ({ task: Number(task), name })),
    ...date.map(([task, date]) => ({ task: Number(task), date })),
    ...skip.map((task) => ({ task: Number(task) })),
    ...(replace.length ? received.map(({ prompt }, index) => ({ task: index + 1, prompt: replaced(prompt) })) : []),
  ];
  const tasks = withChanges(view, received, changes, cli.language);
  const past = options.past === "skip" ? tasks.flatMap((task, index) => (isPast(task) ? index + 1 : [])) : [];
  const choices: ImportChoices = {
    cwds: foldersFrom(cli.place, process.cwd(), cwd),
    status: options.status === "paused" ? "PAUSED" : "ACTIVE",
    skipped: new Set([...skip.map(Number), ...past]),
    renameOnClash: options.onClash === "rename",
  };
  return { tasks, choices };
}

async function create(
  cli: Cli,
  editor: Editor,
  { tasks, choices }: ReturnType<typeof applyFlags>,
  flags: ImportOptions,
) {
  const words = SHARE_WORDS[cli.language];
  const { results, unsynced } = await importTasks(editor, tasks, choices);
  const rows = results.map((result, index) => ({ ...(tasks[index] as ImportedTask), ...result }));
  const line = (row: (typeof rows)[number], index: number) => {
    const start = `${index + 1}. ${words.outcomes[row.outcome]}: ${row.name}`;
    if ("reason" in row) return `${start}. ${row.reason}`;
    if (row.outcome !== "created") return "id" in row ? `${start} (${row.id})` : start;
    const next =
      choices.status === "PAUSED" ? words.paused : `${words.labels.next}: ${nextRunsText(row, cli.language)}`;
    return `${start} (${row.id}). ${row.description} (${row.timezone}). ${next}`;
  };
  cli.print({ tasks: rows, cwds: choices.cwds, status: choices.status }, () => rows.map(line).join("\n"));
  const hasClash = !flags.onClash && results.some(({ outcome }) => outcome === "clash");
  if (hasClash) cli.note(words.clashHint);
  if (unsynced) cli.note(`${words.unsynced} ${unsynced}`);
  if (hasClash || results.some(({ outcome }) => outcome === "invalid")) cli.fail();
}

export async function importCommand(given: Cli, file: string, options: ImportOptions) {
  const { language = given.language } = options;
  const words = SHARE_WORDS[language];
  if (file === "-" && given.interactive) given.note(words.paste);
  const text = await readShared(file);
  const cli: Cli = { ...given, language, ...(file === "-" && askingTerminal()) };
  const editor = new Editor(cli.place, "user");
  const view = options.dryRun ? editor.read() : await editor.current();
  const batch = applyFlags(cli, view, preview(view, text, { timezone: options.timezone, language }), options);
  const { tasks, choices } = batch;
  const shown = () => previewText(tasks, language, process.stderr.columns);

  if (options.dryRun || (!options.yes && !cli.interactive)) {
    const outcomes = foresee(view, tasks, choices);
    const rows = tasks.map((task, index) => ({ ...task, ifConfirmed: outcomes[index] }));
    cli.print({ tasks: rows, cwds: choices.cwds, status: choices.status }, shown);
    if (options.dryRun) return;
    cli.note(`${words.notImported} ${words.addYes}`);
    return cli.fail();
  }
  if (!options.yes || !cli.json) cli.note(`${shown()}\n`);
  const settled = options.yes ? batch : await askImport(cli, view, tasks, choices, options);
  if (!settled) throw new Refusal("forbidden", words.notImported);
  await create(cli, editor, settled, options);
}
