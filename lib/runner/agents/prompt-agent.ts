import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { PromptRequest } from "../../client/host-protocol.ts";
import { MINUTE } from "../../protocol/limits.ts";
import { messageOf, Refusal } from "../../protocol/refusal.ts";
import type { ActionResult } from "../../protocol/run.ts";
import type { ActionContext } from "../actions/context.ts";
import { userEnvironment } from "../actions/process.ts";
import type { Connection } from "../catalogue.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { type Agent, chooseAgent, requireOwnKey } from "./connection.ts";
import type { Driver, ToolServer } from "./driver.ts";
import { gemini } from "./gemini.ts";
import type { AgentName } from "./installed.ts";
import { opencode } from "./opencode.ts";
import { holdSession } from "./session.ts";
import { mcpServer, sortTools } from "./sources.ts";

const DRIVERS: Record<AgentName, Driver> = { claude, codex, gemini, opencode };
const RETRY_FOR = 5 * MINUTE;
const OFFLINE =
  /ENOTFOUND|EAI_AGAIN|ECONN(REFUSED|RESET)|E(NET|HOST)UNREACH|ENETDOWN|ETIMEDOUT|fetch failed|(unable to|cannot) connect|connection ?(error|refused|failed)|error sending request/i;

async function toolServers(request: PromptRequest, env: NodeJS.ProcessEnv, context: ActionContext, notes: string[]) {
  const lacking = request.sources.filter((slug) => !request.mcpServers.some((source) => source.slug === slug));
  notes.push(...lacking.map((slug) => `The source @${slug} names no MCP server, so only the host app can use it.`));
  const servers = request.mcpServers.map(async (source, index): Promise<ToolServer[]> => {
    const server = mcpServer(source, index);
    if (request.permissionMode === "allow-all") return [{ server, readOnly: [], others: [] }];
    try {
      return [{ server, ...(await sortTools(source, { ...context, env })) }];
    } catch (error) {
      const message = `The source @${source.slug} could not be reached: ${messageOf(error)}`;
      if (OFFLINE.test(message)) throw new Refusal("unavailable", message);
      notes.push(message);
      return [];
    }
  });
  const found = (await Promise.all(servers)).flat();
  if (request.permissionMode === "safe") {
    const useless = found.filter(({ readOnly, others }) => readOnly.length === 0 && others.length > 0);
    notes.push(...useless.map(({ server }) => `@${server.name} marks no tool as read-only, so "safe" can use none.`));
  }
  return found;
}

async function attempt(request: PromptRequest, text: string, agent: Agent, context: ActionContext) {
  const { place } = context;
  const { permissionMode: mode, cwd, model, labels } = request;
  const { connection, known } = agent;
  const chain = {
    XIANTONG_DEPTH: String(request.depth),
    XIANTONG_RUN_ID: request.runId,
    XIANTONG_HOME: place.home,
    XIANTONG_WORKSPACE_ID: place.workspace,
  };
  const env = { ...userEnvironment(place), ...connection.env, ...chain };
  const notes: string[] = [];
  const servers = await toolServers(request, env, context, notes);
  await mkdir(place.stateDir, { recursive: true, mode: 0o700 });
  const scratch = await mkdtemp(join(place.stateDir, "session-"));
  try {
    const setup = { place, cwd, mode, connection, model, env, servers, hidden: [place.privateDir], scratch };
    const launch = known ? DRIVERS[known](setup) : { args: [], env: {} };
    const result = await holdSession(
      {
        model,
        mcpServers: servers.map(({ server }) => server),
        ...launch,
        args: [...(connection.args ?? []), ...launch.args],
        env: { ...env, ...launch.env },
        agent,
        text,
        labels,
      },
      context,
    );
    return { ...result, notes: [...notes, ...(launch.notes ?? []), ...(result.notes ?? [])] };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Runs a prompt with the agent that serves its connection, trying again while the network is not up yet. */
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
  for (let tries = 1, retried: string[] = []; ; tries++) {
    const { acted, ...result } = await attempt(request, text, agent, context).catch((error) => {
      if (!(error instanceof Refusal && error.passing)) throw error;
      return { status: "failed" as const, output: "", error: error.message, notes: [], acted: false };
    });
    const offline = result.status === "failed" && !acted && OFFLINE.test(result.error ?? "");
    const pause = Math.min(500 * 2 ** tries, 30_000);
    const notes = [...retried, ...result.notes];
    if (!offline || Date.now() + pause > giveUp) return { ...result, notes };
    retried = [`${tries === 1 ? "One attempt" : `${tries} attempts`} failed to connect: ${result.error}`];
    if (!(await delay(pause, true, { signal: context.signal }).catch(() => false)))
      return { ...result, notes: retried };
  }
}
