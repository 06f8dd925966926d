import type { McpServer } from "@agentclientprotocol/sdk";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import type { PromptSource } from "../../client/host-protocol.ts";
import type { Place } from "../place.ts";
import { defined, type ToolServer } from "./driver.ts";

const pairs = (values: Record<string, string>) => Object.entries(values).map(([name, value]) => ({ name, value }));

/** Agents join a server's name to its tools' names with underscores, and models take only ASCII ones. */
export function mcpServer(source: PromptSource, index: number): McpServer {
  const name = /^[\w.-]+$/.test(source.slug) ? source.slug.replace(/[_.]/g, "-") : `source-${index + 1}`;
  return source.transport === "stdio"
    ? { name, command: source.command, args: source.args, env: pairs(source.env) }
    : { name, type: source.transport, url: source.url, headers: pairs(source.headers) };
}

function transport(source: PromptSource, cwd: string, env: Place["env"]) {
  if (source.transport === "stdio") {
    const { command, args } = source;
    return new StdioClientTransport({ command, args, cwd, env: defined({ ...env, ...source.env }), stderr: "ignore" });
  }
  const Transport = source.transport === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Transport(new URL(source.url), { requestInit: { headers: source.headers } });
}

/** Asks a source for its tools. One counts as read-only only where the source itself says so. */
export async function sortTools(
  source: PromptSource,
  { cwd, env, signal }: { cwd: string; env: Place["env"]; signal: AbortSignal },
): Promise<Omit<ToolServer, "server">> {
  const client = new Client({ name: "xta", version: "1" });
  const tools: Tool[] = [];
  try {
    await client.connect(transport(source, cwd, env), { signal });
    let cursor: string | undefined;
    while (client.getServerCapabilities()?.tools) {
      const page = await client.listTools({ cursor }, { signal });
      tools.push(...page.tools);
      cursor = page.nextCursor;
      if (!cursor) break;
    }
  } finally {
    await client.close();
  }
  const names = (readOnly: boolean) =>
    tools.filter((tool) => Boolean(tool.annotations?.readOnlyHint) === readOnly).map(({ name }) => name);
  return { readOnly: names(true), others: names(false) };
}
