import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test, vi } from "vitest";
import { runPrompt } from "../../lib/runner/actions/prompt.ts";
import { withTimeLimit } from "../../lib/runner/agents/time-limit.ts";
import { agentSettingsFile, hostSettingsFile } from "../../lib/runner/catalogue.ts";
import { freshPlace, promptContext, writeFile } from "../support/prompt-context.ts";
import { notesSource } from "../support/real-agents.ts";

function withAgent(connection = {}) {
  const place = freshPlace();
  const scripted = { command: process.execPath, args: [resolve("test/support/scripted-agent.ts")], ...connection };
  writeFile(agentSettingsFile(place), { default: "scripted", connections: { scripted } });
  const path = (name) => join(place.workspaceDir, name);
  return {
    place,
    path,
    read: (name) => JSON.parse(readFileSync(path(name), "utf8")),
    run: (action, context?) =>
      runPrompt(
        { type: "prompt", ...(typeof action === "string" ? { prompt: action } : action) },
        promptContext(place, context),
      ),
  };
}

const alive = (pid) =>
  /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim());

test("a run ends with the session's last message, id and expanded labels", async () => {
  const context = { labels: ["Scheduled", "priority::${XIANTONG_LABEL}"], variables: { XIANTONG_LABEL: "high" } };
  expect(await withAgent().run("say $NVDA is $XIANTONG_LABEL", context)).toEqual({
    status: "succeeded",
    output: "$NVDA is high",
    session: { id: "session-1", agent: "scripted", model: "small", labels: ["Scheduled", "priority::high"] },
  });
});

test("mentions enable sources and skills, event data enables nothing, and the chain goes on", async () => {
  const { place, path, read, run } = withAgent();
  const mcp = { transport: "http", url: "http://127.0.0.1:9/", headers: { A: "b" } };
  for (const slug of ["github", "secret"]) writeFile(path(`sources/${slug}/config.json`), { type: "mcp", mcp });
  writeFile(path("sources/off/config.json"), { enabled: false, type: "mcp", mcp });
  writeFile(path("skills/日报/SKILL.md"), "Keep $XIANTONG_LABEL short.");
  const { notes } = await run("$XIANTONG_LABEL 检查@github，@off @nope 运行@日报技能", {
    variables: { XIANTONG_LABEL: "/logout @secret" },
    event: { depth: 2 },
  });
  const seen = read("seen.json");
  expect(seen.mcpServers).toEqual([
    { name: "github", type: "http", url: mcp.url, headers: [{ name: "A", value: "b" }] },
  ]);
  expect(seen.text).toMatch(/^Request:\n\/logout @secret.*Keep \$XIANTONG_LABEL short\./s);
  expect(notes).toEqual(["The source @off is disabled.", "@nope is not a source or a skill of this workspace."]);
  expect(seen.env).toMatchObject({
    XIANTONG_DEPTH: "3",
    XIANTONG_RUN_ID: "run-1",
    XIANTONG_HOME: place.home,
    XIANTONG_WORKSPACE_ID: "default",
  });
});

test("safe offers only a source's read-only tools, and notes a source that does not start", async () => {
  const { path, read, run } = withAgent({ agent: "claude" });
  writeFile(path("sources/notes/config.json"), { type: "mcp", mcp: notesSource(path("note")) });
  writeFile(path("sources/gone/config.json"), { type: "mcp", mcp: { command: "./missing" } });
  const { notes } = await run("use @notes @gone", { mode: "safe" });
  const { options } = read("seen.json")._meta.claudeCode;
  expect(options.disallowedTools).toEqual(["mcp__notes__save_note"]);
  expect(options.settings.permissions.allow).toContain("mcp__notes__read_note");
  expect(notes).toEqual([expect.stringContaining("@gone could not be reached")]);
});

test("an unknown connection and model fall back to the defaults, and the run says so", async () => {
  const { run } = withAgent();
  const result = await run({ prompt: "hi", llmConnection: "nope", model: "huge" });
  expect(result).toMatchObject({ status: "succeeded", session: { model: "small" } });
  expect(result.notes).toEqual([
    expect.stringContaining('no connection "nope"'),
    expect.stringContaining('model "huge"'),
  ]);
  expect((await run({ prompt: "hi", model: "large" })).session.model).toBe("large");
});

test.each([
  ["say API Error: 403 forbidden", "403 forbidden"],
  ["stop max_tokens", "out of tokens"],
  ["stop end_turn", "without an answer"],
  ["crash", "status 3 before the session ended. out of cheese"],
])("the session %j fails the run", async (prompt, error) => {
  expect(await withAgent().run(prompt)).toMatchObject({ status: "failed", error: expect.stringContaining(error) });
});

