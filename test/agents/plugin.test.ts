import { execFile } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { AgentHome } from "../support/agent-home.ts";
import { until } from "../support/home.ts";
import { scriptedLlm } from "../support/scripted-llm.ts";

const task = {
  name: "日报",
  prompt: "提醒我写日报",
  scheduleType: "recurring",
  rrule: "FREQ=DAILY;BYHOUR=21;BYMINUTE=0",
};
const calling = (input) => ({ tool: "automation_update", input });
// Claude Code offers MCP tools only after a search, which the scripted model does not make.
const ALL_TOOLS = { ENABLE_TOOL_SEARCH: "false" };
const SKILLS = /xiantong-automations.*xiantong-share|xiantong-share.*xiantong-automations/s;

async function run(home, program, args, env = {}) {
  const options = { env: { ...home.env, PWD: home.project, ...env }, cwd: home.project, timeout: 150_000 };
  const running = promisify(execFile)(program, args, options);
  running.child.stdin.end();
  return (await running).stdout;
}

test("with the plugin installed, Claude Code creates a task, exports it and imports it elsewhere, where it runs", async () => {
  await using home = await AgentHome.create("claude");
  symlinkSync(home.bin, join(home.dir, "bin", "xta"));
  await home.serve({ Stop: [{ id: "stop", actions: [{ type: "command", command: "echo stopped" }] }] });
  await run(home, "claude", ["plugin", "marketplace", "add", resolve(".")]);
  await run(home, "claude", ["plugin", "install", "xiantong@xiantong-automations"]);
  /** One session in which the model makes these calls; gives their replies. */
  async function chat(workspace, ...inputs) {
    const llm = await scriptedLlm(
      { tool: "Skill", input: { skill: "xiantong:xiantong-share" } },
      ...inputs.map(calling),
    );
    const env = { ...ALL_TOOLS, ANTHROPIC_BASE_URL: llm.url, XIANTONG_WORKSPACE_ID: workspace };
    const said = await run(home, "claude", ["-p", "go", "--allowedTools", "Skill,mcp__plugin_xiantong_xta"], env);
    expect(said).toMatch(/Launching skill.*"result"/s);
    return said.split("\n").flatMap((line) => (line.startsWith("{") ? JSON.parse(line) : []));
  }

  const [, { share }] = await chat("default", { mode: "create", ...task }, { mode: "export", id: task.name });
  expect(share).toEqual(task);
  expect(await home.runOf("stop")).toMatchObject({ status: "succeeded" });

  const text = `帮我创建：${JSON.stringify(share)}`;
  const [{ confirm, cwds }] = await chat("theirs", { mode: "import", text });
  expect(cwds).toEqual([home.project]);
  await chat("theirs", { mode: "import", text, confirm }, { mode: "test", id: task.name });
  const finished = async () => (await home.json("history", "--workspace", "theirs")).find((one) => one.finishedAt);
  expect(await until("the run", finished, 150_000, 500)).toMatchObject({ automationName: "日报", status: "succeeded" });
  expect(home.llm.requests[0].text).toContain(task.prompt);
});

/** Each agent as a user starts it, allowed to call the tool. */
const BY_HAND = {
  claude: () => [["-p", "go", "--allowedTools", "Skill,mcp__xiantong"], ALL_TOOLS],
  codex: (url) => [
    [
      ...["exec", "--skip-git-repo-check", "-c", 'mcp_servers.xiantong.default_tools_approval_mode="approve"'],
      ...[
        "-m",
        "scripted",
        "-c",
        "model_provider=s",
        "-c",
        `model_providers.s={name="s",base_url="${url}/codex"}`,
        "go",
      ],
    ],
  ],
  gemini: () => [["-p", "go", "--yolo", "-m", "gemini-2.5-pro"], { GEMINI_CLI_TRUST_WORKSPACE: "true" }],
  opencode: (url) => {
    const s = { npm: "@ai-sdk/openai-compatible", options: { baseURL: `${url}/v1` }, models: { scripted: {} } };
    return [["run", "-m", "s/scripted", "go"], { OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider: { s } }) }];
  },
};

test.each(Object.keys(BY_HAND))(
  "after xta setup, %s has the skills, offers the tool whole and calls it",
  async (name) => {
    const weekend = { condition: "time", weekday: ["sat", "sun"] };
    const automation = {
      conditions: [
        { condition: "state", field: "isFlagged", value: true },
        { condition: "not", conditions: [weekend] },
      ],
      actions: [{ type: "webhook", url: "http://127.0.0.1/", headers: { a: "b" }, body: { text: "$XIANTONG_LABEL" } }],
    };
    await using home = await AgentHome.create(name, () => [
      calling({ mode: "create", ...task, validUntil: "2099-01-01" }),
      calling({ mode: "update", id: task.name, remove: ["validUntil"] }),
      calling({ mode: "create", event: "LabelAdd", automation }),
      ...(name === "claude" ? [{ tool: "Skill", input: { skill: "xiantong-automations" } }] : []),
    ]);
    expect(await home.xta("setup", name)).toMatchObject({ code: 0 });
    const said = await run(home, name, ...BY_HAND[name](home.llm.url));
    expect(said).toMatch(/created.*Asia\/Shanghai.*updated.*xta trust/s);
    const offered = home.llm.requests.at(-1).text;
    // The mock keeps neither Claude Code's list of skills nor Gemini CLI's parameters.
    expect(offered).toMatch(name === "claude" ? /Launching skill: xiantong-automations/ : SKILLS);
    expect(offered).toMatch(/Tell the user the reply's zone/);
    if (name !== "gemini") expect(offered).toMatch(/Recurring, in local hours/);
    const { SchedulerTick, LabelAdd } = JSON.parse(home.read(home.place.file)).automations;
    const actions = [{ type: "prompt", prompt: task.prompt }];
    expect(SchedulerTick).toEqual([{ id: expect.any(String), name: task.name, rrule: task.rrule, actions }]);
    expect(LabelAdd).toMatchObject([automation]);
  },
);
