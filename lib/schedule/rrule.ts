import { sortedSet } from "./calendar.ts";
import { type Moment, parseMoment } from "./moment.ts";
import { FREQUENCIES, Malformed, quoted, type Rule, type Weekday } from "./rule.ts";
import { checkZone } from "./zone.ts";

export interface ZonedMoment extends Moment {
  zone?: string;
}

export interface RuleSet {
  rules: Rule[];
  start?: ZonedMoment;
  exceptions: ZonedMoment[];
  /** The DTSTART and EXDATE lines, for whoever writes the rules out again. */
  dateLines: string[];
}

export const DAY_CODES = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];

/** In the order in which they are written out. A list with a negative minimum has no 0. */
export const LISTS = {
  BYMONTH: { key: "months", min: 1, max: 12 },
  BYWEEKNO: { key: "weeks", min: -53, max: 53 },
  BYYEARDAY: { key: "yearDays", min: -366, max: 366 },
  BYMONTHDAY: { key: "monthDays", min: -31, max: 31 },
  BYHOUR: { key: "hours", min: 0, max: 23 },
  BYMINUTE: { key: "minutes", min: 0, max: 59 },
  BYSECOND: { key: "seconds", min: 0, max: 59 },
  BYSETPOS: { key: "positions", min: -366, max: 366 },
} as const;

const MAX_LINES = 50;
const MAX_EXCEPTIONS = 1000;
const MAX_SECONDS = 6;
const EXAMPLE = 'such as "FREQ=DAILY;BYHOUR=21;BYMINUTE=0"';
const PARTS = ["FREQ", "INTERVAL", "COUNT", "UNTIL", "WKST", "BYDAY", ...Object.keys(LISTS)].join(", ");

const itemsOf = (value: string) => [...new Set(value.replace(/,$/, "").split(","))];

function readNumber(part: string, text: string, min: number, max: number) {
  const value = /^[+-]?\d+$/.test(text) ? Number(text) : Number.NaN;
  if (value >= min && value <= max && (value !== 0 || min === 0)) return value || 0;
  const fix = min < 0 ? `use 1 to ${max}, or -1 to ${min} to count from the end` : `use ${min} to ${max}`;
  throw new Malformed(`${part} cannot be ${quoted(text)}`, fix);
}

function readDay(part: string, code: string) {
  if (DAY_CODES.includes(code)) return DAY_CODES.indexOf(code) + 1;
  const near = DAY_CODES.find((known) => code.startsWith(known));
  throw new Malformed(`${part} cannot be ${quoted(code)}`, `use ${near ?? DAY_CODES.join(", ")}`);
}

function readWeekdays(value: string): Weekday[] {
  const weekdays = itemsOf(value).map((item) => {
    const [, nth, code = item] = /^([+-]?\d+)([A-Z]+)$/.exec(item) ?? [];
    const day = readDay("BYDAY", code);
    return nth ? { day, nth: readNumber("the number in BYDAY", nth, -53, 53) } : { day };
  });
  const distinct = new Map(weekdays.map((weekday) => [(weekday.nth ?? 0) * 8 + weekday.day, weekday]));
  return [...distinct].sort(([a], [b]) => a - b).map(([, weekday]) => weekday);
}

function readMoment(part: string, text: string, zone?: string): ZonedMoment {
  const moment = parseMoment(text);
  if (!moment)
    throw new Malformed(`${part} cannot be ${quoted(text)}`, "write 20270320, 20270320T143000 or 20270320T063000Z");
  const wrongZone = zone === undefined ? undefined : checkZone(zone);
  if (wrongZone) throw new Malformed(`the TZID of ${part}: ${wrongZone}`);
  return { ...moment, wall: Math.floor(moment.wall / 1000) * 1000, zone };
}

function readParts(body: string) {
  const parts = new Map<string, string>();
  for (const part of body.replace(/\s/g, "").split(";").filter(Boolean)) {
    const [, written, value = ""] = /^([^=]+)=(.*)$/.exec(part) ?? [];
    if (written === undefined)
      throw new Malformed(`${quoted(part)} is not a part of an RRULE`, `write NAME=VALUE, ${EXAMPLE}`);
    const name = written.toUpperCase();
    if (parts.has(name))
      throw new Malformed(`${quoted(name)} is given twice`, "give it once, with commas between values");
    parts.set(name, name === "TZID" ? value : value.toUpperCase());
  }
  return parts;
}

