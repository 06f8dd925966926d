import { MINUTE } from "../protocol/limits.ts";
import { dayOf, modulo } from "./calendar.ts";
import { parseCron } from "./cron.ts";
import { endOf, parseMoment, startOf, wallOf } from "./moment.ts";
import { recurrenceOf } from "./recurrence.ts";
import { parseRrule, type RuleSet, type ZonedMoment } from "./rrule.ts";
import { anchored, keepsPace, Malformed, type Rule } from "./rule.ts";
import type { Timing } from "./schedule.ts";
import type { Series } from "./slots.ts";
import { wallAt } from "./zone.ts";

export interface Line extends Series {
  written: Rule;
  /** With all that it takes from its anchor. */
  rule: Rule;
}

/** A cron expression or an RRULE, understood. */
export interface Plan {
  zone: string;
  lines: Line[];
  /** A wall time. */
  anchor: number;
  anchoredBy: "nothing" | "DTSTART" | "validFrom" | "saving";
  /** No slot is earlier. */
  start: number;
  exceptions: { slots: Set<number>; days: Set<number> };
}

export const savedMinute = ({ anchor }: Timing) => anchor - modulo(anchor, MINUTE);

export function planCron(cron: string, zone: string): Plan {
  const rules = parseCron(cron);
  const lines = rules
    .map((written) => {
      const rule = anchored(written, 0, false);
      const everyHour = !rule.hours || rule.hours.length === 24;
      return { written, rule, recurrence: recurrenceOf(rule, 0), keepsPace: everyHour, until: Infinity };
    })
    .filter(({ rule, recurrence }) => !rule.months || recurrence.nextDay(0) < Infinity);
  if (!lines.length)
    throw new Malformed(
      "this cron expression can never occur: none of its months has that day",
      "use L for a month's last day",
    );
  const exceptions = { slots: new Set<number>(), days: new Set<number>() };
  return { zone, lines, anchor: 0, anchoredBy: "nothing", start: -Infinity, exceptions };
}

function findAnchor({ start }: RuleSet, timing: Timing): Pick<Plan, "zone" | "anchor" | "anchoredBy" | "start"> {
  if (start) {
    const zone = start.zone ?? (start.offset === 0 ? "UTC" : timing.timezone);
    return { zone, anchor: wallOf(start, zone), anchoredBy: "DTSTART", start: startOf(start, zone) };
  }
  const zone = timing.timezone;
  const from = timing.validFrom === undefined ? undefined : parseMoment(timing.validFrom);
  if (!from)
    return { zone, anchor: wallAt(savedMinute(timing), zone), anchoredBy: "saving", start: savedMinute(timing) };
  const whole = { ...from, wall: from.wall - modulo(from.wall, 1000) };
  return { zone, anchor: wallOf(whole, zone), anchoredBy: "validFrom", start: startOf(whole, zone) };
}

function neverOccurs(written: Rule, rule: Rule) {
  const message = "this rule can never occur";
  if (rule.interval > 1 && recurrenceOf({ ...rule, interval: 1 }, 0).nextDay(0) < Infinity) {
    return new Malformed(
      `${message}: counted from its start, INTERVAL=${rule.interval} never lands on what its BY parts name`,
      "remove INTERVAL, or set validFrom to the first run",
    );
  }
  if (!written.monthDays && rule.monthDays) {
    return new Malformed(`${message}: none of its months has the day on which it starts`, "add BYMONTHDAY");
  }
  return new Malformed(`${message}: no date fits all of its BY parts`, "BYMONTHDAY=-1 is a month's last day");
}

export function planRrule(rrule: string, timing: Timing): Plan {
  const set = parseRrule(rrule);
  const found = findAnchor(set, timing);
  const lines = set.rules.map((written) => {
    const rule = anchored(written, found.anchor, found.anchoredBy === "DTSTART");
    const recurrence = recurrenceOf(rule, found.anchor);
    if (recurrence.nextDay(dayOf(found.anchor)) === Infinity) throw neverOccurs(written, rule);
    const until = rule.until ? endOf(rule.until, found.zone) : Infinity;
    return { written, rule, recurrence, keepsPace: keepsPace(rule), until };
  });
  const instant = (moment: ZonedMoment) => startOf(moment, moment.zone ?? found.zone);
  const exceptions = {
    slots: new Set(set.exceptions.filter(({ dateOnly }) => !dateOnly).map(instant)),
    days: new Set(set.exceptions.filter(({ dateOnly }) => dateOnly).map(({ wall }) => dayOf(wall))),
  };
  return { ...found, lines, exceptions };
}
