import { EVENT_TYPES, isAgentEvent } from "../protocol/event-types.ts";
import type { Context } from "./context.ts";
import { create, remove, update } from "./edit.ts";
import { advertisedCall, parseArguments, parseCall, validateSchema } from "./input.ts";
import { portableSchema } from "./portable-schema.ts";
import { list, validate, view } from "./read.ts";
import { history, test } from "./runs.ts";
import { exportMode, importMode } from "./share.ts";

const MODES = { list, view, create, update, delete: remove, test, history, export: exportMode, import: importMode };
const events = (ofAgents: boolean) => EVENT_TYPES.filter((type) => isAgentEvent(type) === ofAgents).join(", ");

// Claude Code cuts a description after 2,048 characters.
const DESCRIPTION = `Manages the user's xiantong automations: scheduled tasks, reminders, and commands or webhooks that run on events. Use this, and never edit automations.json.
A task is a scheduled prompt: {"mode":"create","name":"Daily report","prompt":"...","scheduleType":"recurring","rrule":"FREQ=DAILY;BYHOUR=21;BYMINUTE=0"}, or "once" with scheduledAt. Times are local: do not convert them to UTC. "list" gives the time now.
Any other kind takes event and automation: {"mode":"create","event":"LabelAdd","automation":{"matcher":"^urgent$","actions":[{"type":"command","command":"echo \\"$XIANTONG_LABEL\\" >> ~/labels.log"}]}}
App events: ${events(false)}.
Agent events, which take no prompt action: ${events(true)}. With blocking: true one is a guard, and exit status 2 denies.
list: filter by query, event or status.
view, delete: by id.
update: id, and only what changes. status pauses or resumes. A new rrule, cron or scheduledAt replaces the schedule. null, or a name in remove, clears a field.
test: runs it now, for real. history: its runs.
export: share JSON, by id, query or all. import: previews shared JSON or a Codex automation.toml in text; once the user agrees, repeat it with confirm.
The default permissionMode, safe, only reads, notifies and appends to .log files. Another mode, a webhook, a sandbox or a change to a guard waits for the user to run \`xta trust\`.
Tell the user the reply's zone, next runs and notes.`;

interface Tool {
  listing(): { title: string; description: string; inputSchema: { type: "object" }; annotations: object };
  call(context: Context, given: Record<string, unknown>): object | Promise<object>;
}

export const TOOLS: Record<string, Tool> = {
  automation_update: {
    listing: () => ({
      title: "Manage automations",
      description: DESCRIPTION,
      inputSchema: portableSchema(advertisedCall),
      annotations: { readOnlyHint: false, destructiveHint: true },
    }),
    call(context, given) {
      const call = parseCall(given);
      return MODES[call.mode]({ ...context, language: call.language ?? context.language }, call);
    },
  },
  config_validate: {
    listing: () => ({
      title: "Validate automations",
      description: "Checks the workspace's automations.json, and gives each issue with its path, line and fix.",
      inputSchema: portableSchema(validateSchema),
      annotations: { readOnlyHint: true, openWorldHint: false },
    }),
    call: (context, given) => validate(context, parseArguments(validateSchema, given)),
  },
};
