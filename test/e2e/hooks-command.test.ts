import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { Home } from "../support/home.ts";

test("the installed command enforces the guards of the home that it was installed from", async () => {
  await using home = new Home();
  home.env.XIANTONG_HOME = `${home.dir}/my home`;
  const actions = [{ type: "command", command: "echo not that >&2; exit 2" }];
  home.save({ PreToolUse: [{ id: "g", matcher: "^Bash$", blocking: true, permissionMode: "allow-all", actions }] });
  const settings = '{\n  "theme": "dark"\n}\n';
  const file = home.write(".gemini/settings.json", settings);
  expect(await home.json("hooks", "install", "gemini")).toEqual({ file, changed: true, notes: [] });

  const [{ command }] = JSON.parse(home.read(file)).hooks.BeforeTool[0].hooks;
  const input = JSON.stringify({ hook_event_name: "BeforeTool", tool_name: "run_shell_command", cwd: home.dir });
  const called = spawnSync("/bin/sh", ["-c", command], { input, env: { HOME: home.dir }, encoding: "utf8" });
  expect(called).toMatchObject({ status: 2, stderr: "not that\n" });

  expect(await home.xta("hooks", "uninstall", "gemini")).toMatchObject({
    code: 0,
    stdout: `Removed the hooks from ${file}.\n`,
  });
  expect(home.read(file)).toBe(settings);
});

test("a broken settings file is a refusal, and an agent without hooks a wrong call", async () => {
  await using home = new Home();
  home.write(".claude/settings.json", "{");
  expect(await home.xta("hooks", "install", "claude")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("line 1"),
  });
  expect(await home.xta("hooks", "install", "opencode")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("claude, codex, gemini"),
  });
});
