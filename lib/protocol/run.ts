import * as z from "zod";
import { eventSchema } from "./event.ts";

const OPEN = ["queued", "running", "waiting"] as const;
const ACTION_ENDS = ["succeeded", "failed", "blocked", "skipped", "cancelled"] as const;
const ENDS = [...ACTION_ENDS, "missed", "lost"] as const;

export const runStatusSchema = z.enum([...OPEN, ...ENDS]);
export type RunStatus = z.infer<typeof runStatusSchema>;

/** One line of the answer to "why did it fire, or not?". */
export const reasonSchema = z.object({
  path: z.string().describe("What was judged, such as `matcher` or `conditions[0].conditions[1]`."),
  holds: z.boolean(),
  message: z.string(),
});
export type Reason = z.infer<typeof reasonSchema>;

const sessionSchema = z.object({
  id: z.string(),
  agent: z.string(),
  model: z.string().optional(),
  labels: z.array(z.string()),
});
export type Session = z.infer<typeof sessionSchema>;

/** What one action did in one folder. */
const actionResultSchema = z.object({
  status: z.enum(ACTION_ENDS),
  output: z.string().describe("A command's standard output, a session's final text, or a webhook's captured response."),
  stderr: z.string().optional(),
  error: z.string().optional().describe("Why it did not succeed."),
  exitCode: z.int().optional(),
  protection: z
    .string()
    .optional()
    .describe("What confined a command: `bubblewrap`, `sandbox-exec`, `allowlist` or `none`."),
  notes: z.array(z.string()).optional(),
  session: sessionSchema.optional(),
});
export type ActionResult = z.infer<typeof actionResultSchema>;

const stepSchema = actionResultSchema.extend({
  action: z.int().describe("The action's place in `actions`."),
  type: z.enum(["command", "prompt", "webhook"]),
  cwd: z.string().optional(),
  durationMs: z.number(),
});
export type Step = z.infer<typeof stepSchema>;

/** How a runner says that a run ended. */
export const outcomeSchema = z.object({
  status: z.enum(ENDS),
  error: z.string().optional(),
  steps: z.array(stepSchema),
});
export type Outcome = z.infer<typeof outcomeSchema>;

export const runSchema = z.object({
  id: z.string(),
  automationId: z.string(),
  automationName: z.string(),
  status: runStatusSchema,
  error: z.string().nullable().describe("Why it did not succeed, or what it waits for."),
  output: z.string().describe("What all steps printed."),
  count: z.int().optional().describe("How many slots or events this one record stands for."),
  test: z.boolean().optional(),
  runner: z.string().optional(),
  createdAt: z.string(),
  startedAt: z.string().optional(),
  finishedAt: z.string().optional(),
  deadline: z.string().describe("The latest time at which it may start."),
  event: eventSchema,
  reasons: z.array(reasonSchema),
  steps: z.array(stepSchema),
});
export type Run = z.infer<typeof runSchema>;
