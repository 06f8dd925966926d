import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as z from "zod";
import { runCommand } from "../actions/command.ts";
import { judge } from "../actions/command-plan.ts";
import type { ActionContext } from "../actions/context.ts";
import type { ToolServer } from "./driver.ts";

const TOOL = "run";

async function run(command: string, context: ActionContext) {
  if (judge(command, context.place, context.cwd).logs?.length) {
    return { content: [{ type: "text" as const, text: "This shell cannot write, not even to a log." }], isError: true };
  }
  const automation = { ...context.automation, permissionMode: "safe" as const };
  const { status, output, stderr, error } = await runCommand(
    { type: "command", command },
    { ...context, automation, stdin: "", approved: false },
  );
  const text = [output, stderr, error].filter(Boolean).join("\n");
  return { content: [{ type: "text" as const, text }], isError: status !== "succeeded" };
}

/**
 * An agent's own shell cannot be held to reading, yet a review needs `git diff`. This offers one session the
 * commands that a `safe` action may run, under the same allowlist and sandbox.
 */
export async function serveReadOnlyShell(context: ActionContext): Promise<ToolServer & { close(): Promise<void> }> {
  const closing = new AbortController();
  const signal = AbortSignal.any([context.signal, closing.signal]);
  const authorization = `Bearer ${randomUUID()}`;
  const http = createServer((request, response) => {
    if (request.headers.authorization !== authorization) return void response.writeHead(403).end();
    if (request.method !== "POST") return void response.writeHead(405).end();
    const mcp = new McpServer({ name: "xta", version: "1" });
    mcp.registerTool(
      TOOL,
      {
        description:
          "Runs a read-only bash command in the working folder: git status, log, diff and show, ls, cat, grep, jq, wc, date and the like, with pipes. No writes, network or $(…).",
        inputSchema: { command: z.string() },
        annotations: { readOnlyHint: true },
      },
      ({ command }) => run(command, { ...context, signal }),
    );
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
    response.once("close", () => void mcp.close());
    mcp
      .connect(transport)
      .then(() => transport.handleRequest(request, response))
      .catch(() => response.destroy());
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}/`;
  return {
    server: { type: "http", name: "read-only-shell", url, headers: [{ name: "Authorization", value: authorization }] },
    readOnly: [TOOL],
    others: [],
    async close() {
      closing.abort();
      http.close().closeAllConnections();
      await once(http, "close");
    },
  };
}
