import * as z from "zod";
import { findingText, schemaFindings } from "../config/finding.ts";
import { entrySchema } from "../config/schema.ts";
import { Refusal } from "../protocol/refusal.ts";
import { quote, suggest } from "../protocol/suggest.ts";
import { sharedTaskSchema } from "../share/format.ts";

export const MODES = ["list", "view", "create", "update", "delete", "test", "history", "export", "import"] as const;

const text = (description?: string) => (description ? z.string().describe(description) : z.string()).optional();
const { cron, scheduledAt, validFrom, validUntil, timezone, cwds } = entrySchema.shape;

/** The fields of a task, which stand for keys of its entry. */
export const taskFields = z.object({
  name: text(),
  prompt: text("What the agent does each run; self-contained. @name enables a source or skill."),
  scheduleType: sharedTaskSchema.shape.scheduleType.optional(),
  rrule: text("Recurring, in local hours: FREQ=WEEKLY;BYDAY=MO,FR;BYHOUR=9;BYMINUTE=0"),
  cron: cron.describe("Instead of rrule."),
  scheduledAt: scheduledAt.describe("Once, in local time: 2030-03-20T14:30"),
  validFrom: validFrom.describe("Date or date-time."),
  validUntil: validUntil.describe("Inclusive."),
  timezone: timezone.describe("IANA name; the workspace's by default."),
  cwds: cwds.describe("Folders; it runs once in each."),
  status: z.enum(["ACTIVE", "PAUSED"]).optional(),
  modelId: text(),
});

const change = z.strictObject({
  task: z.int(),
  skip: z.boolean().optional(),
  name: text(),
  prompt: text(),
  date: text(),
});

const callSchema = z.object({
  mode: z.enum(MODES),
  id: text("An automation's id or name."),
  ids: z.array(z.string()).optional().describe("Several, for update, delete or export."),
  ...taskFields.shape,
  event: text("For a non-task: the event that it runs on."),
  automation: z.record(z.string(), z.unknown()).optional(),
  remove: z.array(z.string()).optional().describe("update: fields to clear."),
  query: text("list, export: a keyword."),
  all: z.boolean().optional().describe("export: every task."),
  offset: z.int().min(0).optional().describe("A reply's nextOffset."),
  limit: z.int().min(1).optional(),
  data: z.record(z.string(), z.unknown()).optional().describe("test: event data."),
  runId: text("history: one run in full."),
  text: text("import: the pasted text, unchanged."),
  changes: z.array(change).optional().describe("import: by task number; date replaces a past one."),
  confirm: text("import, export: the preview's code, once the user agrees."),
  language: z.enum(["en", "zh"]).optional(),
});

/** What agents are shown. The entry itself is checked by the file's validator, whose messages say more. */
export const advertisedCall = callSchema.extend({
  automation: entrySchema
    .omit({ id: true, name: true, enabled: true, cron: true, rrule: true, scheduledAt: true })
    .omit({ validFrom: true, validUntil: true, timezone: true, cwds: true })
    .partial()
    .optional()
    .describe("Keys as in automations.json. matcher: a regex. timeout: ms. A list is replaced whole."),
});

export const validateSchema = z.object({
  target: z.enum(["automations", "all"]).optional().describe("all adds the labels, sources, skills and connections."),
  offset: callSchema.shape.offset,
});

export type Call = z.infer<typeof callSchema>;

/** Models often send a list or an object as a string of JSON, one folder without its list, and digits as a number. */
function unwrapped(schema: z.ZodType, value: unknown) {
  if (schema.safeParse(value).success) return value;
  if (typeof value === "number" && schema.safeParse(String(value)).success) return String(value);
  if (typeof value !== "string") return value;
  const candidates: unknown[] = [value.toLowerCase(), value.toUpperCase(), [value]];
  try {
    candidates.unshift(JSON.parse(value));
  } catch {}
  return candidates.find((candidate) => schema.safeParse(candidate).success) ?? value;
}

function unknownParameter(key: string, known: string[]) {
  const hint =
    key in entrySchema.shape && known.includes("automation") ? 'Put it inside "automation".' : suggest(key, known);
  return `There is no parameter ${quote(key)}. ${hint}`;
}

/** Null and "" count as not given, since some models fill in every parameter. */
export function parseArguments<Shape extends Record<string, z.ZodType>>(schema: z.ZodObject<Shape>, given: object) {
  const known = Object.keys(schema.shape);
  const present = Object.entries(given).filter(([, value]) => value !== null && value !== "");
  const values = Object.fromEntries(
    present.flatMap(([key, value]) =>
      known.includes(key) ? [[key, unwrapped(schema.shape[key] as z.ZodType, value)]] : [],
    ),
  );
  const parsed = schema.safeParse(values);
  const problems = [
    ...present.filter(([key]) => !known.includes(key)).map(([key]) => unknownParameter(key, known)),
    ...schemaFindings(parsed.error?.issues ?? [], values).map(findingText),
  ];
  if (problems.length || !parsed.data) throw new Refusal("usage", ["Mend the call:", ...problems].join("\n"));
  return parsed.data;
}

/** A null, among the task's fields or in `automation`, is the same as naming that key in `remove`. */
export function parseCall(given: Record<string, unknown>): Call {
  // What `view` shows and only the service sets may come back with a copied task.
  const { nextRunAt: _next, nextRuns: _runs, created_at: _created, updated_at: _updated, ...settable } = given;
  const call = parseArguments(callSchema, settable);
  const nulls = (object: object) => Object.entries(object).flatMap(([key, value]) => (value === null ? [key] : []));
  const cleared = [...nulls(given).filter((key) => key in taskFields.shape), ...nulls(call.automation ?? {})];
  const kept = Object.entries(call.automation ?? {}).filter(([, value]) => value !== null);
  const automation = kept.length ? Object.fromEntries(kept) : undefined;
  return { ...call, automation, remove: [...(call.remove ?? []), ...cleared] };
}
