import { DAY } from "../protocol/limits.ts";
import { modulo, runsOf, wallText } from "./calendar.ts";
import { chinese } from "./chinese.ts";
import { english } from "./english.ts";
import { type Moment, parseMoment, wallOf } from "./moment.ts";
import type { Dates, Pace, Phrases } from "./phrases.ts";
import type { Plan } from "./plan.ts";
import { firstStep, stepOf, timesFromPhase, timesOfDay } from "./recurrence.ts";
import { FREQUENCIES, type Frequency, type Rule, withinDay } from "./rule.ts";
import type { Schedule } from "./schedule.ts";
import { wallAt } from "./zone.ts";

/** More times of day than this read better as a pace. */
const MOST_TIMES = 8;
const MOST_EXCEPTIONS = 3;

const dateText = (wall: number) => wallText(wall).slice(0, 10);
const timeText = (wall: number) => wallText(wall).slice(11).replace(/:00$/, "");
const dateTimeText = (wall: number) => `${dateText(wall)} ${timeText(wall)}`;
const momentText = (moment: Moment, zone: string) => (moment.dateOnly ? dateText : dateTimeText)(wallOf(moment, zone));

/** With no interval, one set of dates can be written under several frequencies; people name the cycle that it has. */
function naturalFrequency({ weeks, yearDays, monthDays, months, weekdays }: Dates): Frequency | undefined {
  if (weeks || yearDays) return "YEARLY";
  if (monthDays) return months ? "YEARLY" : "MONTHLY";
  if (weekdays?.some(({ nth }) => nth)) return months ? "YEARLY" : undefined;
  return weekdays ? "WEEKLY" : "DAILY";
}

function datesOf(rule: Rule): Dates {
  const { frequency, interval, weeks, yearDays, monthDays, positions } = rule;
  const months = rule.months?.length === 12 && !rule.weekdays?.some(({ nth }) => nth) ? undefined : rule.months;
  const everyDay = rule.weekdays?.filter(({ nth }) => !nth).length === 7;
  const dates = {
    frequency,
    interval,
    months,
    weeks,
    yearDays,
    monthDays,
    weekdays: everyDay ? undefined : rule.weekdays,
  };
  if (withinDay(rule)) return { ...dates, frequency: naturalFrequency(dates) ?? "DAILY", interval: 1 };
  if (interval === 1 && !positions) return { ...dates, frequency: naturalFrequency(dates) ?? frequency };
  const plain = !weeks && !yearDays && !monthDays && rule.weekdays?.every(({ nth }) => !nth);
  const countsDays =
    plain && frequency !== "DAILY" && !(months && frequency !== "MONTHLY") && timesOfDay(rule).length === 1;
  return { ...dates, weekdays: rule.weekdays, nthOfWeekdays: countsDays ? positions : undefined };
}

/** The step of values such as 0, 15, 30 and 45, which go round `cycle` evenly from 0. */
function evenStep(values: number[] | undefined, cycle: number) {
  return values && values.length > 1 && values.every((value, i) => value * values.length === i * cycle)
    ? cycle / values.length
    : undefined;
}

function paceOf(rule: Rule): Pace {
  const { minutes } = rule;
  const hours = rule.hours?.length === 24 ? undefined : rule.hours;
  const seconds = rule.seconds?.join() === "0" ? undefined : rule.seconds;
  const interval = withinDay(rule) ? rule.interval : 1;
  if (rule.frequency === "MINUTELY" && (interval > 1 || !minutes))
    return { unit: "minute", every: interval, minutes, hours, seconds };
  if (interval > 1) return { unit: "hour", every: interval, minutes, hours, seconds };
  const [minuteStep, hourStep] = [evenStep(minutes, 60), evenStep(hours, 24)];
  if (minuteStep) return { unit: "minute", every: minuteStep, hours, seconds };
  return { unit: "hour", every: hourStep ?? 1, minutes, hours: hourStep ? undefined : hours, seconds };
}

/** The times of day, where they are the same each day and read better than a pace. */
function listedTimes(rule: Rule, anchor: number) {
  const stepped = withinDay(rule);
  if (stepped && DAY % stepOf(rule) !== 0) return undefined;
  const phase = modulo(firstStep(rule, anchor), stepOf(rule));
  const times = stepped ? timesFromPhase({ ...rule, positions: undefined }, phase) : timesOfDay(rule);
  const scattered = times.length === rule.hours?.length && runsOf(rule.hours).length > 2 && !evenStep(rule.hours, 24);
  return times.length <= MOST_TIMES || scattered ? times : undefined;
}

function ruleText(rule: Rule, { zone, anchor }: Plan, say: Phrases) {
  const dates = datesOf(rule);
  const times = listedTimes(rule, anchor);
  const anyDay = dates.frequency === "DAILY" && dates.interval === 1 && !dates.months;
  return [
    times ? say.atTimes(dates, times.map(timeText)) : say.atPace(paceOf(rule), anyDay ? undefined : dates),
    rule.positions && !dates.nthOfWeekdays && say.positions(rule.positions, rule.frequency),
    rule.count && say.count(rule.count),
    rule.until && say.until(momentText(rule.until, zone)),
  ]
    .filter(Boolean)
    .join(say.comma);
}

function boundsText({ timing }: Schedule, plan: Plan, say: Phrases) {
  const [from, until] = [timing.validFrom, timing.validUntil].map((text) => {
    const moment = parseMoment(text ?? "");
    return moment && momentText(moment, timing.timezone);
  });
  const start = from ?? (plan.anchoredBy === "DTSTART" ? dateText(plan.anchor) : undefined);
  const exceptions = [
    ...[...plan.exceptions.days].map((day) => dateText(day * DAY)),
    ...[...plan.exceptions.slots].map((slot) => dateTimeText(wallAt(slot, plan.zone))),
  ].sort();
  const more = Math.max(exceptions.length - MOST_EXCEPTIONS, 0);
  return [
    start && say.from(start),
    until && say.until(until),
    exceptions.length && say.except(exceptions.slice(0, MOST_EXCEPTIONS), more),
  ].filter(Boolean);
}

/** Such as "工作日 09:00" or "Every 2 weeks on Sunday at 09:00". It names the zone only where a DTSTART has its own. */
export function describeSchedule(schedule: Schedule, language: "en" | "zh"): string {
  const say = language === "zh" ? chinese : english;
  const { plan, zone, timing } = schedule;
  let text: string;
  if ("at" in plan) text = say.once(dateTimeText(wallAt(plan.at, zone)));
  else {
    const rules = plan.lines.map(({ rule }) => ruleText(rule, plan, say)).join(say.semicolon);
    text = [rules + (zone === timing.timezone ? "" : say.inZone(zone)), ...boundsText(schedule, plan, say)].join(
      say.comma,
    );
  }
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The shortest cycle of a schedule, however it was written: `0 9 * * 1` is weekly. */
export function frequencyOf({ plan }: Schedule): Frequency | "ONCE" {
  if ("at" in plan || (plan.lines.length === 1 && plan.lines[0]?.rule.count === 1)) return "ONCE";
  const found = plan.lines.map(({ rule }) => {
    if (listedTimes(rule, plan.anchor)) return datesOf(rule).frequency;
    return paceOf(rule).unit === "minute" ? "MINUTELY" : "HOURLY";
  });
  return FREQUENCIES.find((frequency) => found.includes(frequency)) ?? "ONCE";
}
