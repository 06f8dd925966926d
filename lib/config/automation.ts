import type { CatalogueNames } from "../protocol/catalogue.ts";
import type { Item } from "../protocol/configuration.ts";
import { isObject } from "../protocol/digest.ts";
import { defaultMaxLateMinutes, type EventType, eventTypeOf } from "../protocol/event-types.ts";
import { MINUTE } from "../protocol/limits.ts";
import { compilePattern } from "../rules/pattern.ts";
import { checkValidity, compileSchedule, type Schedule } from "../schedule/schedule.ts";
import { checkEntry, checkEventName, SCHEDULE_KEYS } from "./check-entry.ts";
import { error, type Finding, stops, warning } from "./finding.ts";
import type { Condition, Entry } from "./schema.ts";

/** A valid entry with its defaults filled in, ready to be asked about events. */
export interface Rule {
  type: EventType;
  entry: Entry;
  zone: string;
  matches?: ReturnType<typeof compilePattern>;
  schedule?: Schedule;
  validity: { from?: number; until?: number };
  maxLateMs: number;
  overlap: NonNullable<Entry["overlap"]>;
  pauseAfterFailures: number;
}

export interface Automation extends Item {
  name: string;
  enabled: boolean;
  type: EventType | undefined;
  findings: Finding[];
  /** Absent where the entry has an error. */
  rule?: Rule;
}

export interface Surroundings {
  /** The workspace's zone, if it has a usable one. */
  zone: string | undefined;
  catalogue?: CatalogueNames;
  /** The stored anchor of the entry's schedule; for one not yet saved, the present. */
  anchor: number;
  now?: number;
}

export function compileAutomation(
  item: Item,
  { zone: workspaceZone, catalogue, anchor, now = anchor }: Surroundings,
): Automation {
  const { id, event, entry: raw } = item;
  const type = eventTypeOf(event);
  const { entry, findings } = checkEntry(raw, type, catalogue);
  const automation = { id, event, entry: raw, name: nameOf(raw), enabled: raw.enabled !== false, type, findings };
  if (!type) return { ...automation, findings: [...checkEventName(event), ...findings] };

  const badZone = findings.some(({ path }) => path[0] === "timezone");
  const zone = (badZone ? undefined : textAt(raw, "timezone")) ?? workspaceZone;
  const times = { validFrom: textAt(raw, "validFrom"), validUntil: textAt(raw, "validUntil"), timezone: zone ?? "UTC" };
  const given = SCHEDULE_KEYS.filter((key) => textAt(raw, key));
  const rule = given.length === 1 && type === "SchedulerTick" ? given[0] : undefined;
  const timing = rule ? compileSchedule({ ...times, [rule]: raw[rule], anchor }) : checkValidity(times);
  if ("problems" in timing) {
    findings.push(...timing.problems.map(({ field, message, fix }) => error([field], message, fix)));
    return automation;
  }
  const schedule = "schedule" in timing ? timing.schedule : undefined;
  if (rule && automation.enabled && schedule?.next(rule === "scheduledAt" ? anchor : now) === undefined) {
    findings.push(warning([rule], "All of its times are already past, so it will not run."));
  }
  if (
    !zone &&
    !badZone &&
    entry &&
    (schedule || entry.validFrom || entry.validUntil || entry.conditions?.some(needsZone))
  ) {
    findings.push(
      error([], "It needs a time zone, and the workspace has no usable one.", 'Set "timezone" here or in "settings".'),
    );
  }
  if (!entry || findings.some(stops)) return automation;
  return {
    ...automation,
    rule: {
      type,
      entry,
      zone: times.timezone,
      matches: entry.matcher ? compilePattern(entry.matcher) : undefined,
      schedule,
      validity: "schedule" in timing ? {} : timing,
      maxLateMs: (entry.maxLateMinutes ?? defaultMaxLateMinutes(type)) * MINUTE,
      overlap: entry.overlap ?? (schedule ? "skip" : "parallel"),
      pauseAfterFailures:
        entry.pauseAfterFailures ?? (entry.actions.some((action) => action.type === "prompt") ? 10 : 0),
    },
  };
}

export const hasUsableMatcher = (findings: Finding[]) =>
  !findings.some((finding) => finding.path[0] === "matcher" && stops(finding));

const needsZone = (condition: Condition): boolean =>
  condition.condition === "time"
    ? !condition.timezone
    : "conditions" in condition && condition.conditions.some(needsZone);

function textAt(raw: unknown, key: string) {
  const value = isObject(raw) ? raw[key] : undefined;
  return typeof value === "string" && value.trim() ? value : undefined;
}

export function nameOf(raw: Record<string, unknown>) {
  const first: unknown = Array.isArray(raw.actions) ? raw.actions[0] : undefined;
  // Only the host of a webhook: the rest of its URL is often a secret.
  const host = textAt(first, "url")?.replace(/^\w+:\/\/(?:[^/@]*@)?([^/?#]*).*$/s, "$1");
  const source = textAt(first, "prompt") ?? textAt(first, "command") ?? (host ? `Webhook to ${host}` : "Unnamed");
  const words = source.trim().slice(0, 200).replace(/\s+/g, " ");
  return textAt(raw, "name") ?? (words.length > 48 ? `${words.slice(0, 47).toWellFormed()}…` : words);
}
