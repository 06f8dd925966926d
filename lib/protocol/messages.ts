import * as z from "zod";
import { exportResultSchema, importPreviewSchema } from "../share/format.ts";
import { catalogueNamesSchema } from "./catalogue.ts";
import {
  changeSchema,
  conflictSchema,
  contentSchema,
  handoverSchema,
  issueSchema,
  itemSchema,
} from "./configuration.ts";
import { eventInputSchema } from "./event.ts";
import { LIMITS } from "./limits.ts";
import { type RouteName, SCOPES } from "./routes.ts";
import { outcomeSchema, reasonSchema, runSchema, runStatusSchema } from "./run.ts";
import {
  awaitingTrustSchema,
  claimSchema,
  guardRunSchema,
  offerSchema,
  runIdSchema,
  runnerNameSchema,
} from "./work.ts";

const nothing = z.object({});
const id = z.string().min(1).max(256);
const language = z.enum(["en", "zh"]).optional();
const count = (most: number) => z.coerce.number<number>().int().min(0).max(most).optional();
const data = z.record(z.string(), z.unknown());
const caller = { runner: runnerNameSchema, claimToken: z.string().min(16).max(128) };
const hookName = z.string().regex(/^[\w][\w.-]{0,63}$/, 'must be up to 64 letters, digits, "_", "." and "-"');

const scheduleView = z.object({ description: z.string(), timezone: z.string(), nextRuns: z.array(z.string()) });

const automationView = itemSchema.extend({
  name: z.string(),
  enabled: z.boolean(),
  valid: z.boolean(),
  version: z.string().describe("To be given as a change's base."),
  issues: z.array(issueSchema).describe("With paths from the entry."),
  pausedReason: z.string().optional(),
  schedule: scheduleView.optional(),
  nextRunAt: z.string().nullable(),
  lastRunAt: z.string().nullable(),
  recent: z.array(z.object({ id: z.string(), status: runStatusSchema, at: z.string() })).describe("Newest first."),
  createdAt: z.string(),
  updatedAt: z.string(),
});
export type AutomationView = z.infer<typeof automationView>;

const tokenView = z.object({
  id: z.string(),
  scope: z.enum(SCOPES),
  name: z.string().optional(),
  createdAt: z.string(),
});
const inboundView = z.object({ name: z.string(), signed: z.boolean(), createdAt: z.string() });

const message = <I extends z.ZodType, O extends z.ZodType>(input: I, output: O) => ({ input, output });

