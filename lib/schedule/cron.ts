import { sortedSet } from "./calendar.ts";
import { Malformed, quoted, type Rule, type Weekday } from "./rule.ts";

interface Field {
  name: string;
  min: number;
  max: number;
  names?: string[];
}

const MINUTES: Field = { name: "minute", min: 0, max: 59 };
const HOURS: Field = { name: "hour", min: 0, max: 23 };
const MONTH_DAYS: Field = { name: "day of the month", min: 1, max: 31 };
const MONTHS: Field = {
  name: "month",
  min: 1,
  max: 12,
  names: "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER".split(" "),
};
const WEEKDAYS: Field = {
  name: "weekday",
  min: 0,
  max: 7,
  names: "SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY".split(" "),
};

const SHORTHANDS: Record<string, string> = {
  "@HOURLY": "0 * * * *",
  "@DAILY": "0 0 * * *",
  "@MIDNIGHT": "0 0 * * *",
  "@WEEKLY": "0 0 * * 0",
  "@MONTHLY": "0 0 1 * *",
  "@YEARLY": "0 0 1 1 *",
  "@ANNUALLY": "0 0 1 1 *",
};

const FIVE_FIELDS = 'write minute, hour, day of the month, month and weekday, such as "0 9 * * 1-5"';

function readValue(text: string, { name, min, max, names }: Field) {
  const named = text.length >= 3 ? (names?.findIndex((full) => full.startsWith(text)) ?? -1) : -1;
  if (named >= 0) return named + min;
  if (/^\d+$/.test(text) && +text >= min && +text <= max) return +text;
  const byName = names ? `, or a name such as ${names[1]?.slice(0, 3)}` : "";
  throw new Malformed(`cron's ${name} field cannot hold ${quoted(text)}`, `use ${min} to ${max}${byName}`);
}

function readItem(item: string, field: Field) {
  const [, from, to, step] = /^([^-/]+)(?:-([^-/]+))?(?:\/(\d+))?$/.exec(item) ?? [];
  if (from === undefined || Number(step) === 0) {
    throw new Malformed(
      `cron's ${field.name} field cannot hold ${quoted(item)}`,
      "use a value, a list (1,15), a range (1-5) or a step (*/2)",
    );
  }
  const all = (from === "*" || from === "?") && to === undefined;
  const first = all ? field.min : readValue(from, field);
  let last = to === undefined ? (all || step ? field.max : first) : readValue(to, field);
  if (field === WEEKDAYS && last === 0 && first > 0) last = 7;
  if (last < first) {
    const split = `${first}-${field.max},${field.min}-${last}`;
    throw new Malformed(`cron's ${field.name} range ${quoted(item)} runs backwards`, `write it as "${split}"`);
  }
  const values: number[] = [];
  for (let value = first; value <= last; value += Number(step ?? 1)) values.push(value);
  return values;
}

const itemsOf = (text: string) => [...new Set(text.split(","))];
const readField = (text: string, field: Field) => sortedSet(itemsOf(text).flatMap((item) => readItem(item, field)));

function readMonthDays(text: string) {
  if (text.includes("W")) {
    throw new Malformed(
      "cron's W (the nearest weekday) is not supported",
      'use an rrule, such as "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;BYHOUR=9" for the last weekday',
    );
  }
  return sortedSet(itemsOf(text).flatMap((item) => (item === "L" ? [-1] : readItem(item, MONTH_DAYS))));
}

function readWeekdays(text: string) {
  const every: number[] = [];
  const counted = new Map<string, Weekday>();
  for (const item of itemsOf(text)) {
    const [, name, nth] = /^(\w+)(?:#([1-5])|#L|L)$/.exec(item) ?? [];
    if (name === undefined) every.push(...readItem(item, WEEKDAYS).map((day) => day || 7));
    else {
      const weekday = { day: readValue(name, WEEKDAYS) || 7, nth: Number(nth ?? -1) };
      counted.set(`${weekday.nth} ${weekday.day}`, weekday);
    }
  }
  return { every: sortedSet(every).map((day) => ({ day })), counted: [...counted.values()] };
}

/** The rules whose union is the expression. They leave nothing to an anchor. */
export function parseCron(written: string): Rule[] {
  const text = written.normalize("NFKC").trim().toUpperCase();
  if (text.startsWith("@") && !SHORTHANDS[text]) {
    const known = Object.keys(SHORTHANDS).join(", ").toLowerCase();
    throw new Malformed(`${quoted(written)} is not a cron shorthand`, `use one of ${known}`);
  }
  if (text.includes("FREQ=")) throw new Malformed("this is an RRULE, not a cron expression", 'put it under "rrule"');
  const fields = (SHORTHANDS[text] ?? text).split(/\s+/);
  if (fields.length !== 5) {
    const extra = fields.length > 5 ? "; there is none for seconds or years" : "";
    throw new Malformed(`cron takes five fields, and ${quoted(written)} has ${fields.length}${extra}`, FIVE_FIELDS);
  }
  const [minute = "", hour = "", monthDay = "", month = "", weekday = ""] = fields;
  const minutes = readField(minute, MINUTES);
  const hours = readField(hour, HOURS);
  const monthDays = readMonthDays(monthDay);
  const months = readField(month, MONTHS);
  const { every, counted } = readWeekdays(weekday);

  const rule = (frequency: Rule["frequency"], days: Partial<Rule> = {}): Rule => ({
    interval: 1,
    weekStart: 1,
    minutes,
    months: months.length < 12 ? months : undefined,
    // Only a monthly rule can count weekdays, so one that does has its hours spelled out.
    ...(hours.length === 24 && days.weekdays !== counted ? { frequency: "MINUTELY" } : { frequency, hours }),
    ...days,
  });
  const restricted = (field: string) => !/^(\*|\?|\*\/1)$/.test(field);
  const rules: Rule[] = [];
  if (restricted(monthDay)) rules.push(rule("MONTHLY", { monthDays }));
  if (restricted(weekday) && every.length) rules.push(rule("WEEKLY", { weekdays: every }));
  if (counted.length) rules.push(rule("MONTHLY", { weekdays: counted }));
  return rules.length ? rules : [rule("DAILY")];
}
