import type { SessionUpdate, StopReason, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { clip, collectOutput } from "../../rules/output.ts";

const STOPPED: Record<Exclude<StopReason, "end_turn">, string> = {
  max_tokens: "The model ran out of tokens before it finished.",
  max_turn_requests: "The agent reached its limit of model requests before it finished.",
  refusal: "The model refused to go on.",
  cancelled: "The agent cancelled the session.",
};

// Some agents relay a provider's error as the model's answer, and then end the turn as usual.
const ERROR_AS_ANSWER =
  /^\[?(?:(?:Failed to authenticate\. )?API Error:|unexpected status [45]\d\d\b|Error: (?:HTTP )?[45]\d\d\b|stream disconnected before completion)[^\n]*$/;

// Gemini CLI announces a change of mode as if the model had said it.
const MODE_CHANGE = /^\[MODE_UPDATE\] \w+$/;

/** What a session has said and done so far. */
export class Transcript {
  /** Whether a tool has been called, after which a second attempt could repeat its effect. */
  acted = false;
  private text = collectOutput();
  private messageId?: string | null;
  private superseded = false;
  private broken = false;
  private calls = new Map<string, ToolCallUpdate>();

  /** The last message; earlier ones only narrate the work. */
  get finalText() {
    return this.text.text().trim();
  }

  add(update: SessionUpdate) {
    if (update.sessionUpdate === "tool_call") {
      this.acted = true;
      this.superseded = true;
      this.calls.set(update.toolCallId, update);
    } else if (update.sessionUpdate === "tool_call_update") {
      if (update.status === "completed" || update.status === "failed") this.calls.delete(update.toolCallId);
      else this.calls.set(update.toolCallId, { ...this.calls.get(update.toolCallId), ...update });
    } else if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
      const fresh = this.superseded || update.messageId !== this.messageId;
      if ((fresh && !update.content.text.trim()) || MODE_CHANGE.test(update.content.text)) return;
      if (fresh) this.text = collectOutput();
      this.text.add(update.content.text);
      this.messageId = update.messageId;
      this.superseded = false;
    } else if (update.sessionUpdate === "session_info_update") {
      const codex = update._meta?.codex as { threadStatus?: { type?: string } } | undefined;
      if (codex?.threadStatus?.type === "systemError") this.broken = true;
    }
  }

  /** Why a turn that stopped for this reason is not a success. */
  failure(stopReason: StopReason): string | undefined {
    if (this.broken || ERROR_AS_ANSWER.test(this.finalText)) return this.finalText || "The agent reported an error.";
    if (stopReason !== "end_turn") return STOPPED[stopReason];
    return this.acted || this.finalText ? undefined : "The agent ended the session without an answer.";
  }

  /** A tool call in the words that the user approves: an agent's title alone may hide the command. */
  describe(call: ToolCallUpdate) {
    const announced = this.calls.get(call.toolCallId);
    const title = call.title ?? announced?.title ?? call.name ?? "A tool call";
    const content = (call.content ?? announced?.content)?.flatMap((part) => {
      if (part.type === "diff") return `${part.path}: ${part.newText}`;
      return part.type === "content" && part.content.type === "text" ? part.content.text : [];
    });
    const input = [call.rawInput, announced?.rawInput, content].find((each) => Object.keys(each ?? {}).length > 0);
    return clip(input ? `${title} ${JSON.stringify(input)}` : title, 4000);
  }
}
