import * as z from "zod";
import { EVENT_TYPES } from "../protocol/event-types.ts";
import { DAY, LIMITS } from "../protocol/limits.ts";

const text = z.string().regex(/\S/, "must not be empty");
const timeout = z
  .int()
  .min(1)
  .max(7 * DAY);
const clockTime = z.string().regex(/^([01]?\d|2[0-3]):[0-5]\d$/, 'must be a 24-hour time such as "09:00" or "21:30"');
const timezone = z.string().describe('An IANA name, such as "Asia/Shanghai".');

export const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"] as const;
export const idSchema = z.string().regex(/^[^\p{C}]{1,128}$/u, "must be 1 to 128 printable characters");

const commandActionSchema = z.object({
  type: z.literal("command"),
  command: text.describe("Run in bash. Event data is in $XIANTONG_… variables and on standard input."),
  timeout: timeout.optional().describe("Milliseconds; 60000 by default."),
  gate: z.boolean().optional().describe("A non-zero exit ends the run as skipped."),
  sandbox: z
    .object({
      write: z.array(text).optional().describe("Folders that the command may write."),
      network: z.boolean().optional(),
    })
    .optional()
    .describe("Runs any command inside the OS sandbox."),
});

const promptActionSchema = z.object({
  type: z.literal("prompt"),
  prompt: text.describe("Starts an agent session. @name enables a source or skill; $XIANTONG_… expands."),
  llmConnection: text.optional(),
  model: text.optional(),
  timeout: timeout.optional().describe("Milliseconds; 30 minutes by default."),
});

const webhookActionSchema = z.object({
  type: z.literal("webhook"),
  url: text,
  method: z.enum(["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"]).optional().describe("POST by default."),
  headers: z.record(z.string(), z.string()).optional(),
  body: z.unknown().optional(),
  bodyFormat: z.enum(["json", "form", "raw"]).optional().describe("json by default."),
  auth: z
    .discriminatedUnion("type", [
      z.object({ type: z.literal("bearer"), token: text }),
      z.object({ type: z.literal("basic"), username: z.string(), password: z.string() }),
    ])
    .optional(),
  captureResponse: z.boolean().optional().describe("Keeps the response's body as the action's output."),
  timeout: timeout.optional().describe("Milliseconds."),
});

export const actionSchema = z.discriminatedUnion("type", [
  commandActionSchema,
  promptActionSchema,
  webhookActionSchema,
]);

export const timeConditionSchema = z.object({
  condition: z.literal("time"),
  after: clockTime.optional().describe("Inclusive."),
  before: clockTime.optional().describe("Exclusive."),
  weekday: z.array(z.enum(WEEKDAYS)).min(1, "must name at least one day").optional(),
  timezone: timezone.optional(),
});

export const stateConditionSchema = z.object({
  condition: z.literal("state"),
  field: text.describe("A key of the event's data; dotted paths are allowed."),
  value: z.unknown().optional(),
  not_value: z.unknown().optional(),
  contains: z.unknown().optional(),
  from: z.unknown().optional(),
  to: z.unknown().optional(),
});

export type TimeCondition = z.infer<typeof timeConditionSchema>;
export type StateCondition = z.infer<typeof stateConditionSchema>;
export type Condition = TimeCondition | StateCondition | { condition: "and" | "or" | "not"; conditions: Condition[] };

const groupConditionSchema = z.object({
  condition: z.enum(["and", "or", "not"]),
  get conditions(): z.ZodArray<z.ZodType<Condition>> {
    return z.array(conditionSchema).min(1, "must hold at least one condition");
  },
});

const conditionSchema: z.ZodType<Condition> = z.discriminatedUnion("condition", [
  timeConditionSchema,
  stateConditionSchema,
  groupConditionSchema,
]);

export const entrySchema = z.object({
  id: idSchema.optional().describe("Generated once and written back to the file."),
  name: z.string().optional(),
  enabled: z.boolean().optional(),
  matcher: z
    .string()
    .max(LIMITS.matcherLength)
    .optional()
    .describe("A JavaScript regular expression, unanchored and case-sensitive."),
  cron: text.optional().describe('Five fields, such as "0 9 * * 1-5".'),
  rrule: text.optional().describe('RFC 5545, such as "FREQ=DAILY;BYHOUR=21;BYMINUTE=0". Hours are local to the zone.'),
  scheduledAt: text.optional().describe("One ISO 8601 time; without an offset it is in the automation's zone."),
  validFrom: text.optional().describe("A date or date-time."),
  validUntil: text.optional().describe("A date or date-time; a date includes that whole day."),
  timezone: timezone.optional(),
  conditions: z.array(conditionSchema).optional().describe("All must hold."),
  permissionMode: z.enum(["safe", "ask", "allow-all"]).optional().describe("safe by default."),
  labels: z.array(text).optional().describe("Put on the sessions that prompts create; not a filter."),
  cwds: z.array(text).optional().describe("Actions run once in each folder."),
  actions: z.array(actionSchema).min(1, "must hold at least one action"),
  runner: text.optional().describe("The name of the one machine that may run it."),
  maxLateMinutes: z
    .number()
    .positive()
    .max(525_600)
    .optional()
    .describe("Later than this, a run is recorded as missed."),
  overlap: z.enum(["skip", "parallel", "queue"]).optional(),
  pauseAfterFailures: z
    .int()
    .min(0)
    .max(1000)
    .optional()
    .describe("Disables it after this many failures in a row; 0 is never."),
  blocking: z
    .boolean()
    .optional()
    .describe("Agent events only: runs before the agent goes on, and exit status 2 denies."),
  onError: z
    .enum(["deny", "allow"])
    .optional()
    .describe("What a blocking automation answers when it cannot do its job."),
});

export const rateLimitSchema = z.int().min(1).max(100_000);

export const settingsSchema = z.object({
  timezone: timezone.optional(),
  rateLimits: z.partialRecord(z.enum(EVENT_TYPES), rateLimitSchema).optional().describe("Events a minute, by type."),
});

export const fileSchema = z.object({
  $schema: z.string().optional(),
  version: z.literal([1, 2]).optional(),
  settings: settingsSchema.optional(),
  automations: z.partialRecord(z.enum([...EVENT_TYPES, "TodoStateChange"]), z.array(entrySchema)).optional(),
});

export type CommandAction = z.infer<typeof commandActionSchema>;
export type PromptAction = z.infer<typeof promptActionSchema>;
export type WebhookAction = z.infer<typeof webhookActionSchema>;
export type Action = z.infer<typeof actionSchema>;
export type Entry = z.infer<typeof entrySchema>;
export type PermissionMode = NonNullable<Entry["permissionMode"]>;