function readRule(parts: Map<string, string>): Rule {
  const written = parts.get("FREQ");
  if (written === undefined) throw new Malformed("the rule has no FREQ", `start with one, ${EXAMPLE}`);
  const frequency = FREQUENCIES.find((known) => known === written);
  if (!frequency) throw new Malformed(`FREQ cannot be ${quoted(written)}`, `use one of ${FREQUENCIES.join(", ")}`);
  const rule: Rule = { frequency, interval: 1, weekStart: 1 };
  for (const [name, value] of parts) {
    if (name === "INTERVAL") rule.interval = readNumber(name, value, 1, 1_000_000);
    else if (name === "COUNT") rule.count = readNumber(name, value, 1, 1_000_000_000);
    else if (name === "UNTIL") rule.until = readMoment(name, value);
    else if (name === "WKST") rule.weekStart = readDay(name, value);
    else if (name === "BYDAY") rule.weekdays = readWeekdays(value);
    else if (Object.hasOwn(LISTS, name)) {
      const { key, min, max } = LISTS[name as keyof typeof LISTS];
      rule[key] = sortedSet(itemsOf(value).map((item) => readNumber(name, item, min, max)));
    } else if (name !== "FREQ") throw new Malformed(`the RRULE part ${quoted(name)} is not supported`, `use ${PARTS}`);
  }
  if (rule.weekdays?.some(({ nth }) => nth) && frequency !== "MONTHLY" && frequency !== "YEARLY") {
    throw new Malformed(`a numbered BYDAY cannot go with FREQ=${frequency}`, "use FREQ=MONTHLY, or drop the number");
  }
  if (rule.seconds && rule.seconds.length > MAX_SECONDS) {
    throw new Malformed(`BYSECOND can name ${MAX_SECONDS} seconds at most`);
  }
  return rule;
}

/** A DTSTART or EXDATE line, less its name: parameters, a colon and values. */
function readDates(name: string, rest: string) {
  const [, parameters = "", values = ""] = /^([^:]*):(.*)$/.exec(rest) ?? [];
  const zone = /;\s*TZID\s*=([^;]*)/i.exec(parameters)?.[1]?.replaceAll('"', "").trim();
  return itemsOf(values.replace(/;$/, "")).map((value) => readMoment(name, value, zone));
}

function linesOf(text: string) {
  return text
    .normalize("NFKC")
    .replace(/\\{1,2}[rn]/g, "\n")
    .split(/[\r\n]+|[\s;](?=(?:RRULE|EXRULE)\s?:|(?:DTSTART|DTEND|EXDATE|RDATE)[:;])/i)
    .flatMap((line) => (/^\s*DTSTART[:;]/i.test(line) ? line.split(/[\s;](?=FREQ=)/i) : line))
    .map((line) => line.trim())
    .filter(Boolean);
}

export function parseRrule(text: string): RuleSet {
  if (/^\s*(@\w+|[\d*]\S*(\s+\S+){4})\s*$/.test(text.slice(0, 200))) {
    throw new Malformed("this is a cron expression, not an RRULE", `put it under "cron", or write a rule ${EXAMPLE}`);
  }
  const rules: Rule[] = [];
  const starts: ZonedMoment[][] = [];
  const exceptions: ZonedMoment[][] = [];
  const dateLines: string[] = [];
  for (const line of linesOf(text)) {
    const [, written = "RRULE", rest = `:${line}`] = /^([A-Z-]+)\s*([:;].*)$/is.exec(line) ?? [];
    const name = written.toUpperCase();
    // A calendar's rule comes with the length of its events, which has no bearing on when they start.
    if (name === "DTEND" || name === "DURATION") continue;
    if (name !== "RRULE") dateLines.push(line);
    if (name === "DTSTART") starts.push(readDates(name, rest));
    else if (name === "EXDATE") exceptions.push(readDates(name, rest));
    else if (name === "RRULE") {
      const parts = readParts(rest.slice(1));
      // rrule.js writes the start as a part of the rule.
      const start = parts.get("DTSTART");
      const zone = parts.get("TZID");
      if (start !== undefined) {
        starts.push([readMoment("DTSTART", start, zone)]);
        dateLines.push(`DTSTART${zone ? `;TZID=${zone}` : ""}:${start}`);
      } else if (zone !== undefined) throw new Malformed("TZID needs a DTSTART", 'give the zone as "timezone" instead');
      parts.delete("DTSTART");
      parts.delete("TZID");
      if (rules.push(readRule(parts)) > MAX_LINES)
        throw new Malformed(`a rule can have ${MAX_LINES} RRULE lines at most`);
    } else throw new Malformed(`the line ${quoted(name)} is not supported`, "use only DTSTART, RRULE and EXDATE lines");
  }
  if (!rules.length) throw new Malformed("there is no RRULE line", `add one, ${EXAMPLE}`);
  if (exceptions.flat().length > MAX_EXCEPTIONS) throw new Malformed(`EXDATE can name ${MAX_EXCEPTIONS} dates at most`);
  const [start, second] = starts.flat();
  if (second) throw new Malformed("DTSTART is given twice", "keep one: it anchors every RRULE line");
  return { rules, start, exceptions: exceptions.flat(), dateLines };
}
