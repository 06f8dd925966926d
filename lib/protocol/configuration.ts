import * as z from "zod";

/** `settings` is synced like an automation, under this id. */
export const SETTINGS_ID = "$settings";

export const issueSchema = z.object({
  severity: z.enum(["error", "warning"]),
  path: z.string(),
  line: z.int().optional(),
  column: z.int().optional(),
  message: z.string(),
  fix: z.string().optional(),
});
export type Issue = z.infer<typeof issueSchema>;

const id = z.string().min(1).max(256);

/** An entry of the file, valid or not, with the event name that it stands under. */
export const contentSchema = z.object({ event: z.string().max(256), entry: z.record(z.string(), z.unknown()) });
export type Content = z.infer<typeof contentSchema>;

export const itemSchema = contentSchema.extend({ id });
export type Item = z.infer<typeof itemSchema>;

export const changeSchema = z.object({
  id,
  bases: z.array(z.string()).max(64).describe("The versions that this change may replace; none for a new automation."),
  next: contentSchema.nullable().describe("Null deletes."),
});
export type Change = z.infer<typeof changeSchema>;

/** The side of a concurrent edit that is not in force. It is kept until someone settles the conflict. */
export const conflictSchema = z.object({
  id: z.string(),
  automationId: z.string(),
  other: contentSchema.nullable().describe("Null where the other side deleted it."),
  from: z.string().optional().describe("The machine that made the other version, where known."),
  at: z.string(),
});
export type Conflict = z.infer<typeof conflictSchema>;

/** What a new service needs in order to carry on another's schedules: each anchor, and where its slots end. */
export const handoverSchema = z.array(z.object({ id, anchor: z.number(), through: z.number() }));
export type Handover = z.infer<typeof handoverSchema>;
