import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser";
import { describe, expect, test } from "vitest";
import {
  HOOK_AGENTS,
  hookFile,
  hookStatus,
  installHooks,
  pluginHooks,
  uninstallHooks,
} from "../../lib/runner/agents/hooks.ts";
import { locate } from "../../lib/runner/place.ts";
import { freshPlace } from "../support/prompt-context.ts";

const program = { node: "/opt/node", script: "/opt/xta/dist/xta.cjs" };
const read = (file) => readFileSync(file, "utf8");

function saved(agent, text) {
  const place = freshPlace();
  const file = hookFile(place, agent);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { mode: 0o600 });
  return { place, file };
}

const theirs = '{"matcher": "Bash",   "hooks": [{"type": "command", "command": "mine.sh"}]}';
const SETTINGS = {
  compact: '{"model":"opus","env":{"A":"http://b"}}',
  comments: `// top\n{\n    "model": "opus", // why\n    "hooks": {\n        "SessionStart": [\n            ${theirs} // mine\n        ]\n        /* more */\n    }\n}\n`,
  "BOM, CRLF, tabs and trailing commas": `\uFEFF{\r\n\t"hooks": {\r\n\t\t"SessionEnd": [${theirs},],\r\n\t},\r\n}\r\n`,
};

describe.each(HOOK_AGENTS)("%s", (agent) => {
  test.each(Object.entries(SETTINGS))("settings with %s come back byte for byte after two installs", (_, text) => {
    const { place, file } = saved(agent, text);
    expect(hookStatus(place, agent, program)).toBe("absent");
    expect(installHooks(place, agent, program).changed).toBe(true);
    const once = read(file);
    expect(JSON.stringify(parse(once).hooks.SessionStart.at(-1))).toContain("xta.cjs");
    expect(installHooks(place, agent, program).changed).toBe(false);
    expect(read(file)).toBe(once);
    expect(hookStatus(place, agent, program)).toBe("installed");
    expect(uninstallHooks(place, agent, program).changed).toBe(true);
    expect(uninstallHooks(place, agent, program).changed).toBe(false);
    expect(read(file)).toBe(text);
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test.each(['{"model": ', "[]", '{"hooks": []}', '{"hooks": {"SessionStart": "x"}}'])(
    "%s is refused and left alone",
    (text) => {
      const { place, file } = saved(agent, text);
      expect(() => installHooks(place, agent, program)).toThrow(`${file} was left as it is`);
      expect(read(file)).toBe(text);
    },
  );
});

test("Claude Code gets all 13 events, as its plugin does, with time for a guard", () => {
  const place = freshPlace();
  const { hooks } = JSON.parse(read(installHooks(place, "claude", program).file));
  expect(Object.keys(hooks)).toHaveLength(13);
  expect(hooks.PreToolUse).toEqual([
    { hooks: [{ type: "command", command: program.node, args: [program.script, "hook"], timeout: 600 }] },
  ]);
  expect(pluginHooks([program.node, program.script, "hook"])).toEqual({ hooks });
});

test("a shell gets the home, path and workspace exactly", () => {
  const { env, userHome } = freshPlace();
  const script = join(userHome, "Bob's $apps", "xta.cjs");
  mkdirSync(dirname(script));
  writeFileSync(script, "console.log(JSON.stringify([process.env.XIANTONG_HOME, ...process.argv.slice(2)]))");
  const place = locate({ ...env, XIANTONG_HOME: join(userHome, "other home") }, "工作");
  const own = { node: process.execPath, script };
  const [hook] = JSON.parse(read(installHooks(place, "gemini", own).file)).hooks.BeforeTool[0].hooks;
  expect(JSON.parse(execFileSync("sh", ["-c", hook.command], { encoding: "utf8" }))).toEqual([
    place.home,
    "hook",
    "--workspace",
    "工作",
  ]);
  expect(hook.timeout).toBe(600_000);
  expect(installHooks(place, "gemini", own).changed).toBe(false);
});

test("a moved program replaces its hooks, and each workspace keeps its own", () => {
  const place = freshPlace();
  const work = locate(place.env, "work");
  const calls = () => JSON.parse(read(hookFile(place, "codex"))).hooks.Stop.map(({ hooks }) => hooks[0].command);
  installHooks(place, "codex", { node: "/old/node", script: "/old/xta.cjs" });
  expect(hookStatus(place, "codex", program)).toBe("outdated");
  installHooks(work, "codex", program);
  const call = `${program.node} ${program.script} hook`;
  expect(calls()).toEqual([`${call} --workspace default`, `${call} --workspace work`]);
  uninstallHooks(work, "codex", program);
  expect(calls()).toEqual([call]);
});

test("a handler that the user added to our group stays, and a linked settings file stays a link", () => {
  const place = freshPlace();
  const file = hookFile(place, "claude");
  const mine = { type: "command", command: "mine.sh" };
  const target = join(place.userHome, "dotfile.json");
  const handlers = [{ type: "command", command: "node", args: [program.script, "hook"] }, mine];
  writeFileSync(target, JSON.stringify({ hooks: { Stop: [{ hooks: handlers }] } }));
  mkdirSync(dirname(file));
  symlinkSync(target, file);
  uninstallHooks(place, "claude", program);
  expect(JSON.parse(read(target))).toEqual({ hooks: { Stop: [{ hooks: [mine] }] } });
  expect(lstatSync(file).isSymbolicLink()).toBe(true);
});

test("a settings file that repeats a key is refused, since agents read the last and an edit would reach the first", () => {
  const { place } = saved("claude", '{"hooks": {}, "hooks": {}}');
  expect(() => installHooks(place, "claude", program)).toThrow("was left as it is");
});

test("a settings file that is not UTF-8 is refused, since saving it would change its text", () => {
  const { place } = saved("claude", Buffer.from('{"language": "français"}', "latin1"));
  expect(() => installHooks(place, "claude", program)).toThrow(/was left as it is.*utf-8/);
});

test("uninstalling creates no file, and installing says when hooks are turned off", () => {
  expect(existsSync(uninstallHooks(freshPlace(), "claude", program).file)).toBe(false);
  const { place } = saved("claude", '{"disableAllHooks": true}');
  expect(installHooks(place, "claude", program).notes.join()).toContain("turns all hooks off");
});
