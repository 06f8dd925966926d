import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { agentSettingsFile, hostSettingsFile } from "../../lib/runner/catalogue.ts";
import { AgentHome } from "../support/agent-home.ts";
import { REAL_AGENTS } from "../support/real-agents.ts";

test("the morning briefing, with nothing set up but an agent and a key, shows its answer in history", async () => {
  await using home = await AgentHome.create("claude");
  home.write(hostSettingsFile(home.place), "{}");
  home.inWorkspace("skills/daily-standup/SKILL.md", "---\nname: daily-standup\n---\nList what was merged yesterday.");
  home.save({
    SchedulerTick: [
      {
        cron: "0 9 * * 1-5",
        timezone: "Europe/Budapest",
        labels: ["Scheduled", "briefing"],
        actions: [{ type: "prompt", prompt: "运行 @daily-standup 技能" }],
      },
    ],
  });
  await home.up();
  await expect.poll(() => home.json("list"), { timeout: 30_000 }).toHaveLength(1);
  const [{ id }] = await home.json("list");
  await home.test(id);
  expect(await home.json("history", id)).toMatchObject([
    { status: "succeeded", output: expect.stringMatching(/^Done\./) },
  ]);
  expect(home.llm.requests[0].text).toMatch(/运行 @daily-standup 技能.*List what was merged yesterday\./);
  expect(await home.json("sessions", "--label", "briefing")).toMatchObject([
    { agent: "claude", labels: ["Scheduled", "briefing"] },
  ]);
});

test("a connection's address and key outrank the user's Claude Code settings, whose keys do not go there", async () => {
  await using home = await AgentHome.create("claude");
  const keys = [];
  const gateway = createServer((request, response) => {
    if (request.method === "POST") keys.push(request.headers["x-api-key"], request.headers.authorization);
    response.writeHead(400).end('{"error": {"message": "seen"}}');
  });
  await once(gateway.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void gateway.close());
  const env = { ANTHROPIC_BASE_URL: home.llm.url, ANTHROPIC_API_KEY: "mine", ANTHROPIC_AUTH_TOKEN: "mine" };
  home.write(".claude/settings.json", JSON.stringify({ env }));
  const scripted = { baseUrl: `http://127.0.0.1:${gateway.address().port}`, apiKey: "theirs" };
  home.write(agentSettingsFile(home.place), JSON.stringify({ connections: { scripted } }));
  await home.serve({ LabelAdd: [home.prompting("a", "safe")] });
  expect((await home.test("a")).error).toContain("seen");
  expect(new Set(keys.filter(Boolean).map((key) => key.replace("Bearer ", "")))).toEqual(new Set(["theirs"]));
});

test("Codex with only a key, whose default model scripts its tools, reads but cannot write in safe", async () => {
  const input = `text(await tools.exec_command({ cmd: "cat a.txt" }));
    text(await tools.mcp__notes__read_note({}));
    text(await tools.exec_command({ cmd: "touch written" }));`;
  await using home = await AgentHome.create("codex", () => [{ tool: "exec", input }]);
  REAL_AGENTS.codex.permit(home.dir, home.project, home.target);
  home.env.OPENAI_BASE_URL = `${home.llm.url}/codex`;
  home.write(hostSettingsFile(home.place), "{}");
  home.write("project/a.txt", "pelican");
  await home.serve({ LabelAdd: [home.prompting("a", "safe")] });
  expect((await home.test("a")).output).toMatch(/pelican.*heron.*Read-only file system/s);
  expect(existsSync(home.target)).toBe(false);
  expect(home.read(".codex/auth.json")).toBe("");
});

test("opencode serves an Anthropic connection where Claude Code is not installed", async () => {
  await using home = await AgentHome.create("opencode");
  home.env.ANTHROPIC_API_KEY = "dummy";
  const llmConnections = [{ slug: "work", ...REAL_AGENTS.claude.connection(home.llm.url) }];
  home.write(hostSettingsFile(home.place), JSON.stringify({ llmConnections }));
  await home.serve({ LabelAdd: [home.prompting("a", "safe")] });
  expect((await home.test("a")).steps).toMatchObject([
    { output: "Done.", session: { model: "anthropic/claude-sonnet-4-6" } },
  ]);
});
