import type { Automation, Rule } from "../config/automation.ts";
import { findingText, pathText, stops } from "../config/finding.ts";
import type { AutomationEvent } from "../protocol/event.ts";
import { kindOf } from "../protocol/event-types.ts";
import { MINUTE } from "../protocol/limits.ts";
import type { Reason } from "../protocol/run.ts";
import { quote } from "../protocol/suggest.ts";
import { wallClock } from "../schedule/zone.ts";
import { conditionHolds } from "./conditions.ts";
import { subjectsOf } from "./subjects.ts";

/** An event, with what every automation will ask of it worked out once. */
export interface Occasion {
  at: number;
  data: Record<string, unknown>;
  subjects: string[] | undefined;
}

export interface Verdict {
  id: string;
  name: string;
  fires: boolean;
  reasons: Reason[];
}

type EventFacts = Pick<AutomationEvent, "type" | "data" | "time">;

export const occasionOf = ({ type, data, time }: EventFacts): Occasion => ({
  at: Date.parse(time),
  data,
  subjects: subjectsOf(type, data),
});

export function tickData(slot: number, zone: string) {
  const { time, date } = wallClock(slot, zone);
  return { localTime: time, localDate: date };
}

/** "timeout" where the pattern took too long on this text to have an answer. */
export function matcherResult({ matches, entry }: Rule, { subjects }: Occasion): boolean | "timeout" {
  if (!matches || !subjects) return true;
  // A tool has several names. A matcher that names it under one matches, and one that excludes it under one does not.
  const excludes = subjects.length > 1 && /\(\?<?!/.test(entry.matcher ?? "");
  for (const subject of subjects) {
    const result = matches(subject);
    if (result !== excludes) return result;
  }
  return excludes;
}

/**
 * The one place that decides whether an automation fires. Without `reasons` it stops at the first no;
 * with it, every part is judged and gets a line.
 */
export function fires(automation: Automation, occasion: Occasion, reasons?: Reason[]): boolean {
  const { rule } = automation;
  if (!rule) {
    for (const finding of reasons ? automation.findings.filter(stops) : []) {
      reasons?.push({ path: pathText(finding.path), holds: false, message: `it is invalid: ${findingText(finding)}` });
    }
    return false;
  }
  const matched = matcherResult(rule, occasion);
  let holds = automation.enabled && matched === true;
  if (!reasons && !holds) return false;
  if (!automation.enabled) reasons?.push({ path: "enabled", holds: false, message: "it is disabled" });
  if (rule.matches && occasion.subjects) {
    const verb = matched === "timeout" ? "took too long to test against" : matched ? "matches" : "does not match";
    const subject = `${kindOf(rule.type).subject} ${quote(occasion.subjects[0])}`;
    reasons?.push({ path: "matcher", holds: matched === true, message: `${subject} ${verb} /${rule.entry.matcher}/` });
  }
  const refuse = (path: string, message: string) => {
    holds = false;
    reasons?.push({ path, holds, message });
  };
  const { at, data } = occasion;
  if (at < (rule.validity.from ?? at)) refuse("validFrom", `it is not valid until ${rule.entry.validFrom}`);
  if (at > (rule.validity.until ?? at)) refuse("validUntil", `it was valid until ${rule.entry.validUntil}`);
  if (rule.type === "RunFinished" && data.automationId === automation.id) {
    refuse("event", "a run never triggers its own automation");
  }
  rule.entry.conditions?.forEach((condition, index) => {
    if (!conditionHolds(condition, { at, data, zone: rule.zone }, reasons, reasons && `conditions[${index}]`))
      holds = false;
  });
  return holds;
}

export function judge(automation: Automation, occasion: Occasion): Verdict {
  const reasons: Reason[] = [];
  return { id: automation.id, name: automation.name, fires: fires(automation, occasion, reasons), reasons };
}

/** Why each automation of an event's type would fire or not. For a tick, its minute must be a slot. */
export function explain(automations: Automation[], event: EventFacts): Verdict[] {
  const occasion = occasionOf(event);
  const misspelt = (name: string) => name.toLowerCase() === event.type.toLowerCase();
  return automations
    .filter(({ type, event: name }) => (type ? type === event.type : misspelt(name)))
    .map((automation) => {
      const schedule = automation.rule?.schedule;
      if (!schedule) {
        const verdict = judge(automation, occasion);
        const always = { path: "matcher", holds: true, message: `every ${event.type} event matches` };
        return verdict.reasons.length ? verdict : { ...verdict, reasons: [always] };
      }
      const minute = Math.floor(occasion.at / MINUTE) * MINUTE;
      const next = schedule.next(minute - 1);
      const holds = next !== undefined && next < minute + MINUTE;
      const later = next === undefined ? "there is no later one" : `the next is ${new Date(next).toISOString()}`;
      const message = holds ? "this minute is one of its slots" : `this minute is none of its slots; ${later}`;
      const verdict = judge(automation, { ...occasion, data: { ...event.data, ...tickData(minute, schedule.zone) } });
      return {
        ...verdict,
        fires: verdict.fires && holds,
        reasons: [{ path: "schedule", holds, message }, ...verdict.reasons],
      };
    });
}

/** The reasons in one line, for the log and for a record's error. */
export const reasonsText = (reasons: Reason[]) =>
  reasons.map(({ path, holds, message }) => `${path} ${holds ? "holds" : "fails"} (${message})`).join("; ");
