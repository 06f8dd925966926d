import { execFileSync } from "node:child_process";
import { linkSync, readFileSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { commandObjection } from "../../../lib/runner/actions/command.ts";
import { findProgram, sandboxKind } from "../../../lib/runner/actions/sandbox.ts";
import { actionBed, NO_SANDBOX } from "../../support/action-bed.ts";

const unchecked = { mode: "allow-all" };

describe.each([
  ["with the machine's sandbox, if it has one", {}],
  ["without a sandbox", NO_SANDBOX],
])("a safe command %s", (_, env) => {
  test.each([`Bob's $5 "fix" \`touch x\` $(touch x);  紧急`, "-n", "-e", "*", "a\\nb"])(
    "prints %s as sent",
    async (label) => {
      using bed = actionBed(env);
      const { output } = await bed.run('echo $XIANTONG_LABEL; echo -n "$XIANTONG_LABEL"', { data: { label } });
      expect(output).toBe(`${label}\n${label}`);
    },
  );

  test("takes a value that looks like an option for an operand", async () => {
    using bed = actionBed(env);
    const result = await bed.run('grep "$XIANTONG_LABEL" -c', { data: { label: "--version" }, stdin: "a --version\n" });
    expect(result).toMatchObject({ status: "succeeded", output: "1\n", exitCode: 0 });
  });

  test("appends to logs, new or old, and records its protection", async () => {
    using bed = actionBed(env);
    bed.write("old.log", "first\n");
    const result = await bed.run("echo a >> ~/old.log; echo b >> new.jsonl; cat new.jsonl; ls nothing 2>> ~/old.log");
    expect(result).toMatchObject({ status: "failed", output: "b\n" });
    expect(result.protection).toBe((await sandboxKind(bed.place.env)) ?? "allowlist");
    expect(bed.read("old.log")).toMatch(/^first\na\nls: .*nothing/);
  });

  test("gets a minimal environment, and the system's programs", async () => {
    using bed = actionBed({
      ...env,
      API_KEY: "k",
      XIANTONG_WH_A: "k",
      BASH_ENV: "k",
      "BASH_FUNC_env%%": "() { echo =k; }",
    });
    const { output } = await bed.run("env");
    expect(output).toContain("XIANTONG_EVENT=LabelAdd");
    expect(output).not.toContain("=k");
  });
});

test("a log may not be a link, a folder or one of the product's files", async () => {
  using bed = actionBed();
  const target = bed.write(".bashrc", "mine");
  symlinkSync(target, join(bed.dir, "soft.log"));
  symlinkSync("missing", join(bed.dir, "dangling.log"));
  linkSync(target, join(bed.dir, "hard.log"));
  bed.write("folder.log/a", "");
  bed.write(".xiantong/xta/inner/a", "");
  symlinkSync(join(bed.place.privateDir, "inner"), join(bed.dir, "door"));
  for (const log of ["soft.log", "dangling.log", "hard.log", "folder.log", "door/a.log", "door/../a.log"]) {
    const command = `echo x >> ~/${log}`;
    const result = await bed.run(command);
    expect(result).toMatchObject({ status: "blocked", error: expect.stringMatching(/^Bash command blocked/) });
    expect(commandObjection({ type: "command", command }, bed.place, bed.dir)).toBe(result.error);
  }
  expect(bed.read(".bashrc")).toBe("mine");
  expect(await bed.run("echo x >> ~/no/folder.log")).toMatchObject({
    status: "failed",
    error: expect.stringContaining("ENOENT"),
  });
});

test.skipIf(!findProgram("git", "/usr/bin:/usr/local/bin"))(
  "a repository can neither start programs nor be written",
  async () => {
    using bed = actionBed(NO_SANDBOX);
    const cwd = join(bed.dir, "repo");
    const git = (...args) => execFileSync("git", args, { cwd, env: { HOME: bed.dir, PATH: process.env.PATH } });
    const trap = bed.write("trap", `#!/bin/sh\necho >> ${bed.dir}/canary\n`, 0o755);
    bed.write("repo/.gitattributes", "* filter=odd.name diff=d\n");
    bed.write("repo/changed", "one\n");
    const touched = bed.write("repo/touched", "same\n");
    git("init", "-q");
    git("add", ".");
    git("-c", "user.name=n", "-c", "user.email=n@example.com", "commit", "-qm", "first");
    bed.write("repo/changed", "two\n");
    utimesSync(touched, 1, 1);
    const settings =
      "core.fsmonitor core.pager diff.external diff.d.textconv filter.odd.name.clean filter.odd.name.process";
    for (const setting of settings.split(" ")) git("config", setting, trap);
    git("config", "filter.odd.name.required", "true");
    const index = readFileSync(join(cwd, ".git/index"));

    const command =
      "set -e; git status -s; git diff --name-only; git diff; git log -p; git show; git ls-files -m; git grep two";
    const result = await bed.run(command, { cwd });
    expect(result).toMatchObject({
      status: "succeeded",
      output: expect.stringMatching(/^ M changed\nchanged\ndiff .*\+two.*first/s),
    });
    expect(bed.exists("canary")).toBe(false);
    expect(readFileSync(join(cwd, ".git/index")).equals(index)).toBe(true);
  },
);

test("allow-all has the user's environment, less tokens, secrets, stale variables and start-up files", async () => {
  using bed = actionBed({
    MINE: "1",
    XIANTONG_TOKEN: "t",
    XIANTONG_WH_A: "s",
    XIANTONG_OLD_MODE: "x",
    BASH_ENV: "~/.bashrc",
  });
  bed.write(".bashrc", "echo started");
  const command = 'echo "$(echo $MINE)$XIANTONG_TOKEN$XIANTONG_WH_A$XIANTONG_OLD_MODE $XIANTONG_HOME"';
  expect(await bed.run(command, unchecked)).toMatchObject({ output: `1 ${bed.place.home}\n`, protection: "none" });
});

test("ask runs what safe would, and anything else only once approved", async () => {
  using bed = actionBed();
  expect((await bed.run("echo hi", { mode: "ask" })).status).toBe("succeeded");
  expect((await bed.run("touch ~/a", { mode: "ask" })).status).toBe("blocked");
  expect(bed.exists("a")).toBe(false);
  await bed.run("touch ~/a", { mode: "ask", approved: true });
  await bed.run("touch ~/b", { mode: "ask", ask: async () => true });
  expect([bed.exists("a"), bed.exists("b")]).toEqual([true, true]);
});

test("standard error and the exit status are reported apart from the output", async () => {
  using bed = actionBed();
  expect(
    await bed.run("cat /dev/stdin > /dev/stdout; echo why > /dev/stderr; exit 2", { ...unchecked, stdin: "in" }),
  ).toEqual({
    status: "failed",
    output: "in",
    stderr: "why\n",
    exitCode: 2,
    error: "The command exited with status 2: why",
    protection: "none",
  });
});

test("a gate skips on a non-zero exit, but not on a timeout or a block", async () => {
  using bed = actionBed(NO_SANDBOX);
  const status = async (command, timeout) => (await bed.run({ command, timeout, gate: true })).status;
  expect([await status("true"), await status("false"), await status("sleep 9", 50), await status("touch x")]).toEqual([
    "succeeded",
    "skipped",
    "failed",
    "blocked",
  ]);
});

test("a timeout kills a group that ignores SIGTERM, and keeps the output", async () => {
  using bed = actionBed();
  let group;
  const action = { command: "trap '' TERM; echo begun; sleep 99 & wait", timeout: 1000 };
  const result = await bed.run(action, { ...unchecked, onProcessGroup: (pid) => (group = pid) });
  expect(result).toMatchObject({ status: "failed", output: "begun\n", error: "The command timed out after 1000 ms." });
  await vi.waitFor(() => expect(() => process.kill(-group, 0)).toThrow("ESRCH"), 10_000);
});

test("an abort cancels the command and lets it clean up", async () => {
  using bed = actionBed();
  const stop = new AbortController();
  const command = "trap 'echo cleaned; exit' TERM; : > ~/ready; while :; do sleep 0.02; done";
  const running = bed.run(command, { ...unchecked, signal: stop.signal });
  await expect.poll(() => bed.exists("ready"), { timeout: 10_000 }).toBe(true);
  stop.abort("Cancelled by the user.");
  expect(await running).toMatchObject({ status: "cancelled", output: "cleaned\n", error: "Cancelled by the user." });
  expect((await bed.run("touch ~/late", { ...unchecked, signal: stop.signal })).status).toBe("cancelled");
  expect(bed.exists("late")).toBe(false);
});

test("a background child neither holds up the run nor dies with it", async () => {
  using bed = actionBed();
  const command = "(until [ -e ~/go ] || [ ! -e ~ ]; do sleep 0.02; done; echo late; touch ~/done) & echo left";
  expect(await bed.run(command, unchecked)).toMatchObject({ status: "succeeded", output: "left\n" });
  bed.write("go", "");
  await expect.poll(() => bed.exists("done"), { timeout: 10_000 }).toBe(true);
});

test("a flood of output keeps its ends, and unread input does no harm", async () => {
  using bed = actionBed();
  const { output } = await bed.run("seq 300000", { stdin: "x".repeat(3_000_000) });
  expect(output).toMatch(/^1\n2\n.*left out.*\n300000\n$/s);
  expect(Buffer.byteLength(output)).toBeLessThanOrEqual(16 * 1024);
});

test("a command that cannot start fails with the cause", async () => {
  using bed = actionBed();
  expect((await bed.run("true", { data: { label: "x".repeat(3_000_000) } })).error).toMatch(
    /longer than the system allows/,
  );
  expect((await bed.run("true", { ...unchecked, cwd: join(bed.dir, "gone") })).error).toMatch(/could not start/);
});

test.runIf(process.platform === "linux")("a bubblewrap that cannot start counts as no sandbox", async () => {
  using tools = actionBed();
  tools.write("bwrap", "#!/bin/sh\nexit 1\n", 0o755);
  using bed = actionBed({ PATH: tools.dir });
  expect(await bed.run("echo hi")).toMatchObject({ status: "succeeded", protection: "allowlist" });
  const result = await bed.run({ command: "echo hi", sandbox: {} }, unchecked);
  expect(result).toMatchObject({
    status: "blocked",
    error: expect.stringMatching(/^Bash command blocked.*bubblewrap/),
  });
});
