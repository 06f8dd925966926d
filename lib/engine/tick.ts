import type { Automation } from "../config/automation.ts";
import { digest } from "../protocol/digest.ts";
import { MINUTE } from "../protocol/limits.ts";
import { compileSchedule, type Schedule } from "../schedule/schedule.ts";
import { type Configuration, loadConfiguration } from "./configuration.ts";
import { CURSOR, type Cursor, type Tally } from "./cursor.ts";
import { endRun, followUp } from "./end-run.ts";
import { ring, type Tick, type Workspace } from "./engine.ts";
import { publish } from "./evaluate.ts";
import { addTallies, judgeSlot, tallyMessage, tickEvent } from "./plan-slots.ts";
import { closed, isOpen, queuedRun, RUN, type RunRecord, storeRuns } from "./run-record.ts";

const STORE_WITHIN_MS = 30_000;
const ON_TIME_MS = 2 * MINUTE;

/**
 * Accounts for every slot of a schedule that has come. Ticks and the sweeper both call this, in any
 * order and any number of times. Gives true while the schedule has slots to come.
 */
export async function tick(workspace: Workspace, { name, time }: Omit<Tick, "workspace">): Promise<boolean> {
  const configuration = await loadConfiguration(workspace);
  let cursor = await workspace.store.get(CURSOR, workspace.id, name);
  const automation = cursor && configuration.byId.get(cursor.automationId);
  const schedule = automation?.rule?.schedule;
  if (
    !cursor ||
    !automation ||
    !schedule ||
    configuration.saved.get(automation.id)?.timing?.name !== name ||
    configuration.head.movedTo
  ) {
    // The cursor may belong to a save that came after the head was read.
    const latest = await loadConfiguration(workspace);
    if (latest.head.revision !== configuration.head.revision) return tick(workspace, { name, time });
    await retire(workspace, configuration, name);
    return false;
  }
  const now = workspace.now();
  // A tick that is on time stops at its own minute, or it would overtake the slot that it came for.
  const upTo = time !== undefined && now - time < ON_TIME_MS ? Math.min(Math.max(now, time), time + MINUTE - 1) : now;
  const hasSlots = ({ through, retiredAt }: Cursor) =>
    retiredAt === undefined && (schedule.next(through) ?? upTo + 1) <= upTo;
  while (cursor && (cursor.pending || hasSlots(cursor))) {
    cursor = cursor.pending
      ? await storePending(workspace, configuration, name, cursor, schedule)
      : await advance(workspace, configuration, name, cursor, automation, schedule, upTo);
  }
  if (schedule.next(upTo) !== undefined) return true;
  await workspace.scheduler.remove(name);
  return false;
}

async function advance(
  workspace: Workspace,
  { head }: Configuration,
  name: string,
  cursor: Cursor,
  automation: Automation,
  schedule: Schedule,
  upTo: number,
) {
  const now = workspace.now();
  const { count, first = 0, last = 0, beforeLast = 0 } = schedule.between(cursor.through, upTo);
  const { run, tally } = judgeSlot(automation, schedule, last, head.revision, now);
  const { lastRun } = cursor;
  const earlier =
    run &&
    lastRun &&
    (await endRun(workspace, lastRun.id, ({ claim, error }) =>
      claim ? undefined : { status: "missed", replaced: true, error },
    ));
  const additions: Tally[] = [];
  if (lastRun && earlier?.replaced) {
    const why = `A newer slot came while it was still ${earlier.error ? `waiting: ${earlier.error}` : "waiting for a runner."}`;
    additions.push({ status: "missed", first: lastRun.slot, last: lastRun.slot, count: 1, why });
  }
  if (count > 1) {
    additions.push({
      status: "missed",
      first,
      last: beforeLast,
      count: count - 1,
      why: "The service was down or asleep, and only the latest slot runs.",
    });
  }
  if (tally) additions.push(tally);
  // A slot that did get its turn ends the row of those that did not.
  const rowGoesOn = !lastRun || earlier?.replaced || lastRun.slot < (cursor.tally?.last ?? 0);
  const { tallies, open } = addTallies(rowGoesOn ? cursor : { ...cursor, tally: undefined }, additions);
  return workspace.store.update(CURSOR, workspace.id, name, (current) =>
    current?.through === cursor.through && current.retiredAt === undefined
      ? {
          ...current,
          automationName: automation.name,
          through: last,
          tally: open,
          lastRun: run ? { id: run.id, slot: last } : lastRun,
          pending: { tallies, run },
          // It is due about now anyway, and moving it would cost two writes to the index.
          dueAt: current.dueAt ?? now,
        }
      : undefined,
  );
}

