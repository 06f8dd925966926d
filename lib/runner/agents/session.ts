import { Readable, Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import * as acp from "@agentclientprotocol/sdk";
import { messageOf, Refusal } from "../../protocol/refusal.ts";
import type { ActionResult } from "../../protocol/run.ts";
import type { ActionContext } from "../actions/context.ts";
import { startAgent } from "./agent-process.ts";
import type { Agent } from "./connection.ts";
import type { Launch } from "./driver.ts";
import { notApproved } from "./host-app.ts";
import { selectMode, selectModel } from "./session-options.ts";
import { Transcript } from "./transcript.ts";

const AUTH_REQUIRED = -32000;
const FAREWELL_MS = 2000;

export interface SessionPlan extends Launch {
  agent: Agent;
  mcpServers: acp.McpServer[];
  text: string;
  labels: string[];
}

function explain(error: unknown, { name }: Agent) {
  if (!(error instanceof acp.RequestError)) return messageOf(error);
  const data = error.data as { details?: unknown; message?: unknown } | undefined;
  const detail = [data, data?.details, data?.message].find((each) => typeof each === "string");
  const message = detail && !error.message.includes(detail) ? `${error.message}: ${detail}` : error.message;
  return error.code === AUTH_REQUIRED
    ? `${message} (give ${name} a valid API key in the runner's environment)`
    : message;
}

function choose({ options }: acp.RequestPermissionRequest, allowed: boolean): acp.RequestPermissionResponse {
  // Never an "always": agents write those into the user's settings.
  const option = options.find(({ kind }) => kind === (allowed ? "allow_once" : "reject_once"));
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
}

/** One session of one agent process, which is gone when this returns. */
export async function holdSession(
  plan: SessionPlan,
  context: ActionContext,
): Promise<ActionResult & { acted: boolean }> {
  context.signal.throwIfAborted();
  const mode = context.automation.permissionMode;
  const transcript = new Transcript();
  const refused: string[] = [];
  const stopped = Promise.withResolvers<never>();
  let session: ActionResult["session"];

  async function permit(request: acp.RequestPermissionRequest) {
    transcript.acted = true;
    if (mode === "allow-all") return true;
    const call = transcript.describe(request.toolCall);
    if (mode === "safe") refused.push(call);
    else if (await context.ask(call)) return true;
    else stopped.reject(new Refusal("forbidden", notApproved(call)));
    return false;
  }

  const running = await startAgent(plan.agent.program, plan, context);
  const { stdin, stdout } = running.child;
  const connection = acp
    .client({ name: "xta" })
    .onRequest("session/request_permission", async ({ params }) => choose(params, await permit(params)))
    .onNotification("session/update", ({ params }) => {
      if (params.sessionId === session?.id) transcript.add(params.update);
    })
    .connect(acp.ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout) as ReadableStream<Uint8Array>));
  const { agent } = connection;

  async function talk() {
    // Without notices, an agent mixes its own warnings into the model's text.
    const clientCapabilities = { session: { notices: {} } };
    await agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities });
    const created = await agent.request("session/new", {
      cwd: context.cwd,
      mcpServers: plan.mcpServers,
      _meta: plan.meta,
    });
    const { sessionId } = created;
    session = { id: sessionId, agent: plan.agent.name, labels: plan.labels };
    session.model = await selectModel(agent, created, plan.model);
    if (plan.modeId) await selectMode(agent, created, plan.modeId);
    return agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text: plan.text }] });
  }

  const abort = () => stopped.reject(context.signal.reason);
  if (context.signal.aborted) abort();
  context.signal.addEventListener("abort", abort);
  // A child of the agent may keep the pipes open. The pause lets its last words arrive.
  const died = running.exited.then(async (how) => {
    await delay(200);
    return new Error(`${plan.agent.name} exited with ${how} before the session ended. ${running.stderr()}`.trim());
  });
  void died.then(stopped.reject);

  let end: Pick<ActionResult, "status" | "error">;
  let turnOver = false;
  try {
    const { stopReason } = await Promise.race([talk(), stopped.promise]);
    turnOver = true;
    const error = transcript.failure(stopReason);
    const gaveUp = refused.length > 0 && (stopReason === "cancelled" || (!error && !transcript.finalText));
    if (gaveUp)
      end = { status: "blocked", error: `"safe" does not allow this: ${refused.at(-1)}. Use "ask" or "allow-all".` };
    else end = error ? { status: "failed", error } : { status: "succeeded" };
  } catch (thrown) {
    const error = connection.signal.aborted
      ? await Promise.race([died, delay(FAREWELL_MS, thrown, { ref: false })])
      : thrown;
    end = { status: error instanceof Refusal ? "blocked" : "failed", error: explain(error, plan.agent) };
  }
  context.signal.removeEventListener("abort", abort);
  const output = transcript.finalText;
  await running.end(async () => {
    if (session && !turnOver) agent.notify("session/cancel", { sessionId: session.id }).catch(() => {});
    // Closing the session lets the agent save it and run its last hooks.
    const closed = session && agent.request("session/close", { sessionId: session.id }).catch(() => {});
    await Promise.race([closed, running.exited, delay(FAREWELL_MS, undefined, { ref: false })]);
    connection.close();
  });
  const notes = refused.slice(0, 5).map((call) => `Refused in "safe": ${call.slice(0, 200)}`);
  return { ...end, output: end.error?.includes(output) ? "" : output, notes, session, acted: transcript.acted };
}
