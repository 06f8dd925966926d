import type { CatalogueNames } from "../protocol/catalogue.ts";
import { isObject } from "../protocol/digest.ts";
import { EVENT_TYPES, type EventType, eventTypeOf, isAgentEvent, kindOf } from "../protocol/event-types.ts";
import { LIMITS } from "../protocol/limits.ts";
import { nearMiss, quote, suggest } from "../protocol/suggest.ts";
import { checkPattern } from "../rules/pattern.ts";
import { checkActions, checkVariables } from "./check-actions.ts";
import { checkConditions, checkZoneAt } from "./check-conditions.ts";
import { checkKeys } from "./check-keys.ts";
import { error, type Finding, type Path, schemaFindings, stops, warning } from "./finding.ts";
import { type Entry, entrySchema, rateLimitSchema, settingsSchema } from "./schema.ts";

const MOST_FINDINGS = 200;
const ENTRY_KEYS = Object.keys(entrySchema.shape);
export const SCHEDULE_KEYS = ["cron", "rrule", "scheduledAt"] as const;

export function checkEventName(name: string): Finding[] {
  if (name === "TodoStateChange") {
    return [warning([], "TodoStateChange is the old name of SessionStatusChange.", "Rename it.")];
  }
  return eventTypeOf(name) ? [] : [error([], `There is no event ${quote(name)}.`, suggest(name, EVENT_TYPES))];
}

/** Every issue of one entry, apart from those of its event's name and of its schedule's rule. */
export function checkEntry(raw: Record<string, unknown>, type: EventType | undefined, catalogue?: CatalogueNames) {
  const overlong = overlongLists(raw, []);
  if (overlong.length) return { entry: undefined, findings: overlong };
  const parsed = entrySchema.safeParse(raw);
  const findings = [
    ...(parsed.error ? schemaFindings(parsed.error.issues, raw) : []),
    ...checkKeys(raw, ENTRY_KEYS, []),
    ...checkMatcher(raw.matcher, type),
    ...checkZoneAt(raw.timezone, ["timezone"]),
    ...checkConditions(raw.conditions, type, ["conditions"]),
    ...checkActions(raw, type, catalogue),
    ...checkLabels(raw.labels, type, catalogue),
    ...(type ? checkFit(raw, type) : []),
  ];
  if (raw.permissionMode === "allow-all") {
    findings.push(warning(["permissionMode"], '"allow-all" runs these actions with no checks.'));
  }
  // Errors first, so that an entry with very many issues is still known to be invalid.
  const kept =
    findings.length > MOST_FINDINGS
      ? findings.toSorted((a, b) => Number(stops(b)) - Number(stops(a))).slice(0, MOST_FINDINGS)
      : findings;
  return { entry: parsed.data as Entry | undefined, findings: kept };
}

function overlongLists(value: Record<string, unknown>, path: Path): Finding[] {
  return ["actions", "conditions", "labels", "cwds"].flatMap((key) => {
    const list = value[key];
    if (!Array.isArray(list)) return [];
    if (list.length > LIMITS.listItems)
      return [error([...path, key], `"${key}" has ${list.length} items; the limit is ${LIMITS.listItems}.`)];
    return key === "conditions"
      ? list.flatMap((inner, index) => (isObject(inner) ? overlongLists(inner, [...path, key, index]) : []))
      : [];
  });
}

function checkMatcher(matcher: unknown, type: EventType | undefined) {
  if (typeof matcher !== "string" || matcher.length > LIMITS.matcherLength) return [];
  const problem = checkPattern(matcher);
  if (problem) return [error(["matcher"], problem.message, problem.fix)];
  if (/(?<!\\)\\[pPu]\{/.test(matcher)) {
    return [
      warning(
        ["matcher"],
        "A matcher has no u flag, so \\p{…} and \\u{…} match only those very letters.",
        "Use a range, such as [\\u4e00-\\u9fff].",
      ),
    ];
  }
  return type && matcher && !kindOf(type).subject ? [warning(["matcher"], `${type} ignores "matcher".`)] : [];
}

function checkLabels(labels: unknown, type: EventType | undefined, catalogue?: CatalogueNames) {
  if (!Array.isArray(labels)) return [];
  const known = catalogue?.labels;
  return labels.flatMap((label, index) => {
    if (typeof label !== "string") return [];
    const findings = checkVariables(label, type, ["labels", index]);
    const [name = ""] = label.split("::");
    if (known && !name.includes("$") && !known.some((other) => other.toLowerCase() === name.toLowerCase())) {
      const meant = nearMiss(name, known);
      findings.push(
        warning(["labels", index], `The workspace has no label ${quote(name)}.`, meant && `Did you mean "${meant}"?`),
      );
    }
    return findings;
  });
}

/** Keys that belong to some events only. */
function checkFit(raw: Record<string, unknown>, type: EventType) {
  const findings: Finding[] = [];
  const given = SCHEDULE_KEYS.filter((key) => key in raw);
  if (type !== "SchedulerTick") {
    for (const key of given)
      findings.push(warning([key], `${type} ignores "${key}".`, "Move the entry under SchedulerTick."));
  } else if (given.length !== 1) {
    const message = given.length ? `It has both ${given.join(" and ")}.` : "It has no schedule.";
    findings.push(error(given.slice(1, 2), message, 'Give exactly one of "cron", "rrule" and "scheduledAt".'));
  }
  if (raw.blocking === true && !isAgentEvent(type)) {
    findings.push(
      error(["blocking"], `${type} is no agent event, so there is nothing to block.`, 'Remove "blocking".'),
    );
  } else if ("onError" in raw && raw.blocking !== true) {
    findings.push(warning(["onError"], '"onError" only applies with "blocking": true.'));
  }
  return findings;
}

/** The usable part of `settings`. A zone that cannot be read is `null`: nothing may then fall back to another. */
export function checkSettings(raw: Record<string, unknown> = {}) {
  const findings = checkKeys(raw, Object.keys(settingsSchema.shape), []);
  const misspeltZone = findings.some(({ fix }) => fix?.includes('"timezone"'));
  const zone = settingsSchema.shape.timezone.safeParse(raw.timezone);
  const zoneFindings = zone.error
    ? schemaFindings(zone.error.issues, raw.timezone, ["timezone"])
    : checkZoneAt(zone.data, ["timezone"]);
  findings.push(...zoneFindings);
  const rateLimits: Partial<Record<EventType, number>> = {};
  if (raw.rateLimits !== undefined && !isObject(raw.rateLimits)) {
    findings.push(error(["rateLimits"], '"rateLimits" must be an object, such as { "LabelAdd": 100 }.'));
  }
  for (const [name, value] of Object.entries(isObject(raw.rateLimits) ? raw.rateLimits : {})) {
    const [path, type, limit] = [["rateLimits", name], eventTypeOf(name), rateLimitSchema.safeParse(value)];
    findings.push(...checkEventName(name).map((finding) => ({ ...finding, path })));
    if (limit.error) findings.push(...schemaFindings(limit.error.issues, value, path));
    else if (type) rateLimits[type] = limit.data;
  }
  return { timezone: zoneFindings.length || misspeltZone ? null : zone.data, rateLimits, findings };
}
