import { setTimeout as delay } from "node:timers/promises";
import type { PromptRequest } from "../../client/host-protocol.ts";
import { MINUTE } from "../../protocol/limits.ts";
import { Refusal } from "../../protocol/refusal.ts";
import type { ActionResult } from "../../protocol/run.ts";
import type { ActionContext } from "../actions/context.ts";
import type { Connection } from "../catalogue.ts";
import { attempt, OFFLINE } from "./attempt.ts";
import { chooseAgent, requireOwnKey } from "./connection.ts";

const RETRY_FOR = 5 * MINUTE;
const UNKNOWN_MODEL =
  /\bmodels?\b.{0,200}(not found|not_found|not exist|not supported|not accepted)|(unknown|invalid|not a valid) model|model_not_found/is;

/**
 * Runs a prompt with the agent that serves its connection. As long as the agent has done nothing, it tries again
 * while the network is not up, and with the default model in place of one that is unknown.
 */
export async function promptAgent(
  request: PromptRequest,
  text: string,
  connection: Connection | undefined,
  context: ActionContext,
): Promise<ActionResult> {
  const agent = chooseAgent(context.place, connection);
  if (!agent.known && request.permissionMode === "safe") {
    throw new Refusal(
      "forbidden",
      `"safe" cannot be ensured for the agent "${agent.name}". Use Claude Code, Codex, Gemini CLI or opencode, or set "permissionMode" to "ask" or "allow-all".`,
    );
  }
  requireOwnKey(context.place, agent);
  const giveUp = Date.now() + RETRY_FOR;
  const fallbacks = [...new Set([request.model, agent.connection.defaultModel, undefined])];
  const modelNotes: string[] = [];
  let retryNotes: string[] = [];
  for (let model = fallbacks.shift(), retries = 0; ; ) {
    const { acted, ...result } = await attempt({ ...request, model }, text, agent, context).catch((error) => {
      if (!(error instanceof Refusal && error.passing)) throw error;
      return { status: "failed" as const, output: "", error: error.message, notes: [], acted: false };
    });
    const ended = () => ({ ...result, notes: [...modelNotes, ...retryNotes, ...result.notes] });
    if (result.status !== "failed" || acted || context.signal.aborted) return ended();
    if (OFFLINE.test(result.error ?? "")) {
      const pause = Math.min(1000 * 2 ** retries++, 30_000);
      retryNotes = [`${retries === 1 ? "One attempt" : `${retries} attempts`} failed to connect: ${result.error}`];
      const waited = Date.now() + pause < giveUp && (await delay(pause, true, context).catch(() => false));
      if (!waited) return ended();
    } else if (model && UNKNOWN_MODEL.test(result.error ?? "")) {
      modelNotes.push(`The model "${model}" is unknown, so the default was used. (${result.error})`);
      model = fallbacks.shift();
    } else {
      return ended();
    }
  }
}