export const MESSAGES = {
  emit: message(
    z.union([eventInputSchema, z.array(eventInputSchema).max(LIMITS.eventsPerRequest)]),
    z.object({ ids: z.array(z.string()) }),
  ),
  status: message(
    nothing,
    z.object({
      workspace: z.string(),
      now: z.string(),
      timezone: z.string().optional(),
      automations: z.int(),
      revision: z.int(),
      scope: z.enum(SCOPES),
      machine: z
        .string()
        .optional()
        .describe("The runner's name, where the caller is that machine's own console or CLI."),
      runners: z.array(
        z.object({
          name: z.string(),
          lastSeen: z.string(),
          online: z.boolean(),
          awaitingTrust: z.array(awaitingTrustSchema),
          fileProblem: z.string().optional().describe("Why its automations.json is not in force."),
        }),
      ),
      conflicts: z.array(conflictSchema.extend({ name: z.string(), current: contentSchema.nullable() })),
    }),
  ),
  diagnose: message(
    nothing,
    z.object({
      stuckRuns: z.array(
        z.object({ id: z.string(), automationId: z.string(), since: z.string(), target: z.string().optional() }),
      ),
      missingSchedules: z.array(z.string()).describe("Ids of automations that the scheduler has no schedule for."),
      overdueChores: z.int().describe("Work that the sweeper should have done minutes ago."),
    }),
  ),

  listAutomations: message(z.object({ language }), z.array(automationView)),
  getAutomation: message(z.object({ id, language }), automationView),
  testAutomation: message(
    z.object({ id, data: data.optional(), runner: runnerNameSchema.optional() }),
    z.object({ runId: z.string() }),
  ),
  edit: message(
    z.object({ changes: z.array(changeSchema).max(2 * LIMITS.automations) }),
    z.object({ schedules: z.array(scheduleView.extend({ id })).describe("Of the saved automations that have one.") }),
  ),
  sync: message(
    z.object({
      runner: runnerNameSchema,
      machine: z.string().max(64).optional().describe("Tells it from another machine of the same name."),
      timezone: z.string().max(64),
      instance: z.string().optional().describe("The service that the changes are meant for; another one only answers."),
      seen: z.int().describe("The highest revision that the machine has heard of."),
      tag: z.string().optional().describe("Of that revision, by which a service restored from a backup is told."),
      has: z.int().describe("The revision that the machine holds whole, apart from `changes`."),
      changes: z.array(changeSchema),
      catalogue: catalogueNamesSchema.optional(),
      handover: handoverSchema.optional(),
      savedAgoMs: z
        .number()
        .min(0)
        .optional()
        .describe("The age of the file, by which a one-off time was not yet past when saved."),
    }),
    z.object({
      instance: z.string(),
      tag: z.string().optional(),
      revision: z.int(),
      timezone: z.string().optional(),
      anchors: z.record(z.string(), z.number()).describe("Of each recurrence rule, by `anchorKey`."),
      applied: z
        .boolean()
        .describe("False where the changes were meant for another service, or for one since restored."),
      shared: z
        .object({ items: z.array(itemSchema), deleted: z.array(z.string()) })
        .optional()
        .describe("Absent where the machine lacks nothing."),
      conflicts: z.array(z.string()).describe("Ids whose change was set aside in a conflict."),
    }),
  ),
  settleConflict: message(z.object({ id, keep: z.enum(["current", "other"]) }), nothing),
  validate: message(
    contentSchema.extend({ id: id.optional(), language }),
    z.object({ valid: z.boolean(), name: z.string(), issues: z.array(issueSchema), schedule: scheduleView.optional() }),
  ),
  explain: message(
    eventInputSchema.pick({ type: true, data: true, time: true }),
    z.array(z.object({ id: z.string(), name: z.string(), fires: z.boolean(), reasons: z.array(reasonSchema) })),
  ),
  upcoming: message(
    z.object({ days: count(31) }),
    z.array(
      z.object({
        id: z.string(),
        name: z.string(),
        slots: z.array(z.string()).describe("Those whose conditions hold; at most 24 of each 24 hours."),
        more: z.int().describe("How many further slots were left out."),
      }),
    ),
  ),
  exportTasks: message(z.object({ ids: z.array(id) }), exportResultSchema),
  previewImport: message(
    z.object({ text: z.string(), timezone: z.string().optional(), language }),
    importPreviewSchema,
  ),

  history: message(
    z.object({
      automationId: id.optional(),
      unfinished: z.union([z.boolean(), z.stringbool()]).optional().describe("Only the runs that have not ended."),
      limit: count(2 * LIMITS.historyTotal),
      offset: count(2 * LIMITS.historyTotal),
    }),
    z.object({
      runs: z.array(runSchema),
      nextOffset: z.int().optional().describe("Present where the page was cut for its size."),
    }),
  ),
  getRun: message(z.object({ id: runIdSchema }), runSchema),
  cancelRun: message(z.object({ id: runIdSchema }), runSchema),

  poll: message(
    z.object({
      ...caller,
      awaitingTrust: z.array(awaitingTrustSchema).max(2 * LIMITS.automations),
      fileProblem: z.string().optional(),
      leaving: z.boolean().optional(),
    }),
    z.object({ offers: z.array(offerSchema), revision: z.int(), now: z.number(), doorbellUrl: z.string().optional() }),
  ),
  claim: message(z.object({ ...caller, ids: z.array(runIdSchema).max(LIMITS.claimsPerRequest) }), z.array(claimSchema)),
  report: message(
    z.object({
      ...caller,
      beats: z
        .array(z.object({ id: runIdSchema, question: z.string().optional() }))
        .optional()
        .describe("Runs that are still going, with what each waits for."),
      holds: z
        .array(z.object({ id: runIdSchema, reason: z.string() }))
        .optional()
        .describe("Runs that this runner cannot take yet."),
      results: z.array(z.object({ id: runIdSchema, outcome: outcomeSchema })).optional(),
      guardRuns: z.array(guardRunSchema).optional(),
    }),
    z.object({
      cancel: z.array(runIdSchema),
      finished: z.array(z.object({ id: runIdSchema, automationId: z.string(), at: z.number() })),
    }),
  ),

  createToken: message(
    z.object({ scope: z.enum(SCOPES), name: z.string().max(128).optional() }),
    tokenView.extend({ token: z.string() }),
  ),
  listTokens: message(nothing, z.array(tokenView)),
  revokeToken: message(z.object({ id }), nothing),
  createInbound: message(
    z.object({
      name: hookName,
      signed: z.boolean().optional().describe("Requires a GitHub-style X-Hub-Signature-256 header."),
    }),
    inboundView.extend({ path: z.string().describe("Under the service's URL."), signingSecret: z.string().optional() }),
  ),
  listInbound: message(nothing, z.array(inboundView)),
  revokeInbound: message(z.object({ name: hookName }), nothing),
  createTicket: message(nothing, z.object({ ticket: z.string() })),
  signIn: message(nothing, z.object({ token: z.string(), expiresAt: z.string() })),

  approveRun: message(
    z.object({ id: runIdSchema, question: z.string().describe("The run's `error`, as the user saw it.") }),
    nothing,
  ),
  handOver: message(z.object({ to: z.string().max(2048) }), handoverSchema),
} satisfies Record<RouteName, unknown>;

export type Input<N extends RouteName> = z.input<(typeof MESSAGES)[N]["input"]>;
export type Output<N extends RouteName> = z.output<(typeof MESSAGES)[N]["output"]>;
