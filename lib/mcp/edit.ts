import { isDeepStrictEqual } from "node:util";
import type { Automation } from "../config/automation.ts";
import type { Edit } from "../config/edit-file.ts";
import { findAutomation } from "../config/find-automation.ts";
import { Refusal } from "../protocol/refusal.ts";
import { newErrors } from "../runner/tasks/check.ts";
import { type Creation, createAll } from "../runner/tasks/create.ts";
import { foldersFrom } from "../runner/tasks/folders.ts";
import type { View } from "../runner/workspace/view.ts";
import { foldName } from "../share/warnings.ts";
import { type Context, neededKeys, page } from "./context.ts";
import { askService, clockOf, describe, summaryOf, syncNotes, trustNotes } from "./describe.ts";
import { entryAfter } from "./entry.ts";
import type { Call } from "./input.ts";
import { checkChange } from "./rights.ts";

const invalid = (errors: string) =>
  new Refusal("invalid", `Nothing was saved. Mend this, and call again:\n${errors.slice(0, 8000)}`);

const withFolders = ({ editor, cwd }: Context, call: Call) => ({
  ...call,
  cwds: call.cwds && foldersFrom(editor.place, cwd, call.cwds),
});

export async function create(context: Context, call: Call) {
  const entry = entryAfter(call.id ? { id: call.id } : {}, withFolders(context, call));
  if (!entry.actions)
    throw invalid(
      'A task needs "prompt", and "rrule" or "scheduledAt". Any other kind needs "event" and automation.actions.',
    );
  if (!call.event && !entry.rrule && !entry.cron && !entry.scheduledAt)
    throw invalid('Say when it runs: "rrule" or "scheduledAt" for a schedule, else "event".');
  const saved = await createAll(context.editor, [{ event: call.event ?? "SchedulerTick", entry }]);
  const [creation] = saved.results as [Creation];
  if (creation.outcome === "invalid") throw invalid(creation.reason);
  const described = await describe(context, saved, creation.id);
  if (creation.outcome !== "clash")
    return { result: creation.outcome === "created" ? "created" : "already exists; nothing was added", ...described };
  throw new Refusal(
    "conflict",
    `Nothing was saved. ${creation.reason} Ask the user whether to update that one or to use another name.\n${JSON.stringify(described.automation ?? {})}`,
  );
}

const chosenIn = ({ compiled }: View, call: Call) => [
  ...new Set(neededKeys(call).map((key) => findAutomation(compiled.automations, key))),
];

function editOf(view: View, old: Automation, call: Call): Edit | undefined {
  const { id } = old;
  const flaw = view.file.entries.find((entry) => entry.id === id)?.flaws[0];
  if (flaw) throw new Refusal("invalid", `The user must mend ${id} in the file first. ${flaw.message}`);
  const next = { event: call.event ?? old.event, entry: entryAfter(old.entry, call) };
  if (isDeepStrictEqual(next, { event: old.event, entry: old.entry })) return undefined;
  if (next.entry.id !== old.entry.id) throw invalid("An automation's id cannot be changed.");
  checkChange(view, old, next);
  const errors = newErrors({ id, ...next }, view, old);
  if (errors.length) throw invalid(errors.join("\n"));
  const { name } = next.entry;
  const isRenamed = typeof name === "string" && foldName(name) !== foldName(old.name);
  const rival = isRenamed && view.compiled.automations.find((other) => foldName(other.name) === foldName(name));
  if (rival) throw invalid(`"${name}" is already the name of ${rival.id}. Choose another.`);
  return { id, next };
}

export async function update(context: Context, call: Call) {
  const { editor, language } = context;
  let ids: string[] = [];
  let outcome = "";
  const saved = await editor.save((view) => {
    const chosen = chosenIn(view, call);
    if (chosen.length > 1 && (call.name ?? call.automation?.name))
      throw invalid('"name" can go to only one automation.');
    ids = chosen.map(({ id }) => id);
    const edits = chosen.flatMap((old) => editOf(view, old, withFolders(context, call)) ?? []);
    outcome = edits.length ? "updated" : "unchanged";
    return edits;
  });
  const result = saved.conflicts.some((id) => ids.includes(id)) ? "conflict" : outcome;
  if (ids.length === 1) return { result, ...(await describe(context, saved, ids[0] as string)) };
  const { answer = [] } = await askService(editor.place, (client) => client.call("listAutomations", { language }));
  const stored = new Map(answer.map((one) => [one.id, one]));
  const updated = ids.flatMap((id) => saved.view.compiled.byId.get(id) ?? []);
  const { rows, total } = page(updated, {}, (one) => summaryOf(one, stored.get(one.id), context));
  const notes = [...trustNotes(editor.place, saved.view, ids), ...syncNotes(saved)];
  return { result, total, automations: rows, notes, ...clockOf(saved.view) };
}

export async function remove({ editor }: Context, call: Call) {
  let chosen: Automation[] = [];
  const saved = await editor.save((view) => {
    chosen = chosenIn(view, call);
    for (const old of chosen) checkChange(view, old, null);
    return chosen.map(({ id }) => ({ id, next: null }));
  });
  const ids = chosen.map(({ id }) => id);
  const { rows, total } = page(chosen, {}, ({ id, name }) => ({ id, name }));
  const result = saved.conflicts.some((id) => ids.includes(id)) ? "conflict" : "deleted";
  return {
    result,
    total,
    automations: rows,
    notes: [...trustNotes(editor.place, saved.view, ids), ...syncNotes(saved)],
  };
}
