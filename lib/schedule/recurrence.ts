import { DAY, HOUR, MINUTE } from "../protocol/limits.ts";
import { dateOf, dayOf, firstOfMonth, firstOfWeek, modulo, range, sortedSet, weekdayOf, weekOf } from "./calendar.ts";
import { nthIsInMonth, type Rule, withinDay } from "./rule.ts";

/** A rule on the wall clock, one day at a time. Zones and UNTIL are left to the caller. */
export interface Recurrence {
  /** Milliseconds after midnight, in order. */
  timesOn(day: number): readonly number[];
  /** The first day from `day` on that has any, or Infinity. */
  nextDay(day: number): number;
}

const LAST_DAY = firstOfMonth(9999, 12);
/** The longest wait for any date to fall on any weekday: 29 February, around a century with no leap day. */
const LONGEST_WAIT = 40 * 366;

/** Whether `list` names the `index`th of `length`, counted from 1 at the start or from -1 at the end. */
const names = (list: readonly number[], index: number, length: number) =>
  list.includes(index) || list.includes(index - length - 1);

const atPositions = (positions: number[], length: number) =>
  sortedSet(positions.map((nth) => (nth > 0 ? nth - 1 : length + nth))).filter((i) => i >= 0 && i < length);

function allowsDay(rule: Rule, day: number) {
  const { months, monthDays, yearDays, weeks } = rule;
  const weekday = weekdayOf(day);
  const onWeekday = rule.weekdays?.filter((each) => each.day === weekday);
  if (onWeekday?.length === 0) return false;
  const nths = onWeekday?.every(({ nth }) => nth) ? onWeekday.map(({ nth = 0 }) => nth) : undefined;
  if (!months && !monthDays && !yearDays && !weeks && !nths) return true;

  const { year, month, monthDay } = dateOf(day);
  if (months && !months.includes(month)) return false;
  const inMonth = [monthDay, firstOfMonth(year, month + 1) - day + monthDay - 1] as const;
  if (monthDays && !names(monthDays, ...inMonth)) return false;
  const newYear = firstOfMonth(year, 1);
  const inYear = [day - newYear + 1, firstOfMonth(year + 1, 1) - newYear] as const;
  if (yearDays && !names(yearDays, ...inYear)) return false;
  if (weeks) {
    const found = weekOf(day, rule.weekStart);
    if (!names(weeks, found.week, found.weeks)) return false;
  }
  const [index, length] = nthIsInMonth(rule) ? inMonth : inYear;
  return !nths || nths.includes(Math.ceil(index / 7)) || nths.includes(-Math.ceil((length - index + 1) / 7));
}

/** Numbers the days, weeks, months or years that INTERVAL and BYSETPOS count in. */
function periodsOf({ frequency, weekStart }: Rule): { of(day: number): number; firstDay(period: number): number } {
  if (frequency === "YEARLY") return { of: (day) => dateOf(day).year, firstDay: (year) => firstOfMonth(year, 1) };
  if (frequency === "MONTHLY") {
    const of = (day: number) => (dateOf(day).year - 2000) * 12 + dateOf(day).month;
    return { of, firstDay: (month) => firstOfMonth(2000, month) };
  }
  if (frequency !== "WEEKLY") return { of: (day) => day, firstDay: (day) => day };
  const origin = firstOfWeek(0, weekStart);
  return { of: (day) => Math.floor((day - origin) / 7), firstDay: (week) => origin + week * 7 };
}

const spread = (starts: readonly number[], values: readonly number[], unit: number) => {
  const times: number[] = [];
  for (const start of starts) for (const value of values) times.push(start + value * unit);
  return times;
};

/** The times of a MINUTELY or HOURLY rule on a day whose first step is `phase` after midnight. */
export function timesFromPhase(rule: Rule, phase: number) {
  const hourly = rule.frequency === "HOURLY";
  const all = spread(spread([0], hourly ? (rule.minutes ?? []) : [0], MINUTE), rule.seconds ?? [0], 1000);
  const kept = rule.positions && atPositions(rule.positions, all.length);
  const starts: number[] = [];
  for (let at = phase; at < DAY; at += stepOf(rule)) {
    if (rule.hours && !rule.hours.includes(Math.floor(at / HOUR))) continue;
    if (hourly || !rule.minutes || rule.minutes.includes((at % HOUR) / MINUTE)) starts.push(at);
  }
  return spread(starts, kept ? all.filter((_, i) => kept.includes(i)) : all, 1);
}

const unitOf = (rule: Rule) => (rule.frequency === "HOURLY" ? HOUR : MINUTE);
export const stepOf = (rule: Rule) => unitOf(rule) * rule.interval;
export const firstStep = (rule: Rule, anchor: number) => anchor - modulo(anchor, unitOf(rule));

