import * as z from "zod";

export const sharedTaskSchema = z.object({
  name: z.string(),
  prompt: z.string(),
  scheduleType: z.enum(["recurring", "once"]),
  rrule: z.string().optional(),
  scheduledAt: z.string().optional(),
  validFrom: z.string().optional(),
  validUntil: z.string().optional(),
});

const sensitiveKindSchema = z.enum(["credential", "key", "login", "webhook", "email", "phone", "id-number"]);

export const exportResultSchema = z.object({
  tasks: z.array(sharedTaskSchema),
  shared: z
    .union([sharedTaskSchema, z.array(sharedTaskSchema)])
    .describe("What to send: one task is an object, several are a bare array."),
  zones: z.array(z.string()).describe("The sender's zones, which the format cannot hold."),
  leftOut: z.array(z.object({ id: z.string(), name: z.string(), reason: z.string() })),
  sensitive: z.array(z.object({ name: z.string(), kind: sensitiveKindSchema, text: z.string() })),
});

const importWarningSchema = z.object({
  kind: z.enum(["placeholder", "path", "address", "secret", "past", "name"]),
  message: z.string(),
  text: z.string(),
  start: z.int().optional().describe("An offset into the prompt. Highlights are in order and never overlap."),
  end: z.int().optional(),
});

const importedTaskSchema = sharedTaskSchema.extend({
  frequency: z.string().describe('In the language asked for, such as "Weekly".'),
  description: z.string().describe("The rule in words."),
  timezone: z.string(),
  nextRuns: z.array(z.string()),
  warnings: z.array(importWarningSchema),
});

export const importPreviewSchema = z.object({ tasks: z.array(importedTaskSchema) });

export type SharedTask = z.infer<typeof sharedTaskSchema>;
export type SensitiveKind = z.infer<typeof sensitiveKindSchema>;
export type ExportResult = z.infer<typeof exportResultSchema>;
export type ImportWarning = z.infer<typeof importWarningSchema>;
export type ImportedTask = z.infer<typeof importedTaskSchema>;
export type ImportPreview = z.infer<typeof importPreviewSchema>;
