import type { Automation } from "../config/automation.ts";
import { digest } from "../protocol/digest.ts";
import type { AutomationEvent } from "../protocol/event.ts";
import { judge, occasionOf, reasonsText, tickData } from "../rules/evaluate.ts";
import type { Schedule } from "../schedule/schedule.ts";
import type { Cursor, Tally } from "./cursor.ts";
import { iso } from "./engine.ts";
import { lateMessage } from "./evaluate.ts";
import { queuedRun } from "./run-record.ts";

export function tickEvent(slot: number, zone: string): AutomationEvent {
  return { id: `slot:${iso(slot)}`, type: "SchedulerTick", data: tickData(slot, zone), time: iso(slot) };
}

/** What becomes of the latest slot: a run, or a tally of one. */
export function judgeSlot(automation: Automation, schedule: Schedule, slot: number, revision: number, now: number) {
  const event = tickEvent(slot, schedule.zone);
  const { fires, reasons } = judge(automation, occasionOf(event));
  const run = queuedRun({ id: digest(automation.id, slot), automation, event, reasons, revision }, now);
  const one = { first: slot, last: slot, count: 1 };
  if (!fires)
    return {
      tally: {
        ...one,
        status: "skipped",
        why: `${reasonsText(reasons.filter(({ holds }) => !holds))}.`,
      } satisfies Tally,
    };
  return now > run.deadline
    ? { tally: { ...one, status: "missed", why: lateMessage(run, now) } satisfies Tally }
    : { run };
}

/** Adds slots that did not run to a cursor's tallies, oldest first. Gives the tallies that changed, and the one left open. */
export function addTallies(cursor: Cursor, additions: Tally[]) {
  const changed = new Map<number, Tally>();
  let open = cursor.tally;
  for (const added of additions) {
    open = open?.status === added.status ? { ...added, first: open.first, count: open.count + added.count } : added;
    changed.set(open.first, open);
  }
  return { tallies: [...changed.values()], open };
}

export function tallyMessage({ status, count, first, last, why }: Tally) {
  const slots =
    count === 1 ? `The slot of ${iso(first)} was` : `${count} slots, from ${iso(first)} to ${iso(last)}, were`;
  return `${slots} ${status}${status === "skipped" ? ": " : ". "}${why}`;
}
