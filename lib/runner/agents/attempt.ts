import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { PromptRequest } from "../../client/host-protocol.ts";
import { messageOf, Refusal } from "../../protocol/refusal.ts";
import type { ActionContext } from "../actions/context.ts";
import { userEnvironment } from "../actions/process.ts";
import { hiddenPaths } from "../actions/sandbox-paths.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import type { Agent } from "./connection.ts";
import type { Driver, ToolServer } from "./driver.ts";
import { gemini } from "./gemini.ts";
import type { AgentName } from "./installed.ts";
import { opencode } from "./opencode.ts";
import { serveReadOnlyShell } from "./read-only-shell.ts";
import { holdSession } from "./session.ts";
import { mcpServer, sortTools } from "./sources.ts";

const DRIVERS: Record<AgentName, Driver> = { claude, codex, gemini, opencode };
export const OFFLINE =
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

/** Gathers the tools of a session, sets the agent up for the permission mode, and holds the session. */
export async function attempt(request: PromptRequest, text: string, agent: Agent, context: ActionContext) {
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
  // Codex reads through a sandboxed shell of its own.
  const shell = known && known !== "codex" && mode !== "allow-all" ? await serveReadOnlyShell(context) : undefined;
  try {
    if (shell) servers.push(shell);
    const skillFolders = request.skills.map(({ path }) => dirname(path));
    const setup = {
      place,
      cwd,
      mode,
      connection,
      model,
      env,
      servers,
      skillFolders,
      hidden: hiddenPaths(place),
      scratch,
    };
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
    await shell?.close();
    await rm(scratch, { recursive: true, force: true });
  }
}
