import { type Dates, hourSpans, type Pace, type Phrases, plainDays, spans, twoDigits } from "./phrases.ts";
import type { Weekday } from "./rule.ts";

const DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");
const MONTHS = "January February March April May June July August September October November December".split(" ");
const UNITS = { MINUTELY: "minute", HOURLY: "hour", DAILY: "day", WEEKLY: "week", MONTHLY: "month", YEARLY: "year" };

const dayName = (day: number) => DAYS[day - 1] ?? "";
const monthName = (month: number) => MONTHS[month - 1] ?? "";
const list = (items: string[]) =>
  items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : `${items[0]}`;
const sentence = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(" ");
const every = (count: number, unit: string) => (count === 1 ? `every ${unit}` : `every ${count} ${unit}s`);

function ordinal(nth: number): string {
  if (nth < 0) return nth === -1 ? "last" : `${ordinal(-nth)}-to-last`;
  return nth + (Math.floor(nth / 10) % 10 === 1 ? "th" : (["th", "st", "nd", "rd"][nth % 10] ?? "th"));
}

const ordinals = (values: number[]) => `the ${list(spans(values, ordinal, " to "))}`;

function weekdayList(weekdays: Weekday[]) {
  const plain = weekdays.filter(({ nth }) => !nth).map(({ day }) => day);
  const counted = weekdays.flatMap(({ day, nth }) => (nth ? `the ${ordinal(nth)} ${dayName(day)}` : []));
  return plainDays(weekdays) === "12345" ? "weekdays" : list([...spans(plain, dayName, " to "), ...counted]);
}

function onDays({ weeks, yearDays, monthDays, weekdays, nthOfWeekdays }: Dates) {
  const named = weekdays && weekdayList(weekdays);
  const dates = [
    monthDays && ordinals(monthDays) + (monthDays.some((day) => day < 0) ? " day" : ""),
    yearDays && `${ordinals(yearDays)} day of the year`,
  ].filter(Boolean);
  const kind = named === "weekdays" ? "weekday" : weekdays?.length === 1 ? named : `of ${named}`;
  return sentence(
    dates.length > 0 && `on ${dates.join(" if it is ")}${named ? `, only on ${named},` : ""}`,
    dates.length === 0 && named && `on ${nthOfWeekdays ? `${ordinals(nthOfWeekdays)} ${kind}` : named}`,
    weeks && `in ${ordinals(weeks)} week`,
  );
}

function datesText(dates: Dates) {
  const { frequency, interval, months, weekdays } = dates;
  const inMonths = months && list(spans(months, monthName, " to "));
  const days = onDays(dates);
  if (frequency === "WEEKLY" && interval === 1 && weekdays && !dates.nthOfWeekdays) {
    const named = weekdayList(weekdays);
    if (days === `on ${named}`)
      return sentence(`every ${named.replace("weekdays", "weekday")}`, months && `in ${inMonths}`);
  }
  const joint = /(\d(st|nd|rd|th)|day)$/.test(days) && (dates.monthDays || !plainDays(weekdays)) ? "of" : "in";
  return sentence(every(interval, UNITS[frequency]), days, months && `${joint} ${inMonths}`);
}

function paceText({ unit, every: count, minutes, hours, seconds }: Pace) {
  const marks = (values: number[]) => list(spans(values, (value) => `:${twoDigits(value)}`, " to "));
  return sentence(
    every(count, unit),
    minutes && (minutes.join() === "0" ? "on the hour" : `at ${marks(minutes)}`),
    seconds && `at second ${list(seconds.map(String))}`,
    hours && list(hourSpans(hours).map(([first, last]) => `from ${first} to ${last}`)),
  );
}

export const english: Phrases = {
  once: (when) => `once on ${when.replace(" ", " at ")}`,
  atTimes: (dates, times) => `${datesText(dates)} at ${list(times)}`,
  atPace: (pace, dates) => (dates ? `${paceText(pace)}, ${datesText(dates).replace(/,$/, "")}` : paceText(pace)),
  positions: (positions, frequency) => `only ${ordinals(positions)} of these in each ${UNITS[frequency]}`,
  count: (count) => (count === 1 ? "only once" : `${count} times in all`),
  from: (when) => `from ${when}`,
  until: (when) => `until ${when}`,
  except: (whens, more) => `except ${list(more ? [...whens, `${more} more`] : whens)}`,
  inZone: (zone) => ` (${zone} time)`,
  comma: ", ",
  semicolon: "; and ",
};
