import { fires, tickData } from "../rules/evaluate.ts";
import { describeSchedule } from "../schedule/words.ts";
import type { Automation } from "./automation.ts";

/** How many slots in a row may fail their conditions before the search for a next run gives up. */
const MOST_SLOTS_TRIED = 3000;

/** The times after `after` at which an automation would run, if enabled: its slots, less those whose conditions fail. */
export function* runTimes(automation: Automation, after: number, upTo = Number.POSITIVE_INFINITY): Generator<number> {
  const { schedule, entry } = automation.rule ?? {};
  if (!schedule) return;
  const enabled = { ...automation, enabled: true };
  let misses = 0;
  for (
    let slot = schedule.next(after);
    slot !== undefined && slot <= upTo && misses < MOST_SLOTS_TRIED;
    slot = schedule.next(slot)
  ) {
    const holds =
      !entry?.conditions?.length ||
      fires(enabled, { at: slot, data: tickData(slot, schedule.zone), subjects: undefined });
    misses = holds ? 0 : misses + 1;
    if (holds) yield slot;
  }
}

/** What every reply about a schedule states: the rule in words, its zone and its next runs. */
export function scheduleView(automation: Automation, now: number, language: "en" | "zh" = "en", count = 3) {
  const schedule = automation.rule?.schedule;
  if (!schedule) return undefined;
  const nextRuns = [...runTimes(automation, now).take(count)].map((slot) => new Date(slot).toISOString());
  return { description: describeSchedule(schedule, language), timezone: schedule.zone, nextRuns };
}
