import { isDeepStrictEqual } from "node:util";
import type { Automation } from "../config/automation.ts";
import { scheduleView } from "../config/schedule-view.ts";
import { pendingApprovals } from "../config/trust.ts";
import type { AutomationView } from "../protocol/messages.ts";
import { Refusal } from "../protocol/refusal.ts";
import { clientFor } from "../runner/connection.ts";
import type { Place } from "../runner/place.ts";
import { findingLine } from "../runner/tasks/check.ts";
import { missingFolders } from "../runner/tasks/folders.ts";
import type { Saved } from "../runner/workspace/save.ts";
import { fileProblem, machineZone, type View } from "../runner/workspace/view.ts";
import { isoWithOffset } from "../schedule/moment.ts";
import { exportTasks } from "../share/export.ts";
import type { Context } from "./context.ts";

const MOST_NOTES = 10;

export const localRuns = (runs: string[], zone: string) => runs.map((run) => isoWithOffset(Date.parse(run), zone));

/** A model does not know the date, and needs it for "tomorrow at nine". */
export function clockOf({ compiled: { zone = machineZone() } }: View) {
  return { now: isoWithOffset(Math.floor(Date.now() / 1000) * 1000, zone), workspaceTimezone: zone };
}

function scheduleTypeOf({ type, entry }: Automation) {
  if (type !== "SchedulerTick") return undefined;
  return entry.scheduledAt ? "once" : "recurring";
}

/** The service has a rule's stored anchor, so its times are the ones that count wherever it has this version. */
export function summaryOf(automation: Automation, stored: AutomationView | undefined, { language }: Context) {
  const { id, name, event, enabled, rule } = automation;
  const isStored = rule && stored?.event === event && isDeepStrictEqual(stored.entry, automation.entry);
  const schedule = isStored ? stored.schedule : scheduleView(automation, Date.now(), language, 5);
  return {
    id,
    name,
    event,
    status: enabled ? "ACTIVE" : "PAUSED",
    invalid: rule ? undefined : true,
    pausedReason: stored?.pausedReason,
    schedule: schedule?.description,
    timezone: schedule?.timezone,
    nextRunAt: schedule && ((enabled && schedule.nextRuns[0]) || null),
    nextRuns: schedule && localRuns(enabled ? schedule.nextRuns : [], schedule.timezone),
    lastRun: stored?.recent[0],
  };
}

/** The RRULE that equals a task's cron, so that its view holds all that the share format needs. */
function equalRule({ id, name, event, rule }: Automation) {
  if (!rule?.entry.cron) return undefined;
  return exportTasks(
    [{ id, name, event, entry: { ...rule.entry, conditions: undefined }, schedule: rule.schedule }],
    Date.now(),
  ).tasks[0]?.rrule;
}

/** A task by its fields, with `entry` where they do not say all; any other automation by its entry. */
function detailsOf(automation: Automation) {
  const { entry, rule } = automation;
  const [action, ...others] = rule?.schedule ? rule.entry.actions : [];
  if (action?.type !== "prompt" || others.length) return { entry };
  const { id, name, enabled, timezone, actions, ...fields } = entry;
  const { rrule, cron, scheduledAt, validFrom, validUntil, cwds = [], ...rest } = fields;
  const { type, prompt, model, ...options } = action;
  const task = {
    prompt,
    scheduleType: scheduleTypeOf(automation),
    rrule: rrule ?? equalRule(automation),
    cron,
    scheduledAt,
    validFrom,
    validUntil,
  };
  return { ...task, cwds, modelId: model, entry: Object.keys({ ...rest, ...options }).length ? entry : undefined };
}

/** What awaits `xta trust`, among `ids` or in the whole workspace. */
export function trustNotes(place: Place, view: View, ids?: string[]) {
  const pending = pendingApprovals(view.records.trust, view.compiled).filter(({ id }) => ids?.includes(id) ?? true);
  const flag = place.workspace === "default" ? "" : ` --workspace ${place.workspace}`;
  const notes = pending.slice(0, MOST_NOTES).map(({ id, held, automation }) => {
    const meanwhile = held
      ? "the guard stays in force as it was"
      : automation?.enabled && automation.entry.blocking && automation.entry.onError !== "allow"
        ? "this guard denies every call that it matches"
        : "its runs wait";
    return `${id} awaits approval, and until then ${meanwhile}. Ask the user to run \`xta trust ${id}${flag}\` in their own terminal; do not run it for them.`;
  });
  return pending.length > MOST_NOTES ? [...notes, `${pending.length - MOST_NOTES} more await \`xta trust\`.`] : notes;
}

export function syncNotes({ view, unsynced, conflicts = [] }: Pick<Saved, "view"> & Partial<Saved>) {
  const problem = fileProblem(view);
  return [
    problem && `${problem} The last good version of the file stays in force, and is what is shown.`,
    unsynced &&
      `The service is down, so this comes from automations.json alone, and an edit takes effect once it is back. ${unsynced}`,
    conflicts.length > 0 &&
      `${conflicts.join(", ")} was also changed elsewhere, and that version is in force. The user chooses with \`xta conflicts\`.`,
  ].filter((note) => typeof note === "string");
}

/** The service's answer or, where it cannot give one, why. */
export async function askService<T>(place: Place, ask: (client: ReturnType<typeof clientFor>) => Promise<T>) {
  try {
    return { answer: await ask(clientFor(place)) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { unsynced: error.code === "not_found" ? undefined : error.message };
  }
}

/** One automation in full, with all that the user should hear about it. */
export async function describe(context: Context, saved: Pick<Saved, "view"> & Partial<Saved>, id: string) {
  const { place } = context.editor;
  const { view } = saved;
  const automation = view.compiled.byId.get(id);
  const { answer: stored, unsynced } = saved.unsynced
    ? { answer: undefined, unsynced: saved.unsynced }
    : await askService(place, (client) => client.call("getAutomation", { id, language: context.language }));
  const folders = automation?.rule?.entry.runner ? [] : (automation?.rule?.entry.cwds ?? []);
  return {
    automation: automation && {
      ...summaryOf(automation, stored, context),
      ...detailsOf(automation),
      created_at: stored?.createdAt ?? null,
      updated_at: stored?.updatedAt ?? null,
    },
    notes: [
      ...trustNotes(place, view, [id]),
      ...(automation?.findings ?? []).slice(0, MOST_NOTES).map((one) => `${one.severity}: ${findingLine(one)}`),
      ...missingFolders(place, folders).map((folder) => `There is no folder ${folder} here, so a run in it fails.`),
      ...syncNotes({ ...saved, unsynced }),
    ],
    ...clockOf(view),
  };
}
