import { wallText } from "./calendar.ts";
import type { Moment } from "./moment.ts";
import { DAY_CODES, LISTS } from "./rrule.ts";
import type { Rule } from "./rule.ts";

function untilText({ wall, offset, dateOnly }: Moment) {
  const compact = wallText(wall - (offset ?? 0)).replace(/[-:]/g, "");
  return dateOnly ? compact.slice(0, 8) : compact + (offset === undefined ? "" : "Z");
}

function ruleText(rule: Rule) {
  const parts = [
    ["FREQ", rule.frequency],
    ["INTERVAL", rule.interval > 1 && rule.interval],
    ["WKST", rule.weekStart > 1 && DAY_CODES[rule.weekStart - 1]],
    ["BYDAY", rule.weekdays?.map(({ day, nth }) => `${nth ?? ""}${DAY_CODES[day - 1]}`).join()],
    ...Object.entries(LISTS).map(([name, { key }]) => [name, rule[key]?.join()]),
    ["COUNT", rule.count],
    ["UNTIL", rule.until && untilText(rule.until)],
  ];
  return parts.flatMap(([name, value]) => (value ? `${name}=${value}` : [])).join(";");
}

/** A rule that stands alone is written bare, as the share format has it. */
export function writeRrule(rules: Rule[], dateLines: string[]): string {
  const bodies = rules.map(ruleText);
  if (bodies.length + dateLines.length === 1) return bodies.join();
  return [...dateLines, ...bodies.map((body) => `RRULE:${body}`)].join("\n");
}
