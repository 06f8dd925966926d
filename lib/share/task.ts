import type { Entry } from "../config/schema.ts";
import type { SharedTask } from "./format.ts";

function scheduleFields({ scheduleType, rrule, scheduledAt, validFrom, validUntil }: SharedTask) {
  return {
    ...(scheduleType === "once" ? { scheduledAt } : { rrule }),
    ...(validFrom ? { validFrom } : {}),
    ...(validUntil ? { validUntil } : {}),
  };
}

/** Exactly the fields of the format, in its order, whatever else `task` carries. */
export function sharedFields(task: SharedTask): SharedTask {
  return { name: task.name, prompt: task.prompt, scheduleType: task.scheduleType, ...scheduleFields(task) };
}

/** The entry for automations.json. All but the shared fields is the receiver's choice, and the mode is always safe. */
export function taskEntry(
  task: SharedTask,
  choices: { timezone: string; cwds: string[]; status: "ACTIVE" | "PAUSED" },
): Entry {
  return {
    name: task.name,
    ...(choices.status === "PAUSED" ? { enabled: false } : {}),
    ...scheduleFields(task),
    timezone: choices.timezone,
    ...(choices.cwds.length ? { cwds: choices.cwds } : {}),
    actions: [{ type: "prompt", prompt: task.prompt }],
  };
}
