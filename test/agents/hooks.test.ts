import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { AgentHome } from "../support/agent-home.ts";
import { until } from "../support/home.ts";
import { REAL_AGENTS } from "../support/real-agents.ts";

const EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];
const note = { type: "command", command: 'echo "$XIANTONG_EVENT" >> ~/events.log' };
const guard = {
  id: "guard",
  matcher: "^Bash$",
  blocking: true,
  permissionMode: "allow-all",
  actions: [{ type: "command", command: "if grep -q touch; then echo no touching >&2; exit 2; fi" }],
};

/** Each agent as a user starts it, allowed to run commands. */
const BY_HAND = {
  claude: () => ["-p", "go", "--allowedTools", "Bash"],
  codex: (url) => [
    ...["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"],
    ...["-m", "scripted", "-c", "model_provider=s", "-c", `model_providers.s={name="s",base_url="${url}/codex"}`, "go"],
  ],
  gemini: () => ["-p", "go", "--yolo", "--skip-trust", "-m", "gemini-2.5-pro"],
};

test.each(Object.keys(BY_HAND))("%s fires the installed hooks, and a guard stops its tool call", async (name) => {
  const { shell } = REAL_AGENTS[name];
  await using home = await AgentHome.create(name, () => [shell("echo fine"), shell("touch written")]);
  const automations = Object.fromEntries(EVENTS.map((event) => [event, [{ id: event, actions: [note] }]]));
  automations.PreToolUse.push(guard);
  await home.serve(automations);
  expect(await home.xta("hooks", "install", name)).toMatchObject({ code: 0 });
  const running = promisify(execFile)(name, BY_HAND[name](home.llm.url), {
    env: home.env,
    cwd: home.project,
    timeout: 120_000,
  });
  running.child.stdin.end();
  expect((await running).stdout).toMatch(/fine.*no touching/s);
  expect(existsSync(home.target)).toBe(false);
  await until("every event", () => EVENTS.every((event) => home.lines("events.log").includes(event)));
  expect((await home.runOf("guard", "blocked")).error).toContain("no touching");
});

test("the hooks of a Claude Code session that a run started continue its chain, and its guards hold", async () => {
  await using home = await AgentHome.create("claude", () => [REAL_AGENTS.claude.shell("touch written")]);
  await home.serve({
    LabelAdd: [home.prompting("a", "allow-all")],
    PreToolUse: [guard],
    Stop: [{ id: "stop", actions: [note] }],
  });
  await home.json("hooks", "install", "claude");
  await home.emit("LabelAdd", { label: "x" }, { depth: 2 });
  const run = await home.runOf("a", undefined, 150_000);
  expect(run).toMatchObject({ status: "succeeded", output: expect.stringContaining("no touching") });
  expect(existsSync(home.target)).toBe(false);
  expect((await home.runOf("stop")).event).toMatchObject({ depth: 3, data: { sessionId: run.steps[0].session.id } });
});

test("Gemini CLI, whose sessions skip tool hooks, is not let past a guard in allow-all", async () => {
  await using home = await AgentHome.create("gemini", () => [REAL_AGENTS.gemini.shell("touch written")]);
  await home.serve({ LabelAdd: [home.prompting("a", "allow-all")], PreToolUse: [guard] });
  await home.json("hooks", "install", "gemini");
  expect(await home.test("a")).toMatchObject({
    status: "blocked",
    error: expect.stringContaining("guards cannot check"),
  });
  expect(existsSync(home.target)).toBe(false);
});
