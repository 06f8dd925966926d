import * as z from "zod";
import { eventSchema } from "./event.ts";
import { outcomeSchema, reasonSchema } from "./run.ts";

/** A runner puts run ids in file names, so it takes no others. */
export const runIdSchema = z.string().regex(/^[0-9a-f]{20}$/, "must be a run's id: 20 hexadecimal digits");
export const runnerNameSchema = z.string().min(1).max(256);

/** A run that can be claimed. It names an automation and never carries what to do: the runner has that itself. */
export const offerSchema = z.object({
  id: runIdSchema,
  automationId: z.string(),
  at: z.number().describe("With `seq`, its place in a queue."),
  seq: z.number(),
  revision: z.number().describe("The configuration that it was matched against."),
  target: z.string().optional().describe("The only runner that may take it."),
  test: z.boolean().optional(),
});
export type Offer = z.infer<typeof offerSchema>;

/** What the doorbell says. Losing it only delays: a poll finds all the same. */
export const ringSchema = z.object({
  offers: z.array(offerSchema).optional(),
  revision: z.number().optional().describe("The configuration has changed."),
  cancel: z.array(runIdSchema).optional(),
  ended: z.array(runIdSchema).optional().describe("The service has ended or recorded these runs."),
  released: z.array(z.string()).optional().describe("These automations' queues can move on."),
});
export type Ring = z.infer<typeof ringSchema>;

export const claimSchema = z.discriminatedUnion("result", [
  z.object({
    id: runIdSchema,
    result: z.literal("granted"),
    automationId: z.string(),
    event: eventSchema,
    startWithinMs: z.number(),
  }),
  z.object({ id: runIdSchema, result: z.literal("busy").describe("An earlier run of its automation is still going.") }),
  z.object({ id: runIdSchema, result: z.literal("gone").describe("Another runner has it, or it has ended.") }),
]);
export type Claim = z.infer<typeof claimSchema>;

/** A run of a blocking automation, which took place before the service knew of it. */
export const guardRunSchema = z.object({
  automationId: z.string().min(1).max(256),
  automationName: z.string(),
  event: eventSchema,
  reasons: z.array(reasonSchema),
  outcome: outcomeSchema,
});
export type GuardRun = z.infer<typeof guardRunSchema>;

export const awaitingTrustSchema = z.object({ id: z.string(), name: z.string(), reason: z.string() });
export type AwaitingTrust = z.infer<typeof awaitingTrustSchema>;
