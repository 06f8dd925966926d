import { DAY } from "../protocol/limits.ts";

// A "wall" time is what a clock shows, held as the epoch milliseconds of the same reading in UTC.
// A "day" counts such dates from 1970-01-01. Neither knows of zones.

export const modulo = (value: number, by: number) => ((value % by) + by) % by;
export const range = (first: number, last: number) => Array.from({ length: last - first + 1 }, (_, i) => first + i);
export const sortedSet = (values: Iterable<number>) => [...new Set(values)].sort((a, b) => a - b);

export const dayOf = (wall: number) => Math.floor(wall / DAY);

/** Monday is 1. */
export const weekdayOf = (day: number) => modulo(day + 3, 7) + 1;

/** January is 1; a month past 12 is in a later year. */
export const firstOfMonth = (year: number, month: number) => Date.UTC(year, month - 1) / DAY;

export const firstOfWeek = (day: number, weekStart: number) => day - modulo(weekdayOf(day) - weekStart, 7);

export function dateOf(day: number) {
  const date = new Date(day * DAY);
  return { year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, monthDay: date.getUTCDate() };
}

/** Week 1 is the first with four days in its year, so the days around New Year can be in the other year's weeks. */
export function weekOf(day: number, weekStart: number) {
  const first = firstOfWeek(day, weekStart);
  const { year } = dateOf(first + 3);
  const weekOne = (of: number) => firstOfWeek(firstOfMonth(of, 1) + 3, weekStart);
  return { week: (first - weekOne(year)) / 7 + 1, weeks: (weekOne(year + 1) - weekOne(year)) / 7 };
}

/** "YYYY-MM-DDTHH:MM:SS" */
export const wallText = (wall: number) => new Date(wall).toISOString().slice(0, 19);

/** Neighbours joined: 1, 2, 3, 7 gives [1, 3] and [7, 7]. */
export function runsOf(sorted: readonly number[]) {
  const runs: [first: number, last: number][] = [];
  for (const value of sorted) {
    const run = runs.at(-1);
    if (run && run[1] === value - 1) run[1] = value;
    else runs.push([value, value]);
  }
  return runs;
}