export const timesOfDay = (rule: Rule) =>
  spread(spread(spread([0], rule.hours ?? [], HOUR), rule.minutes ?? [], MINUTE), rule.seconds ?? [0], 1000);

function steppedTimes(rule: Rule, anchor: number) {
  const byPhase = new Map<number, number[]>();
  return (day: number) => {
    const phase = modulo(firstStep(rule, anchor) - day * DAY, stepOf(rule));
    if (phase >= DAY || !allowsDay(rule, day)) return [];
    const times = byPhase.get(phase) ?? timesFromPhase(rule, phase);
    byPhase.set(phase, times);
    return times;
  };
}

function periodTimes(rule: Rule, anchor: number) {
  const periods = periodsOf(rule);
  const origin = periods.of(dayOf(anchor));
  const times = timesOfDay(rule);
  let chosen = { period: Number.NaN, times: new Map<number, number[]>() };
  return (day: number) => {
    if (rule.interval > 1 && modulo(periods.of(day) - origin, rule.interval) !== 0) return [];
    if (!allowsDay(rule, day)) return [];
    if (!rule.positions) return times;
    const period = periods.of(day);
    if (chosen.period !== period) {
      const days = range(periods.firstDay(period), periods.firstDay(period + 1) - 1).filter((d) => allowsDay(rule, d));
      chosen = { period, times: new Map() };
      for (const index of atPositions(rule.positions, days.length * times.length)) {
        const on = days[Math.floor(index / times.length)] ?? day;
        chosen.times.set(on, [...(chosen.times.get(on) ?? []), times[index % times.length] ?? 0]);
      }
    }
    return chosen.times.get(day) ?? [];
  };
}

/** Jumps over the months and periods in which the rule has nothing, so that a rare rule is as quick as a daily one. */
function skipping(rule: Rule, anchor: number) {
  const periods = periodsOf(rule);
  const origin = periods.of(dayOf(anchor));
  return (day: number) => {
    if (rule.months) {
      const { year, month } = dateOf(day);
      const next = rule.months.find((each) => each >= month) ?? (rule.months[0] ?? 1) + 12;
      if (next !== month) return firstOfMonth(year, next);
    }
    if (rule.interval === 1) return day;
    if (withinDay(rule)) return day + dayOf(modulo(firstStep(rule, anchor) - day * DAY, stepOf(rule)));
    const ahead = modulo(origin - periods.of(day), rule.interval);
    return ahead ? periods.firstDay(periods.of(day) + ahead) : day;
  };
}

function endless(rule: Rule, anchor: number): Recurrence {
  const timesOn = withinDay(rule) ? steppedTimes(rule, anchor) : periodTimes(rule, anchor);
  const skip = skipping(rule, anchor);
  const patience = LONGEST_WAIT * (withinDay(rule) ? Math.ceil(stepOf(rule) / DAY) : rule.interval);
  let known = { from: Infinity, found: Infinity };
  return {
    timesOn,
    nextDay(from) {
      if (from >= known.from && from <= known.found) return known.found;
      const first = Math.max(from, dayOf(anchor));
      const last = Math.min(first + patience, LAST_DAY);
      let day = skip(first);
      // A jump past the range of Date gives NaN, which ends the search too.
      while (day <= last && !timesOn(day).length) day = skip(day + 1);
      known = { from, found: day <= last ? day : Infinity };
      return known.found;
    },
  };
}

/** Counts no further than it is asked about, so a huge COUNT costs nothing. */
function counted(all: Recurrence, anchor: number, count: number): Recurrence {
  let [reached, left, lastWall] = [all.nextDay(dayOf(anchor)), count, Infinity];
  const fromAnchor = (day: number) =>
    day > dayOf(anchor) ? all.timesOn(day) : all.timesOn(day).filter((time) => day * DAY + time >= anchor);
  const timesOn = (day: number) => {
    for (; left > 0 && reached <= day; reached = all.nextDay(reached + 1)) {
      const times = fromAnchor(reached);
      if (times.length >= left) lastWall = reached * DAY + (times[left - 1] ?? 0);
      left -= times.length;
    }
    return day < dayOf(lastWall) ? fromAnchor(day) : fromAnchor(day).filter((time) => day * DAY + time <= lastWall);
  };
  return {
    timesOn,
    nextDay(from) {
      for (let day = all.nextDay(from); day * DAY <= lastWall && day < Infinity; day = all.nextDay(day + 1)) {
        if (timesOn(day).length) return day;
      }
      return Infinity;
    },
  };
}

/** `rule` has been `anchored`, and `anchor` is a wall time. */
export function recurrenceOf(rule: Rule, anchor: number): Recurrence {
  const all = endless(rule, anchor);
  return rule.count ? counted(all, anchor, rule.count) : all;
}
