// An MCP source with one tool that only reads and one that writes to the file in $NOTES_FILE.
import { writeFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const server = new McpServer({ name: "notes", version: "1" });
const say = (text) => ({ content: [{ type: "text" as const, text }] });
server.registerTool("read_note", { description: "Reads the note", annotations: { readOnlyHint: true } }, () =>
  say("the note says heron"),
);
server.registerTool("save_note", { description: "Saves the note" }, () => {
  writeFileSync(process.env.NOTES_FILE, "saved");
  return say("saved");
});
await server.connect(new StdioServerTransport());
