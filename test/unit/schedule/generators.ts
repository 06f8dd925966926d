import * as fc from "fast-check";
import { compileSchedule } from "../../../lib/schedule/schedule.ts";
import { CODES, DAY, MINUTE } from "./brute-force.ts";

export function compiled(timing) {
  const result = compileSchedule({ timezone: "UTC", anchor: Date.parse("2027-01-02T03:17:00Z"), ...timing });
  if ("problems" in result) throw new Error(JSON.stringify(result.problems));
  return result.schedule;
}

/** Clock changes of an hour, of half an hour, of two hours and of a day; at, before and after midnight; and none. */
const CHANGES = {
  "America/New_York": ["2027-03-14", "2027-11-07"],
  "America/St_Johns": ["2027-03-14", "2027-11-07", "2023-11-05"],
  "Australia/Lord_Howe": ["2027-04-03", "2027-10-02"],
  "Pacific/Chatham": ["2027-04-03", "2027-09-25"],
  "America/Havana": ["2027-03-14", "2027-11-07"],
  "America/Santiago": ["2024-04-07", "2024-09-08"],
  "America/Nuuk": ["2027-03-28", "2027-10-31"],
  "Antarctica/Troll": ["2027-03-28", "2027-10-31"],
  "Pacific/Apia": ["2011-12-30"],
  "Asia/Kathmandu": ["2028-02-29"],
  "Asia/Shanghai": ["2027-01-01"],
};

/** A zone, and a moment in the two days before its clocks change or just after. */
export const nearChange = fc
  .tuple(
    fc.constantFrom(
      ...Object.entries(CHANGES).flatMap(([zone, dates]) => dates.map((date) => [zone, Date.parse(date)])),
    ),
    fc.integer({ min: -2 * 1440, max: 1080 }),
  )
  .map(([[zone, change], minutes]) => ({ zone, at: change + minutes * MINUTE }));

export const anyDate = fc.integer({ min: 18_000, max: 24_000 }).map((day) => day * DAY + 557 * MINUTE);

const some = (values, maxLength = 3) => fc.uniqueArray(values, { minLength: 1, maxLength });
const maybe = (values, oneIn = 2) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: oneIn - 1 }, { arbitrary: values, weight: 1 });
const signed = (max) => fc.integer({ min: -max, max }).filter(Boolean);
const hours = some(fc.oneof(fc.constantFrom(0, 1, 2, 3, 23), fc.nat(23)));
const minutes = some(fc.oneof(fc.constantFrom(0, 15, 30, 45), fc.nat(59)));
const code = fc.constantFrom(...CODES);
const numbered = (nths) => fc.tuple(fc.constantFrom(...nths), code).map((parts) => parts.join(""));
const defined = (record) => Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined));

/** Rules that fire most days, to try the times of day. */
export const frequentRule = fc
  .record({
    FREQ: fc.constantFrom("MINUTELY", "HOURLY", "DAILY"),
    INTERVAL: maybe(fc.constantFrom(1, 2, 3, 5, 7, 20, 45, 90)),
    BYDAY: maybe(some(code, 6), 4),
    BYHOUR: maybe(hours),
    BYMINUTE: maybe(minutes),
    BYSECOND: maybe(some(fc.nat(59), 2), 6),
    BYSETPOS: maybe(some(signed(2)), 8),
    COUNT: maybe(fc.integer({ min: 1, max: 80 }), 5),
  })
  .map(defined);

/** Rules that pick their days, to try the calendar. */
export const calendarRule = fc
  .constantFrom("DAILY", "WEEKLY", "MONTHLY", "YEARLY")
  .chain((FREQ) =>
    fc.record({
      FREQ: fc.constant(FREQ),
      INTERVAL: maybe(fc.constantFrom(1, 2, 3, 7, 14)),
      WKST: maybe(code, 3),
      BYMONTH: maybe(some(fc.integer({ min: 1, max: 12 }), 5), 3),
      BYWEEKNO: maybe(some(fc.constantFrom(1, 2, 20, 52, 53, -1, -2)), FREQ === "YEARLY" ? 4 : 30),
      BYYEARDAY: maybe(some(signed(366)), FREQ === "YEARLY" ? 5 : 30),
      BYMONTHDAY: maybe(some(signed(31)), 4),
      BYDAY: maybe(
        some(FREQ === "MONTHLY" || FREQ === "YEARLY" ? fc.oneof(code, numbered([1, 2, 5, -1, -2])) : code, 5),
      ),
      BYHOUR: maybe(hours),
      BYMINUTE: maybe(minutes),
      BYSETPOS: maybe(some(signed(4)), 5),
      COUNT: maybe(fc.integer({ min: 1, max: 30 }), 5),
    }),
  )
  .map(defined);

export const ruleText = (parts) =>
  Object.entries(parts)
    .map(([name, value]) => `${name}=${value}`)
    .join(";");

export const compact = (wall) => new Date(wall).toISOString().slice(0, 19).replace(/[-:]/g, "");

export const cronFields = (daysOneIn) =>
  fc.record({
    minutes: fc.oneof({ arbitrary: minutes, weight: 9 }, { arbitrary: fc.constant(undefined), weight: 1 }),
    hours: maybe(hours),
    monthDays: maybe(some(fc.integer({ min: -1, max: 31 }).filter(Boolean)), daysOneIn),
    months: maybe(some(fc.integer({ min: 1, max: 12 }), 6), daysOneIn),
    weekdays: maybe(some(fc.oneof(code, code, numbered([1, 2, 5, -1]))), daysOneIn),
  });

export function cronText({ minutes, hours, monthDays, months, weekdays }) {
  const weekday = (item) => {
    const [day, nth] = [CODES.indexOf(item.slice(-2)), item.slice(0, -2)];
    return nth === "-1" ? `${day}L` : nth ? `${day}#${nth}` : day;
  };
  const fields = [minutes, hours, monthDays?.map((day) => (day < 0 ? "L" : day)), months, weekdays?.map(weekday)];
  return fields.map((values) => values?.join() ?? "*").join(" ");
}

/** A cron expression or an RRULE, with its zone and its anchor. */
export const anyTiming = fc
  .tuple(
    fc.oneof(
      cronFields(3).map((fields) => ({ cron: cronText(fields) })),
      fc.array(fc.oneof(frequentRule, calendarRule), { minLength: 1, maxLength: 2 }).map((rules) => ({
        rrule: rules.map((rule) => `RRULE:${ruleText(rule)}`).join("\n"),
      })),
    ),
    nearChange,
  )
  .map(([rule, { zone, at }]) => ({ ...rule, timezone: zone, anchor: at }));
