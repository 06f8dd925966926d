import { LIMITS } from "../protocol/limits.ts";
import { Refusal } from "../protocol/refusal.ts";
import { upcoming } from "../schedule/schedule.ts";
import { describeSchedule, frequencyOf } from "../schedule/words.ts";
import { checkZone } from "../schedule/zone.ts";
import { findTasks } from "./find-tasks.ts";
import type { ImportPreview } from "./format.ts";
import { printable, readTask } from "./read-task.ts";
import { type Language, nameClashes, pastWarnings, promptWarnings } from "./warnings.ts";

export { taskEntry } from "./task.ts";

const NEXT_RUNS = 3;

const FREQUENCY = {
  ONCE: { en: "Once", zh: "一次性" },
  MINUTELY: { en: "By the minute", zh: "按分钟" },
  HOURLY: { en: "Hourly", zh: "按小时" },
  DAILY: { en: "Daily", zh: "按天" },
  WEEKLY: { en: "Weekly", zh: "按周" },
  MONTHLY: { en: "Monthly", zh: "按月" },
  YEARLY: { en: "Yearly", zh: "按年" },
};

function readAll(text: string, timezone: string, now: number) {
  if (text.length > LIMITS.fileBytes || new TextEncoder().encode(text).length > LIMITS.fileBytes) {
    throw new Refusal("too_large", "The text is over the limit of 1 MiB. Import it in parts.");
  }
  const items = findTasks(text);
  if (items.length > LIMITS.automations) {
    throw new Refusal("too_large", `The text holds ${items.length} tasks, over the limit of 1,000.`);
  }
  const results = items.map((item) => readTask(item, timezone, now));
  const faults = results.flatMap((result, index) => {
    if (!("faults" in result)) return [];
    const name = result.name ? ` (${JSON.stringify(result.name.slice(0, 60))})` : "";
    return result.faults.map((fault) => `  Task ${index + 1}${name}: ${fault}`);
  });
  if (faults.length) throw new Refusal("invalid", printable(["Nothing was imported:", ...faults].join("\n")));
  return results.filter((result) => "task" in result);
}

/** Reads shared tasks out of pasted text or a Codex automation.toml. One bad task refuses them all. */
export function previewImport(
  text: string,
  {
    timezone,
    language,
    now,
    existing,
  }: { timezone: string; language: Language; now: number; existing: { name: string }[] },
): ImportPreview {
  const wrongZone = checkZone(timezone);
  if (wrongZone) throw new Refusal("invalid", wrongZone);
  const clashesOf = nameClashes(existing, language);
  const tasks = readAll(text, timezone, now).map(({ task, schedule }) => ({
    ...task,
    frequency: FREQUENCY[frequencyOf(schedule)][language],
    description: describeSchedule(schedule, language),
    timezone,
    nextRuns: upcoming(schedule, now, NEXT_RUNS).map((slot) => new Date(slot).toISOString()),
    warnings: [
      ...promptWarnings(task.prompt, language),
      ...promptWarnings(task.name, language).map(({ kind, message, text }) => ({ kind, message, text })),
      ...pastWarnings(task, schedule, now, language),
      ...clashesOf(task.name),
    ],
  }));
  return { tasks };
}
