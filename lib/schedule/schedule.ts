import { dayOf } from "./calendar.ts";
import { parseMoment, startOf } from "./moment.ts";
import { type Plan, planCron, planRrule, savedMinute } from "./plan.ts";
import { Malformed } from "./rule.ts";
import { slotsBetween } from "./slots.ts";
import { checkValidity, notADate, type TimingProblem } from "./validity.ts";
import { wallAt } from "./zone.ts";

export { checkValidity, type TimingProblem };

export interface Timing {
  cron?: string;
  rrule?: string;
  scheduledAt?: string;
  validFrom?: string;
  validUntil?: string;
  timezone: string;
  /** When the rule was saved: the anchor of last resort, floored to the minute. */
  anchor: number;
}

export interface Schedule {
  timing: Timing;
  /** The zone that the times of day are in: a DTSTART's own zone wins. */
  zone: string;
  /** How it recurs, or the one time at which it fires. */
  plan: Plan | { at: number };
  /** The first slot strictly after `after`, within validFrom and validUntil. */
  next(after: number): number | undefined;
  /** The slots in (after, upTo]. */
  between(after: number, upTo: number): { count: number; first?: number; last?: number; beforeLast?: number };
}

function* slotsOf(plan: Schedule["plan"], after: number, upTo: number) {
  if ("at" in plan) {
    if (plan.at > after && plan.at <= upTo) yield [plan.at];
    return;
  }
  const { slots, days } = plan.exceptions;
  const kept = (slot: number) => !slots.has(slot) && !(days.size && days.has(dayOf(wallAt(slot, plan.zone))));
  for (const batch of slotsBetween(plan.lines, plan.zone, Math.max(after, plan.start - 1), upTo)) {
    yield slots.size || days.size ? batch.filter(kept) : batch;
  }
}

function firstSlot(plan: Schedule["plan"], after: number, upTo: number) {
  for (const [slot] of slotsOf(plan, after, upTo)) if (slot !== undefined) return slot;
  return undefined;
}

function readPlan(timing: Timing): Schedule["plan"] | TimingProblem {
  const { cron, rrule, scheduledAt = "", timezone } = timing;
  try {
    if (cron !== undefined) return planCron(cron, timezone);
    if (rrule !== undefined) return planRrule(rrule, timing);
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    return { field: cron === undefined ? "rrule" : "cron", message: error.message, fix: error.fix };
  }
  const moment = parseMoment(scheduledAt);
  return moment ? { at: startOf(moment, timezone) } : notADate("scheduledAt", scheduledAt);
}

/** Judges only by what is written, not by when it was saved: a schedule that has merely run out is no error. */
function findEmptiness(plan: Schedule["plan"], from: number, until: number): TimingProblem | undefined {
  if ("at" in plan) {
    if (plan.at >= from && plan.at <= until) return undefined;
    const side = plan.at < from ? "before validFrom" : "after validUntil";
    return { field: "scheduledAt", message: `scheduledAt is ${side}, so it can never occur`, fix: "move one of them" };
  }
  const hasStart = from > -Infinity || plan.anchoredBy === "DTSTART";
  const hasEnd = until < Infinity || plan.lines.every(({ rule }) => rule.until || rule.count);
  if (!hasStart || !hasEnd || firstSlot(plan, from - 1, until) !== undefined) return undefined;
  const start = from > plan.start || plan.anchoredBy === "validFrom" ? "validFrom" : "DTSTART";
  const byValidity = until < Infinity;
  const end = byValidity ? "validUntil" : "the end that its UNTIL or COUNT sets";
  const message = `this schedule can never occur: it has no slot between ${start} and ${end}`;
  return { field: byValidity ? "validUntil" : "rrule", message, fix: "start it earlier or end it later" };
}

/** `timing` has exactly one of cron, rrule and scheduledAt. */
export function compileSchedule(timing: Timing): { schedule: Schedule } | { problems: TimingProblem[] } {
  const validity = checkValidity(timing);
  if ("problems" in validity) {
    // Any zone will do to find the rule's own faults, which are reported at the same time.
    const alone = readPlan({ ...timing, timezone: "UTC" });
    return { problems: "field" in alone ? [alone, ...validity.problems] : validity.problems };
  }
  const plan = readPlan(timing);
  if ("field" in plan) return { problems: [plan] };
  const { from = -Infinity, until = Infinity } = validity;
  const emptiness = findEmptiness(plan, from, until);
  if (emptiness) return { problems: [emptiness] };

  const floor = ("at" in plan ? savedMinute(timing) : from) - 1;
  const between: Schedule["between"] = (after, upTo) => {
    const found: ReturnType<Schedule["between"]> = { count: 0 };
    for (const batch of slotsOf(plan, Math.max(after, floor), Math.min(upTo, until))) {
      if (!batch.length) continue;
      found.count += batch.length;
      found.first ??= batch[0];
      if (found.count > 1) found.beforeLast = batch.at(-2) ?? found.last;
      found.last = batch.at(-1);
    }
    return found;
  };
  const next = (after: number) => firstSlot(plan, Math.max(after, floor), until);
  return { schedule: { timing, zone: "at" in plan ? timing.timezone : plan.zone, plan, next, between } };
}

export function upcoming(schedule: Schedule, after: number, count: number): number[] {
  const slots: number[] = [];
  while (slots.length < count) {
    const slot = schedule.next(slots.at(-1) ?? after);
    if (slot === undefined) break;
    slots.push(slot);
  }
  return slots;
}
