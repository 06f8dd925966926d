import { isDeepStrictEqual } from "node:util";
import { valueAt } from "../config/finding.ts";
import type { Condition, StateCondition, TimeCondition } from "../config/schema.ts";
import type { Reason } from "../protocol/run.ts";
import { quote } from "../protocol/suggest.ts";
import { wallClock } from "../schedule/zone.ts";

export interface Moment {
  at: number;
  zone: string;
  data: Record<string, unknown>;
}

const DAYS = ["", "mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const TRANSITIONS = new Map([
  ["permissionMode", ["oldMode", "newMode"] as const],
  ["sessionStatus", ["oldState", "newState"] as const],
]);

export function minuteOfDay(time: string) {
  const [hour, minute] = time.split(":");
  return Number(hour) * 60 + Number(minute);
}

/** Whether a condition holds. Where `reasons` is given, it gets a line for this condition and for each one inside. */
export function conditionHolds(condition: Condition, moment: Moment, reasons?: Reason[], path = ""): boolean {
  const reason = { path, holds: false, message: "" };
  reasons?.push(reason);
  let say: () => string;
  if (condition.condition === "time") [reason.holds, say] = judgeTime(condition, moment);
  else if (condition.condition === "state") [reason.holds, say] = judgeState(condition, moment.data);
  else {
    const { conditions, condition: kind } = condition;
    const held = conditions.filter((inner, index) =>
      conditionHolds(inner, moment, reasons, reasons && `${path}.conditions[${index}]`),
    ).length;
    reason.holds = { and: held === conditions.length, or: held > 0, not: held === 0 }[kind];
    say = () =>
      `${held} of its ${conditions.length} conditions hold; "${kind}" needs ${{ and: "all", or: "one", not: "none" }[kind]}`;
  }
  if (reasons) reason.message = say();
  return reason.holds;
}

type Judgement = [holds: boolean, say: () => string];

function judgeTime({ after, before, weekday, timezone }: TimeCondition, { at, zone }: Moment): Judgement {
  const clock = wallClock(at, timezone ?? zone);
  const day = DAYS[clock.weekday];
  const [from, to] = [after ? minuteOfDay(after) : 0, before ? minuteOfDay(before) : 24 * 60];
  const [begun, ended] = [clock.minuteOfDay >= from, clock.minuteOfDay >= to];
  const inHours = from > to ? begun || !ended : begun && !ended;
  const onDay = weekday?.some((name) => name === day) ?? true;
  const say = () => {
    const wanted = [after && `from ${after}`, before && `before ${before}`, weekday && `on ${weekday.join(", ")}`];
    return `it is ${day} ${clock.time} in ${timezone ?? zone}; wanted ${wanted.filter(Boolean).join(" ") || "any time"}`;
  };
  return [inHours && onDay, say];
}

const same = (a: unknown, b: unknown) => a === b || (typeof a === "object" && isDeepStrictEqual(a, b));
const fieldOf = (data: Moment["data"], field: string) =>
  Object.hasOwn(data, field) ? data[field] : valueAt(data, field.split("."));
const shown = (field: string, value: unknown) => `${field} is ${value === undefined ? "missing" : quote(value)}`;

function judgeState(condition: StateCondition, data: Moment["data"]): Judgement {
  const { field, from, to, contains, value: wanted, not_value: unwanted } = condition;
  const transition = TRANSITIONS.get(field);
  if (from !== undefined || to !== undefined) {
    // Any other field has only its present value, which "to" can be compared with.
    const [oldKey, newKey] = transition ?? [undefined, field];
    const [was, is] = [oldKey && fieldOf(data, oldKey), fieldOf(data, newKey)];
    const holds = (from === undefined || same(was, from)) && (to === undefined || same(is, to));
    const side = (value: unknown) => (value === undefined ? "anything" : quote(value));
    return [holds, () => `${field} went from ${quote(was)} to ${quote(is)}; wanted from ${side(from)} to ${side(to)}`];
  }
  let value = fieldOf(data, field);
  if (value === undefined && transition) value = fieldOf(data, transition[1]);
  if (contains !== undefined) {
    const isMember = (item: unknown) =>
      same(item, contains) ||
      (field === "labels" &&
        typeof item === "string" &&
        typeof contains === "string" &&
        item.startsWith(`${contains}::`));
    return [
      Array.isArray(value) && value.some(isMember),
      () => `${shown(field, value)}; wanted a list with ${quote(contains)}`,
    ];
  }
  if (unwanted !== undefined) {
    return [
      value !== undefined && !same(value, unwanted),
      () => `${shown(field, value)}; wanted a value other than ${quote(unwanted)}`,
    ];
  }
  return [same(value, wanted), () => `${shown(field, value)}; wanted ${quote(wanted)}`];
}
