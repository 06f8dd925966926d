import type { Entry } from "../config/schema.ts";
import { isoWithOffset, parseMoment } from "../schedule/moment.ts";
import { compileSchedule, type Schedule } from "../schedule/schedule.ts";
import { wallClock } from "../schedule/zone.ts";
import type { ExportResult, SharedTask } from "./format.ts";
import { portableRule, weekdaysAllowed } from "./portable-rule.ts";
import { findSensitive } from "./scan.ts";
import { sharedFields } from "./task.ts";

export interface Exportable {
  id: string;
  name: string;
  event: string;
  /** Undefined for an invalid one. */
  entry: Entry | undefined;
  schedule?: Schedule;
}

function share({ name, event, entry, schedule }: Exportable, now: number): SharedTask | { reason: string } {
  if (event !== "SchedulerTick") return { reason: `it runs on ${event}, and the format holds only schedules` };
  if (!entry || !schedule) return { reason: "it is invalid; mend it first" };
  const [action, ...others] = entry.actions;
  if (others.length) return { reason: "it has several actions, and the format holds one prompt" };
  if (action?.type !== "prompt")
    return { reason: `its action is a ${action?.type}, and the format holds only a prompt` };
  const { plan, timing, zone } = schedule;
  const allowed = weekdaysAllowed(entry.conditions ?? [], timing.timezone, zone);
  if (!allowed) return { reason: "the format holds no condition but weekdays in the schedule's own zone" };

  const common = { name, prompt: action.prompt, validFrom: timing.validFrom, validUntil: timing.validUntil };
  if ("at" in plan) {
    if (!allowed.includes(wallClock(plan.at, zone).weekday))
      return { reason: "its weekday condition rules out its one run" };
    const hasOffset = parseMoment(timing.scheduledAt ?? "")?.offset !== undefined;
    const scheduledAt = hasOffset ? timing.scheduledAt : isoWithOffset(plan.at, zone);
    return sharedFields({ ...common, scheduleType: "once", scheduledAt });
  }
  const rule = portableRule(plan, timing, allowed, now);
  if ("reason" in rule) return rule;
  const received = compileSchedule({ ...rule, validUntil: timing.validUntil, timezone: timing.timezone, anchor: now });
  if ("problems" in received) return { reason: `an import would refuse it: ${received.problems[0]?.message}` };
  return sharedFields({ ...common, scheduleType: "recurring", ...rule });
}

/** The caller shows `sensitive`, and outputs nothing until the user has confirmed it. */
export function exportTasks(automations: Exportable[], now: number): ExportResult {
  const tasks: SharedTask[] = [];
  const zones = new Set<string>();
  const leftOut: ExportResult["leftOut"] = [];
  for (const automation of automations) {
    const result = share(automation, now);
    if ("reason" in result) leftOut.push({ id: automation.id, name: automation.name, reason: result.reason });
    else {
      tasks.push(result);
      if (automation.schedule) zones.add(automation.schedule.timing.timezone);
    }
  }
  const sensitive = tasks.flatMap(({ name, prompt }) => {
    const distinct = new Map([...findSensitive(name), ...findSensitive(prompt)].map(({ text, kind }) => [text, kind]));
    return [...distinct].map(([text, kind]) => ({ name, kind, text }));
  });
  return { tasks, shared: tasks.length === 1 && tasks[0] ? tasks[0] : tasks, zones: [...zones], leftOut, sensitive };
}
