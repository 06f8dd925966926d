import { findAutomation } from "../config/find-automation.ts";
import { fileIssues } from "../config/validate.ts";
import { EVENT_TYPES, eventTypeOf } from "../protocol/event-types.ts";
import { Refusal } from "../protocol/refusal.ts";
import { quote, suggest } from "../protocol/suggest.ts";
import { readCatalogue } from "../runner/catalogue.ts";
import { compileHere } from "../runner/workspace/view.ts";
import { mentions } from "../share/choose.ts";
import { type Context, neededKeys, page } from "./context.ts";
import { askService, clockOf, describe, summaryOf, syncNotes, trustNotes } from "./describe.ts";
import type { Call } from "./input.ts";

const LISTED = 50;

export async function list(context: Context, { query, event, status, offset, limit = LISTED }: Call) {
  const { editor, language } = context;
  if (event && !eventTypeOf(event))
    throw new Refusal("usage", `There is no event ${quote(event)}. ${suggest(event, EVENT_TYPES)}`);
  const [{ answer = [], unsynced }, view] = await Promise.all([
    askService(editor.place, (client) => client.call("listAutomations", { language })),
    editor.current(),
  ]);
  const stored = new Map(answer.map((one) => [one.id, one]));
  const lastRun = (id: string) => Date.parse(stored.get(id)?.lastRunAt ?? "") || 0;
  const found = view.compiled.automations
    .filter(({ type }) => !event || type === eventTypeOf(event))
    .filter(({ enabled }) => !status || enabled === (status === "ACTIVE"))
    .filter((automation) => !query || automation.id === query || mentions(automation, query))
    .sort((a, b) => lastRun(b.id) - lastRun(a.id));
  const { rows, ...rest } = page(found, { offset, limit }, (automation) => ({
    ...summaryOf(automation, stored.get(automation.id), context),
    matcher: automation.rule?.entry.matcher,
  }));
  const notes = [...trustNotes(editor.place, view), ...syncNotes({ view, unsynced })];
  return { automations: rows, ...rest, notes, ...clockOf(view) };
}

export async function view(context: Context, call: Call) {
  const synced = await context.editor.sync();
  return describe(context, synced, findAutomation(synced.view.compiled.automations, neededKeys(call)[0]).id);
}

export function validate({ editor }: Context, { target, offset }: { target?: string; offset?: number }) {
  const { place } = editor;
  const view = editor.read();
  const { onDisk } = view;
  const issues = onDisk ? fileIssues(onDisk, compileHere(onDisk, view)) : [];
  const errors = issues.filter(({ severity }) => severity === "error");
  const warnings = issues.filter(({ severity }) => severity !== "error");
  const { rows, nextOffset } = page([...errors, ...warnings], { offset }, (issue) => issue);
  const catalogueProblems = target === "all" ? readCatalogue(place).problems : [];
  return {
    valid: !errors.length && !catalogueProblems.length,
    file: place.file,
    errors: errors.length,
    warnings: warnings.length,
    issues: rows,
    nextOffset,
    ...(target === "all" && { catalogue: view.catalogue, catalogueProblems }),
    notes: [...(onDisk ? [] : ["The file does not exist yet."]), ...trustNotes(place, view)],
  };
}
