import { DAY, HOUR, MINUTE } from "../protocol/limits.ts";
import { dateOf, dayOf, firstOfMonth, modulo, runsOf, sortedSet, wallText, weekdayOf } from "./calendar.ts";
import { firstStep, recurrenceOf, stepOf, timesFromPhase, timesOfDay } from "./recurrence.ts";
import { type Rule, withinDay } from "./rule.ts";
import type { Schedule } from "./schedule.ts";
import { canonicalZone } from "./zone.ts";

/** Scheduler counts from 1 for Sunday, so names are safer than numbers wherever they are allowed. */
const DAY_NAMES = ["", "SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];
const awsWeekday = (day: number) => (weekdayOf(day) % 7) + 1;

/** These 28 years hold every arrangement of dates, weekdays and leap years. */
const CYCLE = { first: firstOfMonth(2001, 1), last: firstOfMonth(2029, 1) - 1 };

const gcd = (a: number, b: number): number => (b ? gcd(b, a % b) : a);

function field(values: number[], all: number, name: (value: number) => string = String) {
  const distinct = sortedSet(values);
  if (distinct.length === all) return "*";
  return runsOf(distinct)
    .map(([first, last]) => (first === last ? name(first) : `${name(first)}-${name(last)}`))
    .join(",");
}

/** Each time of day that the rule reaches on any day. */
function reachedTimes(rule: Rule, anchor: number) {
  if (!withinDay(rule)) return timesOfDay(rule);
  const step = gcd(stepOf(rule), DAY);
  const interval = (rule.interval * step) / stepOf(rule);
  return timesFromPhase({ ...rule, interval }, modulo(firstStep(rule, anchor), step));
}

/** The days of the cycle that the rule could fall on. Of its interval, only what pins a weekday or a month counts. */
function reachedDays(rule: Rule, anchor: number, last: number) {
  const { frequency, interval } = rule;
  const stepped = withinDay(rule);
  const loose = recurrenceOf({ ...rule, interval: 1, count: undefined }, 0);
  const monthStep = frequency === "MONTHLY" ? gcd(interval, 12) : 1;
  const dayStep = (frequency === "DAILY" || (stepped && stepOf(rule) % (7 * DAY) === 0)) && interval % 7 === 0 ? 7 : 1;
  const start = dayOf(anchor);
  const days: number[] = [];
  for (let day = loose.nextDay(CYCLE.first); day <= last; day = loose.nextDay(day + 1)) {
    if ((day - start) % dayStep !== 0) continue;
    if (monthStep === 1 || (dateOf(day).month - dateOf(start).month) % monthStep === 0) days.push(day);
  }
  return days;
}

const repeatsWeekly = (rule: Rule) =>
  !(rule.months || rule.monthDays || rule.yearDays || rule.weeks) &&
  rule.frequency !== "MONTHLY" &&
  rule.frequency !== "YEARLY";

/** Day of the month, month and weekday. Scheduler takes only one of the two day fields, so the tighter one is used. */
function dayFields(rules: Rule[], anchor: number) {
  const weekly = rules.every(repeatsWeekly);
  const days = rules.flatMap((rule) => reachedDays(rule, anchor, weekly ? CYCLE.first + 6 : CYCLE.last));
  const weekdays = sortedSet(days.map(awsWeekday));
  const byWeekday = field(weekdays, 7, (day) => DAY_NAMES[day] ?? "");
  if (weekly) return byWeekday === "*" ? "* * ?" : `? * ${byWeekday}`;

  const dates = days.map(dateOf);
  const months = field(
    dates.map(({ month }) => month),
    12,
  );
  const monthDays = sortedSet(dates.map(({ monthDay }) => monthDay));
  const nths = sortedSet(monthDays.map((monthDay) => Math.ceil(monthDay / 7)));
  const inLast = (span: number) => days.every((day) => dateOf(day + span).monthDay <= span);
  if (monthDays.length > 1) {
    if (inLast(1)) return `L ${months} ?`;
    if (weekdays.length === 1 && nths.length === 1) return `? ${months} ${weekdays[0]}#${nths[0]}`;
    if (weekdays.length === 1 && inLast(7)) return `? ${months} ${weekdays[0]}L`;
  }
  const tighterByDate = monthDays.length / 31 <= weekdays.length / 7;
  return tighterByDate ? `${field(monthDays, 31)} ${months} ?` : `? ${months} ${byWeekday}`;
}

/**
 * An EventBridge Scheduler expression that ticks in the minute of every slot, and as seldom otherwise as one expression
 * can. Scheduler has no tick for a slot that the spring gap moved, or for the second pass of the autumn hour.
 */
export function awsExpression({ plan, zone }: Schedule): { expression: string; timezone: string } {
  // In UTC, a time in the repeated hour is not ambiguous.
  if ("at" in plan) return { expression: `at(${wallText(plan.at)})`, timezone: "UTC" };
  const rules = plan.lines.map(({ rule }) => rule);
  const times = rules.flatMap((rule) => reachedTimes(rule, plan.anchor));
  const minutes = field(
    times.map((time) => Math.floor((time % HOUR) / MINUTE)),
    60,
  );
  const hours = field(
    times.map((time) => Math.floor(time / HOUR)),
    24,
  );
  return { expression: `cron(${minutes} ${hours} ${dayFields(rules, plan.anchor)} *)`, timezone: canonicalZone(zone) };
}
