import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { serveReadOnlyShell } from "../../lib/runner/agents/read-only-shell.ts";
import { sortTools } from "../../lib/runner/agents/sources.ts";
import { freshPlace, promptContext, writeFile } from "../support/prompt-context.ts";

async function served() {
  const context = promptContext(freshPlace(), { mode: "ask", approved: true });
  const shell = await serveReadOnlyShell(context);
  onTestFinished(shell.close);
  const { url, headers } = shell.server;
  return {
    context,
    source: { slug: "shell", transport: "http", url, headers: { [headers[0].name]: headers[0].value } },
  };
}

test("the shell reads, and writes nothing, not even a log or in an approved run", async () => {
  const { context, source } = await served();
  writeFile(`${context.cwd}/a.txt`, "pelican");
  async function run(command) {
    const headers = {
      ...source.headers,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
    };
    const body = JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "run", arguments: { command } },
    });
    return (await (await fetch(source.url, { method: "POST", headers, body })).json()).result;
  }
  expect(await run("cat a.txt")).toEqual({ content: [{ type: "text", text: "pelican" }], isError: false });
  for (const command of ["touch b", "echo x > b", "echo x >> b.log"]) expect((await run(command)).isError).toBe(true);
  expect(readdirSync(context.cwd)).toEqual(["a.txt"]);
});

test("its tools are listed over HTTP only with the session's key", async () => {
  const { context, source } = await served();
  const options = { ...context, env: {} };
  expect(await sortTools(source, options)).toEqual({ readOnly: ["run"], others: [] });
  await expect(sortTools({ ...source, headers: {} }, options)).rejects.toMatchObject({ code: 403 });
});
