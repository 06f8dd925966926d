import { isObject } from "../protocol/digest.ts";
import { EVENT_KINDS, type EventType, kindOf, SESSION_KEYS } from "../protocol/event-types.ts";
import { LIMITS } from "../protocol/limits.ts";
import { nearMiss, quote } from "../protocol/suggest.ts";
import { minuteOfDay } from "../rules/conditions.ts";
import { checkZone } from "../schedule/zone.ts";
import { checkKeys } from "./check-keys.ts";
import { error, type Finding, type Path, warning } from "./finding.ts";
import { stateConditionSchema, timeConditionSchema } from "./schema.ts";

const WARN_FROM_LEVEL = 4;
const TIME_KEYS = Object.keys(timeConditionSchema.shape);
const STATE_KEYS = Object.keys(stateConditionSchema.shape);
const ALL_FIELDS = [...SESSION_KEYS, ...Object.values(EVENT_KINDS).flatMap((kind) => Object.keys(kind.sample))];

/** What the schema cannot say about conditions. It takes unchecked JSON, so that all issues come at once. */
export function checkConditions(conditions: unknown, type: EventType | undefined, path: Path, level = 1): Finding[] {
  if (!Array.isArray(conditions)) return [];
  return conditions.flatMap((condition, index) => {
    const here = [...path, index];
    if (!isObject(condition)) return [];
    if (level > LIMITS.conditionLevels) {
      return [error(here, `Conditions nest more than ${LIMITS.conditionLevels} levels deep.`, "Flatten them.")];
    }
    const deep =
      level === WARN_FROM_LEVEL && index === 0
        ? [warning(here, `Conditions nest ${level} or more levels deep.`, "Flatter ones are easier to follow.")]
        : [];
    if (condition.condition === "time") return [...deep, ...checkTime(condition, here)];
    if (condition.condition === "state") return [...deep, ...checkState(condition, type, here)];
    const isGroup = ["and", "or", "not"].includes(String(condition.condition));
    return [
      ...deep,
      ...(isGroup ? checkKeys(condition, ["condition", "conditions"], here) : []),
      ...checkConditions(condition.conditions, type, [...here, "conditions"], level + 1),
    ];
  });
}

export function checkZoneAt(zone: unknown, path: Path): Finding[] {
  const problem = typeof zone === "string" && checkZone(zone);
  return problem ? [error(path, problem)] : [];
}

function checkTime(condition: Record<string, unknown>, path: Path) {
  const findings = [
    ...checkKeys(condition, TIME_KEYS, path),
    ...checkZoneAt(condition.timezone, [...path, "timezone"]),
  ];
  const { after, before, weekday } = condition;
  if ((after ?? before ?? weekday) === undefined) {
    findings.push(warning(path, "This time condition always holds.", 'Add "after", "before" or "weekday".'));
  } else if (typeof after === "string" && typeof before === "string" && minuteOfDay(after) === minuteOfDay(before)) {
    findings.push(warning([...path, "before"], '"after" and "before" are the same time, so this never holds.'));
  }
  return findings;
}

function checkState(condition: Record<string, unknown>, type: EventType | undefined, path: Path) {
  const findings = checkKeys(condition, STATE_KEYS, path);
  const operators = ["value", "not_value", "contains"].filter((key) => key in condition);
  if ("from" in condition || "to" in condition) operators.push("from/to");
  if (operators.length !== 1) {
    const problem = operators.length ? `has ${operators.join(" and ")}` : "has nothing to compare with";
    findings.push(
      error(path, `This state condition ${problem}.`, "Give exactly one of: value, not_value, contains, from/to."),
    );
  }
  if (typeof condition.field !== "string" || !condition.field.trim() || !type) return findings;
  const at = [...path, "field"];
  const [head = ""] = condition.field.split(".");
  const known = [...SESSION_KEYS, ...Object.keys(kindOf(type).sample)];
  const meant = ALL_FIELDS.includes(head) ? undefined : nearMiss(head, known);
  if (condition.field.split(".").includes("")) findings.push(error(at, `${quote(condition.field)} has an empty part.`));
  else if (meant) findings.push(error(at, `There is no field ${quote(head)}.`, `Did you mean "${meant}"?`));
  else if (!known.includes(head)) {
    findings.push(
      warning(
        at,
        `${type} events have no field ${quote(head)}, unless their sender adds it.`,
        `They have: ${known.join(", ")}.`,
      ),
    );
  }
  return findings;
}
