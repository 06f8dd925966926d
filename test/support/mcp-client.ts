import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { Home } from "./home.ts";

/** The SDK's client on the built `xta mcp`. Use with `await using`. */
export async function connectMcp(home: Home, ...flags: string[]) {
  const client = new Client({ name: "test", version: "1" });
  const args = [home.bin, "mcp", ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: home.env, cwd: home.dir }));
  async function raw(input, name = "automation_update") {
    const { isError = false, content } = await client.callTool({ name, arguments: input });
    return { isError, text: content[0].text };
  }
  return {
    client,
    raw,
    /** The reply of a call that must succeed. */
    async call(input, name?) {
      const { isError, text } = await raw(input, name);
      if (isError) throw new Error(`Refused: ${text}`);
      return JSON.parse(text);
    },
    /** The message of a call that must be refused. */
    async refusal(input) {
      const { isError, text } = await raw(input);
      if (!isError) throw new Error(`Not refused: ${text}`);
      return text;
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}

/** `count` different tasks in the share format. */
export const sampleTasks = (count: number, prefix = "Task") =>
  Array.from({ length: count }, (_, index) => ({
    name: `${prefix} ${index}`,
    prompt: `Summarise what changed in area ${index} since the last run, and list what needs a decision.`,
    scheduleType: "recurring",
    rrule: `FREQ=WEEKLY;BYDAY=MO,TH;BYHOUR=${index % 24};BYMINUTE=${index % 60}`,
  }));

export const taskEntries = (tasks) =>
  tasks.map(({ name, rrule, prompt }, index) => ({
    id: `t${index}`,
    name,
    rrule,
    actions: [{ type: "prompt", prompt }],
  }));
