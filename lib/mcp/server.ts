import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ErrorCode, ListToolsRequestSchema, McpError } from "@modelcontextprotocol/sdk/types.js";
import manifest from "../../package.json" with { type: "json" };
import { printable } from "../protocol/log.ts";
import { messageOf } from "../protocol/refusal.ts";
import type { Place } from "../runner/place.ts";
import { Editor } from "../runner/tasks/editor.ts";
import type { Language } from "../share/warnings.ts";
import { TOOLS } from "./tools.ts";

/** An agent that loads tools on demand sees only their names and this. */
const INSTRUCTIONS =
  "Use automation_update whenever the user wants a reminder, a scheduled or recurring task (定时任务), or an action on an event, and to list, change, test, export or import such automations. They outlast this session.";

/** Agents show replies in a terminal. In JSON, the escapes that `printable` writes stand for the same characters. */
const content = (text: string) => [{ type: "text" as const, text: printable(text, "\n") }];

/**
 * Serves one workspace on standard input and output. It uses the SDK's plain server, since `McpServer` would
 * advertise the very schema that it checks, and refuse in zod's words.
 */
export async function serve(place: Place, cwd: string, language: Language) {
  const context = { editor: new Editor(place, "agent"), cwd, language };
  const server = new Server(
    { name: "xiantong", version: manifest.version },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: Object.entries(TOOLS).map(([name, tool]) => ({ name, ...tool.listing() })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: given = {} } }) => {
    const tool = Object.hasOwn(TOOLS, name) ? TOOLS[name] : undefined;
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `The tools are ${Object.keys(TOOLS).join(" and ")}.`);
    try {
      return { content: content(JSON.stringify(await tool.call(context, given))) };
    } catch (error) {
      return { isError: true, content: content(messageOf(error).slice(0, 24_000)) };
    }
  });
  await server.connect(new StdioServerTransport());
}
