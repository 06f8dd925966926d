import { globSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseCall } from "../../../lib/mcp/input.ts";
import { TOOLS } from "../../../lib/mcp/tools.ts";
import { pluginHooks } from "../../../lib/runner/agents/hook-settings.ts";
import { Editor } from "../../../lib/runner/tasks/editor.ts";
import { compileSchedule } from "../../../lib/schedule/schedule.ts";
import manifest from "../../../package.json" with { type: "json" };
import { Home } from "../../support/home.ts";

const read = (path) => readFileSync(path, "utf8");

test("the plugin has the package's version, and the hooks that xta installs", () => {
  expect(JSON.parse(read("plugin/.claude-plugin/plugin.json")).version).toBe(manifest.version);
  expect(JSON.parse(read("plugin/hooks/hooks.json"))).toEqual(pluginHooks(["xta", "hook"]));
});

test("the calls and rules that the skills and the tool's description teach are accepted without a warning", async () => {
  await using home = new Home();
  const skills = globSync("plugin/skills/*/SKILL.md").map(read).join("\n");
  const { description } = TOOLS.automation_update.listing();
  const examples = [...skills.matchAll(/```json\n(.*?)```/gs), ...description.matchAll(/(\{"mode".*\})/g)];
  const calls = examples.map(([, json]) => JSON.parse(json));
  expect(calls.map((call) => parseCall(call).mode)).toEqual(expect.arrayContaining(["create", "export", "import"]));
  const context = { editor: new Editor(home.place, "agent"), cwd: home.dir, language: "en" };
  for (const call of calls.filter(({ mode }) => mode === "create")) {
    const reply = await TOOLS.automation_update.call(context, call);
    expect(reply).toMatchObject({ result: "created", notes: [expect.stringContaining("service is down")] });
  }
  const rules = skills.match(/FREQ=[^"]+/g);
  expect(rules.filter((rrule) => "problems" in compileSchedule({ rrule, timezone: "UTC", anchor: 0 }))).toEqual([]);
});
