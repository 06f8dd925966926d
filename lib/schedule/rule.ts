import { DAY, HOUR, MINUTE } from "../protocol/limits.ts";
import { dateOf, dayOf, modulo, weekdayOf } from "./calendar.ts";
import type { Moment } from "./moment.ts";

export const FREQUENCIES = ["MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"] as const;
export type Frequency = (typeof FREQUENCIES)[number];

/** Monday is 1. `nth` counts within the month or year, from its end if negative. */
export interface Weekday {
  day: number;
  nth?: number;
}

/** One RRULE line. A cron expression is a union of up to three of these. Lists are sorted. */
export interface Rule {
  frequency: Frequency;
  interval: number;
  weekStart: number;
  months?: number[];
  weeks?: number[];
  yearDays?: number[];
  monthDays?: number[];
  weekdays?: Weekday[];
  hours?: number[];
  minutes?: number[];
  seconds?: number[];
  positions?: number[];
  count?: number;
  until?: Moment;
}

/** What is wrong with the text of a schedule. It never leaves this folder: `compileSchedule` returns it as a problem. */
export class Malformed extends Error {
  readonly fix: string | undefined;

  constructor(message: string, fix?: string) {
    super(message);
    this.fix = fix;
  }
}

export const quoted = (text: string) => JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text);

export const withinDay = ({ frequency }: Rule) => frequency === "MINUTELY" || frequency === "HOURLY";

export const nthIsInMonth = (rule: Rule) => rule.frequency === "MONTHLY" || rule.months !== undefined;

/** "Every minute that is one of these, in every hour": such a rule follows the clock through both of its changes. */
export const keepsPace = (rule: Rule) =>
  rule.frequency === "MINUTELY" && rule.interval === 1 && !!rule.minutes && !rule.hours && !rule.count;

/** Fills in what the rule leaves to its anchor, a wall time. `exact` says that the anchor is a DTSTART. */
export function anchored(rule: Rule, anchor: number, exact: boolean): Rule {
  const filled = { ...rule };
  if (!rule.weeks && !rule.yearDays && !rule.monthDays && !rule.weekdays) {
    const { month, monthDay } = dateOf(dayOf(anchor));
    if (rule.frequency === "YEARLY") filled.months ??= [month];
    if (rule.frequency === "YEARLY" || rule.frequency === "MONTHLY") filled.monthDays = [monthDay];
    if (rule.frequency === "WEEKLY") filled.weekdays = [{ day: weekdayOf(dayOf(anchor)) }];
  }
  const part = (unit: number, of: number) => [Math.floor(modulo(anchor, of) / unit)];
  if (!withinDay(rule)) filled.hours ??= part(HOUR, DAY);
  if (rule.frequency !== "MINUTELY") filled.minutes ??= rule.hours && !exact ? [0] : part(MINUTE, HOUR);
  filled.seconds ??= (rule.hours || rule.minutes) && !exact ? [0] : part(1000, MINUTE);
  return filled;
}
