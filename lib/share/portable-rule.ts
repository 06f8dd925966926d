import { type Condition, WEEKDAYS } from "../config/schema.ts";
import { DAY, HOUR } from "../protocol/limits.ts";
import { dayOf, range, wallText } from "../schedule/calendar.ts";
import type { Line, Plan } from "../schedule/plan.ts";
import { parseRrule } from "../schedule/rrule.ts";
import { writeRrule } from "../schedule/rrule-text.ts";
import { keepsPace, type Rule, withinDay } from "../schedule/rule.ts";
import type { Timing } from "../schedule/schedule.ts";
import { canonicalZone, instantOf, offsetAt, wallAt } from "../schedule/zone.ts";

const EVERY_DAY = range(1, 7);

/** The weekdays in `zone` on which all the conditions hold, or nothing if they ask about anything else. */
export function weekdaysAllowed(conditions: Condition[], ownZone: string, zone: string): number[] | undefined {
  const daysOf = (condition: Condition): number[] | undefined => {
    if (condition.condition === "state") return undefined;
    if (condition.condition === "time") {
      const { after, before, weekday = WEEKDAYS, timezone = ownZone } = condition;
      if (after || before || canonicalZone(timezone) !== canonicalZone(zone)) return undefined;
      return weekday.map((name) => WEEKDAYS.indexOf(name) + 1);
    }
    const parts = condition.conditions.map(daysOf);
    if (parts.includes(undefined)) return undefined;
    return EVERY_DAY.filter((day) => {
      const holding = parts.filter((days) => days?.includes(day)).length;
      return { and: holding === parts.length, or: holding > 0, not: holding === 0 }[condition.condition];
    });
  };
  return daysOf({ condition: "and", conditions });
}

const changesClocks = (zone: string, now: number) =>
  range(1, 27).some((fortnight) => offsetAt(now + fortnight * 14 * DAY, zone) !== offsetAt(now, zone));

/** Greenland's spring gap ends at midnight, so it moves a late slot to the next weekday. */
const movesPastMidnight = ({ zone, lines }: Plan, now: number) =>
  range(dayOf(now) - 2, dayOf(now) + 372).some(
    (day) =>
      offsetAt((day - 1) * DAY, zone) < offsetAt((day + 2) * DAY, zone) &&
      lines.some(({ rule }) => {
        const latest = day * DAY + (rule.hours?.at(-1) ?? 23) * HOUR;
        return dayOf(wallAt(instantOf(latest, zone), zone)) > day;
      }),
  );

const tookFromAnchor = ({ written, rule }: Line) =>
  written.monthDays !== rule.monthDays ||
  written.weekdays !== rule.weekdays ||
  written.hours !== rule.hours ||
  (written.minutes !== rule.minutes && !written.hours);

/** Where the clocks never change there is no pace to keep, and the form that every reader knows will do. */
function plainForm(rule: Rule): Rule {
  if (!keepsPace(rule)) return rule;
  return rule.minutes?.length === 60 ? { ...rule, minutes: undefined, seconds: [0] } : { ...rule, frequency: "HOURLY" };
}

function onWeekdays(rule: Rule, allowed: number[]): Rule[] {
  if (allowed.length === 7) return [rule];
  const weekdays = (rule.weekdays ?? EVERY_DAY.map((day) => ({ day }))).filter(({ day }) => allowed.includes(day));
  const weekly = rule.frequency === "DAILY" && rule.interval === 1 && !rule.monthDays && !rule.yearDays && !rule.weeks;
  return weekdays.length ? [{ ...rule, weekdays, frequency: weekly ? "WEEKLY" : rule.frequency }] : [];
}

/** The phase of an INTERVAL and the start of a COUNT can travel only as validFrom. */
function startToShare({ lines, anchor, anchoredBy }: Plan) {
  const phased = lines.filter(({ rule }) => rule.interval > 1 || rule.count);
  if (anchoredBy !== "saving" || !phased.length) return undefined;
  return wallText(anchor).slice(0, phased.some(({ rule }) => rule.count || withinDay(rule)) ? 16 : 10);
}

/** An RRULE with the same slots on the `allowed` weekdays, whenever its receiver saves it. */
export function portableRule(
  plan: Plan,
  timing: Timing,
  allowed: number[],
  now: number,
): { rrule: string; validFrom?: string } | { reason: string } {
  const validFrom = timing.validFrom ?? startToShare(plan);
  const filtered = allowed.length < 7;
  if (timing.rrule && !filtered && !(plan.anchoredBy === "saving" && plan.lines.some(tookFromAnchor))) {
    return { rrule: timing.rrule, validFrom };
  }
  if (filtered && plan.lines.some(({ rule }) => rule.count || rule.positions)) {
    return { reason: "its weekday condition would change what its COUNT or BYSETPOS counts" };
  }
  if (filtered && movesPastMidnight(plan, now)) {
    return { reason: "a clock change moves its runs past midnight, where an RRULE and its weekday condition differ" };
  }
  const steady = !changesClocks(plan.zone, now);
  if (!steady && plan.lines.some((line) => line.keepsPace && !keepsPace(line.rule))) {
    return { reason: "no RRULE runs every hour of a numbered weekday through a clock change" };
  }
  const rules = plan.lines.flatMap(({ written, rule }) => {
    const explicit = { ...rule, seconds: rule.seconds?.join() === "0" ? written.seconds : rule.seconds };
    return onWeekdays(timing.cron && steady ? plainForm(explicit) : explicit, allowed);
  });
  if (!rules.length) return { reason: "its weekday condition rules out every one of its runs" };
  return { rrule: writeRrule(rules, timing.rrule ? parseRrule(timing.rrule).dateLines : []), validFrom };
}
