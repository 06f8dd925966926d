import type { PromptAction } from "../../config/schema.ts";
import { LIMITS, MINUTE } from "../../protocol/limits.ts";
import { messageOf, Refusal } from "../../protocol/refusal.ts";
import type { ActionResult } from "../../protocol/run.ts";
import { clip } from "../../rules/output.ts";
import { promptHostApp } from "../agents/host-app.ts";
import { prepareRequest, promptText } from "../agents/request.ts";
import { withTimeLimit } from "../agents/time-limit.ts";
import type { ActionContext } from "./context.ts";

export { type FoundAgent, findAgents } from "../agents/installed.ts";

async function converse(action: PromptAction, context: ActionContext): Promise<ActionResult> {
  let notes: string[] = [];
  try {
    context.signal.throwIfAborted();
    const { request, connection, ...prepared } = prepareRequest(action, context);
    notes = prepared.notes;
    const result =
      (await promptHostApp(request, context)) ??
      (await (
        await import("../agents/prompt-agent.ts")
      ).promptAgent(request, promptText(action, request), connection, context));
    return { ...result, notes: [...notes, ...(result.notes ?? [])] };
  } catch (error) {
    const blocked = error instanceof Refusal && error.code === "forbidden";
    return { status: blocked ? "blocked" : "failed", output: "", error: messageOf(error), notes };
  }
}

/** Holds one conversation: in the host app if one is listening, else with an agent on this machine. */
export async function runPrompt(action: PromptAction, context: ActionContext): Promise<ActionResult> {
  const timeout = action.timeout ?? 30 * MINUTE;
  const limit = withTimeLimit(context, timeout);
  const { notes, ...rest } = await converse(action, limit.context).finally(limit.end);
  const result = {
    ...rest,
    output: clip(rest.output, LIMITS.outputBytes),
    ...(rest.error && { error: clip(rest.error, 4096) }),
    ...(notes?.length && { notes }),
  };
  if (result.status === "succeeded") return result;
  if (context.signal.aborted) return { ...result, status: "cancelled", error: messageOf(context.signal.reason) };
  if (!limit.context.signal.aborted) return result;
  return { ...result, status: "failed", error: `The session timed out after ${timeout} ms.` };
}
