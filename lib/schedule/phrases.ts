import { runsOf } from "./calendar.ts";
import type { Frequency, Weekday } from "./rule.ts";

/** The dates of a rule, each part already reduced to what is worth saying. */
export interface Dates {
  frequency: Frequency;
  interval: number;
  months?: number[];
  weeks?: number[];
  yearDays?: number[];
  monthDays?: number[];
  weekdays?: Weekday[];
  /** "The last of these weekdays in the month", and the like. */
  nthOfWeekdays?: number[];
}

export interface Pace {
  unit: "minute" | "hour";
  every: number;
  minutes?: number[];
  hours?: number[];
  seconds?: number[];
}

export interface Phrases {
  once(when: string): string;
  atTimes(dates: Dates, times: string[]): string;
  /** `dates` is absent when any day will do. */
  atPace(pace: Pace, dates?: Dates): string;
  positions(positions: number[], frequency: Frequency): string;
  count(count: number): string;
  from(when: string): string;
  until(when: string): string;
  except(whens: string[], more: number): string;
  inZone(zone: string): string;
  comma: string;
  semicolon: string;
}

export const twoDigits = (value: number) => String(value).padStart(2, "0");

/** "12345" for Monday to Friday; nothing if any of the days is numbered. */
export const plainDays = (weekdays: Weekday[] = []) =>
  weekdays.some(({ nth }) => nth) ? "" : weekdays.map(({ day }) => day).join("");

/** Names each value, or each run of three or more by its ends. Counts from the end come last. */
export function spans(values: number[], name: (value: number) => string, through: string) {
  return [
    ...runsOf(values.filter((value) => value >= 0)),
    ...values.filter((value) => value < 0).map((v) => [v, v] as const),
  ].flatMap(([first, last]) =>
    last - first > 1 ? `${name(first)}${through}${name(last)}` : [...new Set([first, last])].map(name),
  );
}

export const hourSpans = (hours: number[]) =>
  runsOf(hours).map(([first, last]) => [`${twoDigits(first)}:00`, `${twoDigits(last)}:59`]);
