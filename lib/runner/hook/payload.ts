import { type EventType, eventTypeOf, isAgentEvent } from "../../protocol/event-types.ts";

export type Payload = Record<string, unknown>;

const GEMINI_EVENTS = new Map<string, EventType>([
  ["BeforeTool", "PreToolUse"],
  ["AfterTool", "PostToolUse"],
  ["BeforeAgent", "UserPromptSubmit"],
  ["AfterAgent", "Stop"],
  ["PreCompress", "PreCompact"],
]);

/** Each key of an event's data, and the key of a hook payload that it comes from. */
const FIELDS = {
  sessionId: "session_id",
  cwd: "cwd",
  toolName: "tool_name",
  toolInput: "tool_input",
  toolResponse: "tool_response",
  error: "error",
  prompt: "prompt",
  source: "source",
  model: "model",
  reason: "reason",
  agentId: "agent_id",
  agentType: "agent_type",
  message: "message",
  title: "title",
  trigger: "trigger",
};

const MODES = new Map([
  ["plan", "safe"],
  ["default", "ask"],
  ["acceptEdits", "ask"],
  ["bypassPermissions", "allow-all"],
]);

/** The event in a payload of Claude Code, Codex or Gemini CLI. Undefined for the events that are none of ours. */
export function eventOf(name: string, payload: Payload) {
  let type = GEMINI_EVENTS.get(name) ?? eventTypeOf(name);
  if (!type || !isAgentEvent(type)) return undefined;
  const data: Record<string, unknown> = {};
  const rest = { ...payload };
  for (const [key, field] of Object.entries(FIELDS)) {
    if (payload[field] !== undefined) data[key] = payload[field];
    delete rest[field];
  }
  if (MODES.has(String(payload.permission_mode))) data.permissionMode = MODES.get(String(payload.permission_mode));
  // Gemini CLI has one event for both outcomes of a tool.
  const failure = name === "AfterTool" && (payload.tool_response as { error?: { message?: string } } | null)?.error;
  if (failure) [type, data.error] = ["PostToolUseFailure", failure.message ?? failure];
  return { type, data, payload: rest };
}

/** The agent's payload again, so that existing hook scripts can read it. */
export function payloadOf({ data, payload }: { data: Record<string, unknown>; payload: Payload }): Payload {
  const fields = Object.entries(FIELDS).filter(([key]) => key in data);
  return { ...payload, ...Object.fromEntries(fields.map(([key, field]) => [field, data[key]])) };
}
