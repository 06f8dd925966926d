import * as z from "zod";
import { EVENT_TYPES } from "./event-types.ts";

const name = z.string().min(1).max(256);

/** An event as a sender posts it. */
export const eventInputSchema = z.object({
  id: name.nullish().describe("An id seen before starts nothing. Set on receipt if missing."),
  type: z.string(),
  data: z.record(z.string(), z.unknown()).nullish(),
  time: z.iso.datetime({ offset: true }).nullish().describe("When it happened. Set on receipt if missing."),
  runner: name.nullish().describe("The machine that it came from."),
  depth: z.int().min(0).nullish().describe("How many runs led to it."),
  proof: name.optional().describe("Set by the sending machine, so that it can later recognise its own `data.cwd`."),
  payload: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("An agent's own hook payload, less what `data` holds."),
  guarded: z.boolean().optional().describe("The sending machine has already run the blocking automations."),
  truncated: z.boolean().optional().describe("The sender has already cut long strings."),
  matched: z
    .array(name)
    .max(1000)
    .optional()
    .describe("With `truncated`: the automations that it matched before that."),
});
export type EventInput = z.infer<typeof eventInputSchema>;

/** An event as the service keeps it and an action sees it. */
export const eventSchema = z.object({
  id: z.string(),
  type: z.enum(EVENT_TYPES),
  data: z.record(z.string(), z.unknown()),
  time: z.string(),
  runner: z.string().optional(),
  depth: z.int().optional(),
  proof: z.string().optional(),
  payload: z.record(z.string(), z.unknown()).optional(),
  guarded: z.boolean().optional(),
  truncated: z.boolean().optional().describe("Long strings were cut to fit the event in 64 KiB."),
});
export type AutomationEvent = z.infer<typeof eventSchema>;
