interface EventKind {
  origin: "app" | "agent" | "service";
  /** The key of `data` that a matcher tests. Without one, every event of the type matches. */
  subject?: string;
  /** The type's own keys of `data`, with the values that a test run gets. */
  sample: Record<string, unknown>;
}

const app = (subject: string | undefined, sample: EventKind["sample"]): EventKind => ({
  origin: "app",
  subject,
  sample,
});
const agent = (subject: string | undefined, sample: EventKind["sample"]): EventKind => ({
  origin: "agent",
  subject,
  sample,
});
const tool = agent("toolName", { toolName: "Bash", toolInput: { command: "ls" }, toolResponse: "", error: "" });
const subagent = agent("agentType", { agentId: "sample", agentType: "general-purpose" });

export const EVENT_KINDS = {
  LabelAdd: app("label", { label: "sample" }),
  LabelRemove: app("label", { label: "sample" }),
  LabelConfigChange: app(undefined, {}),
  PermissionModeChange: app("newMode", { oldMode: "safe", newMode: "ask" }),
  FlagChange: app("isFlagged", { isFlagged: true }),
  SessionStatusChange: app("newState", { oldState: "todo", newState: "done" }),
  SchedulerTick: { origin: "service", sample: { localTime: "09:00", localDate: "2030-01-01" } },
  Webhook: app("hook", { hook: "sample", body: {} }),
  RunFinished: app("status", {
    automationId: "sample",
    automationName: "Sample",
    runId: "sample",
    status: "succeeded",
    error: "",
    output: "",
  }),
  PreToolUse: tool,
  PostToolUse: tool,
  PostToolUseFailure: tool,
  PermissionRequest: tool,
  UserPromptSubmit: agent("prompt", { prompt: "A sample prompt" }),
  SessionStart: agent("source", { source: "startup", model: "sample" }),
  SessionEnd: agent("reason", { reason: "other" }),
  SubagentStart: subagent,
  SubagentStop: subagent,
  Notification: agent("message", { message: "A sample message", title: "Sample" }),
  PreCompact: agent("trigger", { trigger: "manual" }),
  Setup: agent("trigger", { trigger: "init" }),
  Stop: agent(undefined, {}),
} satisfies Record<string, EventKind>;

export type EventType = keyof typeof EVENT_KINDS;
export const EVENT_TYPES = Object.keys(EVENT_KINDS) as [EventType, ...EventType[]];

/** Keys that describe the session, which any event may carry. */
export const SESSION_KEYS = [
  "sessionId",
  "sessionName",
  "cwd",
  "labels",
  "permissionMode",
  "sessionStatus",
  "isFlagged",
];

export const kindOf = (type: EventType): EventKind => EVENT_KINDS[type];
export const isAgentEvent = (type: EventType) => kindOf(type).origin === "agent";

/** The event type that a name stands for; `TodoStateChange` is another name for `SessionStatusChange`. */
export function eventTypeOf(name: string): EventType | undefined {
  if (name === "TodoStateChange") return "SessionStatusChange";
  return Object.hasOwn(EVENT_KINDS, name) ? (name as EventType) : undefined;
}

export function defaultRateLimit(type: EventType) {
  return isAgentEvent(type) || type === "Webhook" || type === "RunFinished" ? 600 : 10;
}

export function defaultMaxLateMinutes(type: EventType) {
  if (type === "SchedulerTick") return 360;
  return isAgentEvent(type) ? 10_080 : 1440;
}
