import { distance } from "fastest-levenshtein";
import { findingText } from "../config/finding.ts";
import { isObject } from "../protocol/digest.ts";
import { compileSchedule, type Schedule } from "../schedule/schedule.ts";
import { checkValidity, type TimingProblem } from "../schedule/validity.ts";
import type { SharedTask } from "./format.ts";
import { sharedFields } from "./task.ts";

const FIELDS = ["name", "prompt", "scheduleType", "rrule", "scheduledAt", "validFrom", "validUntil"] as const;
type Field = (typeof FIELDS)[number];

export const plainKey = (key: string) => key.toLowerCase().replace(/[\s_-]/g, "");

/** Without what could drive a terminal, or hide or reorder text, so that the preview shows all that an agent will read. */
export const printable = (text: string) =>
  text
    .replace(/\r\n?/g, "\n")
    .replace(/(?![\n\t])\p{Cc}(?:\[[\d;]{0,20}m)?|[\u202a-\u202e\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]/gu, "");

/** A misspelt required field shows as missing; a misspelt optional one would vanish, and the task would outlive it. */
const nearMiss = (key: string) =>
  (["validFrom", "validUntil"] as const).find((field) => key.length < 16 && distance(key, field.toLowerCase()) <= 2);

function readFields(item: Record<string, unknown>) {
  const fields: Partial<Record<Field, string>> = {};
  const faults = new Map<Field, string>();
  for (const [key, given] of Object.entries(item)) {
    if (given === null) continue;
    const field = FIELDS.find((known) => known.toLowerCase() === plainKey(key));
    if (!field) {
      const meant = nearMiss(plainKey(key));
      if (meant) faults.set(meant, `${JSON.stringify(key.trim())} is not a field; did you mean ${meant}?`);
      continue;
    }
    // TOML has dates of its own, which keep the form that they were written in.
    const value = given instanceof Date ? given.toISOString() : given;
    if (typeof value !== "string") {
      faults.set(field, `${field} must be text, in quotes`);
      continue;
    }
    const text = field === "prompt" ? printable(value) : printable(value).trim();
    if (!text.trim()) continue;
    if (text.includes("\ufffd"))
      faults.set(field, `${field} has characters that were lost in another encoding; save the file as UTF-8`);
    if (fields[field] !== undefined && fields[field] !== text) faults.set(field, `${field} is given twice`);
    fields[field] = field === "name" ? text.replace(/[\n\t]+/g, " ") : text;
  }
  return { fields, faults };
}

const problemText = ({ field, message, fix }: TimingProblem) =>
  `${message.startsWith(field) ? "" : `${field}: `}${findingText({ message, fix })}`;

/** A task and its schedule, or everything that is wrong with it. */
export function readTask(
  item: unknown,
  timezone: string,
  now: number,
): { task: SharedTask; schedule: Schedule } | { name?: string; faults: string[] } {
  if (!isObject(item)) return { faults: ["it must be an object with name, prompt and scheduleType"] };
  const { fields, faults: byField } = readFields(item);
  const { name, prompt, validFrom, validUntil } = fields;
  const scheduleType = (["recurring", "once"] as const).find((known) => known === fields.scheduleType?.toLowerCase());
  const kind = scheduleType ?? (fields.rrule ? "recurring" : fields.scheduledAt && "once");
  const when = kind ? (kind === "once" ? "scheduledAt" : "rrule") : undefined;

  const required: Field[] = ["name", "prompt", "scheduleType", ...(when ? ([when] as const) : [])];
  const missing: string[] = required.filter((field) => !fields[field] && !byField.has(field));
  if (!when) missing.push("rrule or scheduledAt");
  const faults = [...(missing.length ? [`missing ${missing.join(", ")}`] : []), ...byField.values()];
  if (fields.scheduleType && !scheduleType) faults.push('scheduleType must be "recurring" or "once"');

  const bounds = { validFrom, validUntil, timezone };
  const compiled =
    when && fields[when] ? compileSchedule({ ...bounds, [when]: fields[when], anchor: now }) : checkValidity(bounds);
  if ("problems" in compiled) faults.push(...compiled.problems.map(problemText));
  if (faults.length || !name || !prompt || !scheduleType || !("schedule" in compiled)) return { name, faults };
  return { task: sharedFields({ ...fields, name, prompt, scheduleType }), schedule: compiled.schedule };
}