function scheduleOf({ timing }: Cursor) {
  const compiled = compileSchedule(timing);
  return "schedule" in compiled ? compiled.schedule : undefined;
}

async function storePending(
  workspace: Workspace,
  configuration: Configuration,
  name: string,
  cursor: Cursor,
  schedule = scheduleOf(cursor),
) {
  const { run, tallies = [] } = cursor.pending ?? {};
  await Promise.all([
    run && storeRuns(workspace, [run]).then((runs) => publish(workspace, configuration, runs.filter(isOpen))),
    ...tallies.map((tally) =>
      storeTally(workspace, configuration, cursor, tally, schedule?.zone ?? cursor.timing.timezone),
    ),
  ]);
  const next = schedule?.next(cursor.through);
  return workspace.store.update(CURSOR, workspace.id, name, (current) => {
    if (!current?.pending || current.through !== cursor.through) return undefined;
    const dueAt =
      next === undefined || current.retiredAt !== undefined ? undefined : next + workspace.scheduler.graceMs;
    return { ...current, pending: undefined, dueAt };
  });
}

async function storeTally(
  workspace: Workspace,
  configuration: Configuration,
  cursor: Cursor,
  tally: Tally,
  zone: string,
) {
  const { automationId, automationName: name } = cursor;
  const id = digest("tally", automationId, tally.first);
  const firing = {
    id,
    automation: { id: automationId, name },
    event: tickEvent(tally.last, zone),
    reasons: [],
    revision: configuration.head.revision,
  };
  const fresh = {
    ...closed(queuedRun(firing, workspace.now()), tally.status, tallyMessage(tally)),
    count: tally.count,
  };
  const record = await workspace.store.update(RUN, workspace.id, id, (current) =>
    (current?.count ?? 0) < tally.count
      ? { ...fresh, createdAt: current?.createdAt ?? fresh.createdAt, pinned: current?.pinned }
      : undefined,
  );
  // Conditions that do not hold are no news for other automations.
  await followUp(workspace, record as RunRecord, configuration, tally.status === "missed");
  await ring(workspace, { ended: [id] });
}

/**
 * Ends a timing that is no longer in force. Slots that had come but not been fired leave a record,
 * unless another service carries on from the cursor that this gives.
 */
export async function retire(workspace: Workspace, configuration: Configuration, name: string) {
  const { store, id } = workspace;
  const { savedAt, movedTo } = configuration.head;
  let cursor = await store.get(CURSOR, id, name);
  while (cursor && (cursor.pending || cursor.retiredAt === undefined)) {
    if (cursor.pending) {
      cursor = await storePending(workspace, configuration, name, cursor);
      continue;
    }
    const {
      count,
      first = 0,
      last = 0,
    } = (!movedTo && scheduleOf(cursor)?.between(cursor.through, savedAt)) || { count: 0 };
    const why = "Its schedule was changed or switched off before the service could fire it.";
    const { through, lastRun } = cursor;
    // An advance that did not finish may have replaced the last run without counting it.
    const unfired: Tally[] =
      lastRun && (await store.get(RUN, id, lastRun.id))?.replaced
        ? [{ status: "missed", first: lastRun.slot, last: lastRun.slot, count: 1, why }]
        : [];
    if (count) unfired.push({ status: "missed", first, last, count, why });
    const pending = unfired.length
      ? { tallies: addTallies({ ...cursor, tally: undefined }, unfired).tallies }
      : undefined;
    cursor = await store.update(CURSOR, id, name, (current) =>
      current?.through === through && !current.pending && current.retiredAt === undefined
        ? { ...current, retiredAt: savedAt, pending, dueAt: pending && savedAt + STORE_WITHIN_MS }
        : undefined,
    );
  }
  await workspace.scheduler.remove(name);
  return cursor;
}