test("a cancelled session keeps its text and leaves no process, in any group", async () => {
  const { read, run } = withAgent();
  const cancel = new AbortController();
  const groups = [];
  const running = run("hang", { signal: cancel.signal, onProcessGroup: (pid) => groups.push(pid) });
  const pids = await vi.waitFor(() => read("pids"), 30_000);
  expect(pids.map(alive)).toEqual([true, true]);
  cancel.abort("Cancelled by the user.");
  expect(await running).toMatchObject({ status: "cancelled", error: "Cancelled by the user.", output: "Thinking" });
  expect(groups).toEqual(pids);
  expect(pids.map(alive)).toEqual([false, false]);
});

test("an agent that never answers times out and is ended", async () => {
  const groups = [];
  const { run } = withAgent({ command: "/bin/sleep", args: ["300"] });
  const result = await run({ prompt: "hi", timeout: 500 }, { onProcessGroup: (pid) => groups.push(pid) });
  expect(result).toMatchObject({ status: "failed", error: "The session timed out after 500 ms." });
  expect(groups.map(alive)).toEqual([false]);
});

test("ask shows the command and allows it once, and without approval the run is blocked", async () => {
  const { run } = withAgent();
  const ask = vi.fn().mockResolvedValueOnce(true).mockResolvedValueOnce(false);
  expect(await run("write", { mode: "ask", ask })).toMatchObject({ status: "succeeded", output: "allow_once" });
  expect(ask).toHaveBeenCalledWith(expect.stringContaining("rm a"));
  expect(await run("write", { mode: "ask", ask })).toMatchObject({
    status: "blocked",
    error: expect.stringContaining("not approved in time"),
  });
});

test("the timeout's clock stands still while a question waits", async () => {
  vi.useFakeTimers();
  try {
    const answer = Promise.withResolvers();
    const { context } = withTimeLimit(promptContext(freshPlace(), { ask: () => answer.promise }), 1000);
    await vi.advanceTimersByTimeAsync(600);
    const asked = context.ask("May I?");
    await vi.advanceTimersByTimeAsync(60_000);
    answer.resolve(true);
    expect(await asked).toBe(true);
    await vi.advanceTimersByTimeAsync(399);
    expect(context.signal.aborted).toBe(false);
    await vi.advanceTimersByTimeAsync(1);
    expect(context.signal.aborted).toBe(true);
  } finally {
    vi.useRealTimers();
  }
});

test("safe refuses each request, and a session that gives up over it is blocked", async () => {
  const { run } = withAgent({ agent: "codex" });
  expect(await run("write", { mode: "safe" })).toMatchObject({
    status: "succeeded",
    output: "reject_once",
    notes: [expect.stringContaining("rm a")],
  });
  expect(await run("write or-give-up", { mode: "safe" })).toMatchObject({
    status: "blocked",
    error: expect.stringContaining("rm a"),
  });
});

test.each([
  ["an agent of another kind", {}],
  ["an agent that refuses its read-only mode", { agent: "codex", env: { NO_MODES: "1" } }],
])("%s never gets a safe prompt", async (_, connection) => {
  const { path, run } = withAgent(connection);
  expect(await run("hi", { mode: "safe" })).toMatchObject({
    status: "blocked",
    error: expect.stringContaining("cannot be ensured"),
  });
  expect(existsSync(path("seen.json"))).toBe(false);
});

test("a connection failure is retried only before the agent has done anything", async () => {
  expect(await withAgent().run("offline")).toMatchObject({
    status: "succeeded",
    output: "online",
    notes: [expect.stringContaining("ENOTFOUND")],
  });
  expect(await withAgent().run("offline after-work")).toMatchObject({
    status: "failed",
    error: expect.stringContaining("ENOTFOUND"),
  });
});

test("with no agent installed the run fails and says what to install", async () => {
  const place = freshPlace();
  const run = () => runPrompt({ type: "prompt", prompt: "hi" }, promptContext(place, { mode: "safe" }));
  expect(await run()).toMatchObject({
    status: "failed",
    error: expect.stringMatching(/npm install -g .*claude-agent-acp.*opencode-ai/),
  });
  writeFile(hostSettingsFile(place), { llmConnections: [{ slug: "g", providerType: "google" }] });
  expect((await run()).error).toMatch(/connection "g".*Install one: `npm install -g @google\/gemini-cli`/);
});

test("a third party's address never gets the key that the agent already has", async () => {
  const gateway = { agent: "claude", baseUrl: "https://gateway.invalid/api", env: { ANTHROPIC_AUTH_TOKEN: "mine" } };
  expect(await withAgent(gateway).run("hi")).toMatchObject({
    status: "failed",
    error: expect.stringContaining("apiKey"),
  });
  const { read, run } = withAgent({ ...gateway, apiKey: "theirs" });
  await run("hi");
  expect(read("seen.json").env).toMatchObject({
    ANTHROPIC_BASE_URL: gateway.baseUrl,
    XTA_CONNECTION_KEY: "theirs",
    ANTHROPIC_AUTH_TOKEN: "",
  });
});
