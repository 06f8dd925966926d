import { realpathSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { waitingLetters } from "../../lib/runner/outbox.ts";
import { Home } from "../support/home.ts";

const bash = (command, more = {}) => ({
  permissionMode: "allow-all",
  actions: [{ type: "command", command, ...more }],
});
const tool = (tool_name, command = "ls") => ({
  hook_event_name: "PreToolUse",
  tool_name,
  tool_input: { command },
  tool_use_id: "t1",
});
const GUARD = {
  id: "g",
  matcher: "^Bash$",
  blocking: true,
  ...bash('if grep -q "rm -rf"; then echo not that >&2; exit 2; fi'),
};

describe.concurrent("xta hook", () => {
  test("an event that matches nothing stays on the machine; one that matches waits on disk, and runs in the agent's folder", async () => {
    await using home = new Home();
    const cwd = realpathSync(`${home.write("project/file", "").slice(0, -5)}`);
    home.save({
      PreToolUse: [
        {
          id: "a",
          matcher: "^Bash$",
          conditions: [{ condition: "state", field: "toolInput.command", value: "ls" }],
          ...bash("pwd -P; cat"),
        },
      ],
    });
    for (const payload of [
      tool("Read"),
      tool("Bash", "pwd"),
      { hook_event_name: "Stop" },
      { hook_event_name: "PostToolBatch" },
    ]) {
      expect(await home.hook(payload)).toEqual({ code: 0, stdout: "", stderr: "" });
    }
    expect(waitingLetters(home.place)).toEqual([]);
    const payload = { ...tool("run_shell_command"), hook_event_name: "BeforeTool", session_id: "s", cwd };
    await home.hook(payload);
    await home.up();
    const [folder, stdin] = (await home.runOf("a")).output.split("\n");
    expect([folder, JSON.parse(stdin)]).toEqual([cwd, payload]);
  });

  test("a match in the middle of a huge prompt survives the cut", async () => {
    await using home = new Home();
    home.save({ UserPromptSubmit: [{ id: "a", matcher: "NEEDLE", ...bash("true") }] });
    await home.up();
    await home.hook({
      hook_event_name: "UserPromptSubmit",
      prompt: `${"x".repeat(900_000)}NEEDLE${"x".repeat(900_000)}`,
    });
    expect(await home.runOf("a")).toMatchObject({ status: "succeeded", event: { truncated: true } });
  });

  test("a cwd that did not come from this machine picks no folder", async () => {
    await using home = new Home();
    home.save({ Stop: [{ id: "a", ...bash("pwd -P") }] });
    await home.up();
    const { runner } = await home.json("status");
    await home.emit("Stop", { cwd: "/" }, { runner, proof: "guess" });
    expect((await home.runOf("a")).output.trim()).toBe(realpathSync(home.place.workspaceDir));
  });

  test("a guard sees the uncut event, works with nothing running, and reaches history afterwards", async () => {
    await using home = new Home();
    home.save({ PreToolUse: [GUARD] });
    expect((await home.hook(tool("Bash"))).code).toBe(0);
    expect(await home.hook(tool("Bash", `${"x".repeat(200_000)} rm -rf ${"x".repeat(200_000)}`))).toMatchObject({
      code: 2,
      stderr: "not that\n",
    });
    await home.up();
    await Promise.all([home.runOf("g", "succeeded"), home.runOf("g", "blocked")]);
    expect(await home.history()).toHaveLength(2);
  });

  test.each([
    ["times out", bash("sleep 30", { timeout: 100 }), 2],
    ["crashes", bash("no-such-program"), 2],
    ["would have to ask", { ...bash("touch x"), permissionMode: "ask" }, 2],
    ["prints a denial as JSON", bash(`echo '{"hookSpecificOutput":{"permissionDecision":"deny"}}'`), 2],
    [
      "prints a denial too long to keep",
      bash(`printf '{"decision":"block","reason":"%s"}' "$(seq 9999 | tr -d '\\n')"`),
      2,
    ],
    ["ends with a silent status 1", bash("grep -q never && exit 2"), 0],
    ["ends with status 1 and an error", bash("echo Traceback >&2; exit 1"), 2],
    ["safe has always blocked", { ...bash("touch x"), permissionMode: "safe" }, 2],
    ["has never been valid, for another tool", { actions: [], matcher: "^Edit$" }, 0],
    ["times out, with onError allow", { ...bash("sleep 30", { timeout: 100 }), onError: "allow" }, 0],
    ["exits 2, with onError allow", { ...bash("exit 2"), onError: "allow" }, 2],
  ])("a guard that %s", async (_, entry, code) => {
    await using home = new Home();
    home.save({ PreToolUse: [{ ...GUARD, ...entry }] });
    const result = await home.hook(tool("Bash"));
    expect([result.code, result.stderr !== ""]).toEqual([code, code === 2]);
  });

  test("a guard keeps its last valid version through a bad edit and a broken file, until it is removed", async () => {
    await using home = new Home();
    const answer = async () => (await home.hook(tool("Bash", "rm -rf x"))).code;
    home.save({ PreToolUse: [GUARD] });
    expect(await answer()).toBe(2);
    home.save({ PreToolUze: [{ ...GUARD, matcher: "(" }] });
    expect(await answer()).toBe(2);
    home.save({ PreToolUse: [{ ...GUARD, matcher: "^Edit$" }, GUARD] });
    expect(await answer()).toBe(2);
    home.write(home.place.file, "{ broken");
    expect(await answer()).toBe(2);
    home.save({});
    expect(await answer()).toBe(0);
  });

  test("a malformed payload disturbs the agent only where a guard might have applied", async () => {
    await using home = new Home();
    const answers = () =>
      Promise.all(
        ["{oops", '{"hook_event_name":"PreToolUse"}', '{"hook_event_name":"Unheard"}'].map(
          async (text) => (await home.run(["hook"], text)).code,
        ),
      );
    expect(await answers()).toEqual([0, 0, 0]);
    home.save({ PreToolUse: [{ ...GUARD, blocking: false }] });
    expect(await answers()).toEqual([0, 0, 0]);
    home.save({ PreToolUse: [GUARD] });
    expect(await answers()).toEqual([2, 2, 0]);
  });

  test("the hooks of a session that a run started continue its chain", async () => {
    await using home = new Home();
    home.save({ Stop: [{ id: "a", ...bash("true") }] });
    await home.up();
    await home.hook({ hook_event_name: "Stop" }, { XIANTONG_DEPTH: "5" });
    expect(await home.runOf("a")).toMatchObject({ status: "skipped", error: expect.stringContaining("chain") });
  });
});
