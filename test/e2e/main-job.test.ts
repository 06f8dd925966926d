import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Home, until } from "../support/home.ts";

const logs = (id, more = {}) => ({
  id,
  actions: [{ type: "command", command: `echo "$XIANTONG_LABEL" >> ~/${id}.log` }],
  ...more,
});
const bash = (...commands) => ({
  permissionMode: "allow-all",
  actions: commands.map((command) => ({ type: "command", ...(command.command ? command : { command }) })),
});

function isRunning(pid) {
  const stat = `/proc/${pid}/stat`;
  try {
    return process.kill(pid, 0) && !(existsSync(stat) && readFileSync(stat, "utf8").includes(") Z "));
  } catch {
    return false;
  }
}

describe.concurrent("xta up", () => {
  test("a new user gets from init to a run in history and its mirror", async () => {
    await using home = new Home();
    expect((await home.xta("init")).code).toBe(0);
    await home.up();
    await home.xta("emit", "LabelAdd", "--data", '{"label":"紧急"}');
    const line = await until(
      "the mirror",
      () => home.lines(join(home.place.workspaceDir, "automations-history.jsonl"))[0],
    );
    const [{ id }] = await home.json("list");
    expect(home.read("xiantong-automations.log")).toBe("Label added: 紧急\n");
    expect(JSON.parse(line)).toMatchObject({ id, ok: true, ts: expect.any(Number) });
    expect(home.read(home.place.file)).toContain(`"id": "${id}"`);
    expect((await home.xta("history")).stdout).toMatch(/Log added labels +succeeded/);
    expect((await home.json("doctor")).checks.filter(({ state }) => state === "problem")).toEqual([]);
    expect(home.log).toMatch(/\[automations\] default: LabelAdd .* fires "Log added labels"/);
  });

  test("a bad entry stops no other, a broken file changes nothing, and a missing one comes back", async () => {
    await using home = new Home();
    const good = `// mine\n${JSON.stringify({ automations: { LabelAdd: [logs("bad", { matcher: "(" }), logs("good")] } })}`;
    await home.up();
    home.write(home.place.file, good);
    expect(await home.loaded("bad")).toMatchObject({ valid: false, issues: [{ path: "matcher" }] });
    await home.stop("SIGKILL");
    home.write(home.place.file, "{ broken");
    await home.up();
    await home.emit("LabelAdd", { label: "x" });
    await home.runOf("good", "succeeded");
    expect([home.read("bad.log"), home.read(home.place.file)]).toEqual(["", "{ broken"]);
    expect(await home.xta("disable", "good")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("must be mended"),
    });
    expect((await home.xta("status")).stdout).toMatch(/last good file is in force.*line 1/);
    rmSync(home.place.file);
    await until("the file", () => home.read(home.place.file) === good);
  });

  test("a linked file stays a link, and edits of its target are seen", async () => {
    await using home = new Home();
    const target = home.write(
      "dotfiles/automations.json",
      JSON.stringify({ automations: { LabelAdd: [{ actions: logs("a").actions }] } }),
    );
    mkdirSync(home.place.workspaceDir, { recursive: true });
    symlinkSync(target, home.place.file);
    await home.up();
    expect([lstatSync(home.place.file).isSymbolicLink(), home.read(target).includes('"id"')]).toEqual([true, true]);
    writeFileSync(target, JSON.stringify({ automations: { LabelAdd: [logs("b")] } }));
    await home.loaded("b");
  });

  test("enable, disable, duplicate and delete edit the file, for several at once or for none", async () => {
    await using home = new Home();
    home.write(
      home.place.file,
      `{ "automations": { "LabelAdd": [\n  // keep me\n  ${JSON.stringify(logs("a", { name: "First" }))},\n  ${JSON.stringify(logs("b"))}\n] } }`,
    );
    await home.up();
    expect((await home.xta("disable", "First", "nope")).code).toBe(1);
    await home.xta("disable", "First", "b");
    await home.xta("duplicate", "a");
    await home.xta("enable", "a");
    await home.xta("delete", "b");
    expect((await home.json("list")).map(({ name, enabled }) => [name, enabled])).toEqual([
      ["First", true],
      ["First Copy", false],
    ]);
    expect(home.read(home.place.file)).toContain("// keep me");
  });

  test("actions run in order in each folder: a failure goes on, and a gate stops its own folder", async () => {
    await using home = new Home();
    for (const name of ["one/go", "two/other"]) home.write(name, "");
    home.save({
      LabelAdd: [
        { id: "steps", ...bash("echo first; exit 3", 'echo "after $XIANTONG_OUTPUT"') },
        { id: "gated", cwds: ["~/one", "~/two"], ...bash({ command: "test -e go", gate: true }, 'basename "$PWD"') },
        { id: "closed", ...bash({ command: "false", gate: true }, "echo never") },
        { id: "nowhere", cwds: ["~/gone"], ...bash("true") },
      ],
      RunFinished: [
        {
          id: "next",
          matcher: "failed",
          conditions: [{ condition: "state", field: "automationId", value: "steps" }],
          ...bash('printf %s "$XIANTONG_OUTPUT"'),
        },
      ],
    });
    await home.up();
    await home.emit("LabelAdd");
    expect(await home.runOf("steps")).toMatchObject({
      status: "failed",
      output: expect.stringMatching(/^first\nafter first/),
    });
    expect(await home.runOf("gated")).toMatchObject({ status: "succeeded", output: "one\n" });
    expect(await home.runOf("closed")).toMatchObject({ status: "skipped", output: "" });
    expect(await home.runOf("nowhere")).toMatchObject({
      status: "failed",
      error: expect.stringContaining("does not exist"),
    });
    expect((await home.runOf("next")).output).toMatch(/^first\nafter first/);
  });

  test("in ask mode a run waits across a restart, goes on once approved, and can be refused", async () => {
    await using home = new Home();
    home.save({ LabelAdd: [{ id: "a", ...bash('touch ~/"$XIANTONG_LABEL"'), permissionMode: "ask" }] });
    await home.up();
    for (const label of ["yes", "no"]) await home.emit("LabelAdd", { label });
    await until(
      "both to wait",
      async () => (await home.history()).filter(({ status }) => status === "waiting").length === 2,
    );
    await home.stop();
    await home.up();
    const idOf = async (label) => (await home.history()).find(({ event }) => event.data.label === label).id;
    expect((await home.xta("approve", (await idOf("yes")).slice(0, 8))).stdout).toContain("touch");
    await home.xta("cancel", await idOf("no"));
    await Promise.all([home.runOf("a", "succeeded"), home.runOf("a", "cancelled")]);
    expect([existsSync(join(home.dir, "yes")), existsSync(join(home.dir, "no"))]).toEqual([true, false]);
  });

  test("a running command can be cancelled, and one left by a crash is ended and shows as lost", async () => {
    await using home = new Home();
    home.save({ LabelAdd: [{ id: "a", enabled: false, ...bash("echo $$ >> ~/pids; exec sleep 60") }] });
    await home.up();
    const { runId } = await home.json("test", "a");
    await until("the first command", () => home.lines("pids").length);
    await home.xta("cancel", runId);
    await home.runOf("a", "cancelled");
    await home.json("test", "a");
    const pid = Number(await until("the second command", () => home.lines("pids")[1]));
    await until("its journal line", () =>
      home.read(join(home.place.stateDir, "journal.jsonl")).includes(`"pid":${pid}`),
    );
    await home.stop("SIGKILL");
    await home.up();
    await home.runOf("a", "lost");
    await until("the orphan to end", () => !isRunning(pid));
    expect(home.lines("pids")).toHaveLength(2);
  });

  test("a slot that came while it was down runs after the restart", async () => {
    await using home = new Home();
    await home.up();
    const at = Math.ceil(Date.now() / 1000) * 1000 + 3000;
    home.save({
      SchedulerTick: [{ id: "a", scheduledAt: new Date(at).toISOString(), ...bash("echo $XIANTONG_LOCAL_DATE") }],
    });
    await home.loaded("a");
    await home.stop("SIGKILL");
    await until("the slot", () => Date.now() > at);
    await home.up();
    expect(await home.runOf("a")).toMatchObject({ status: "succeeded", event: { time: new Date(at).toISOString() } });
  });

  test("a one-off that was saved while it was down runs late, and one that was past when saved does not", async () => {
    await using home = new Home();
    const ago = (minutes) => new Date(Date.now() - minutes * 60_000);
    const file = home.save({
      SchedulerTick: [5, 15].map((minutes) => ({
        name: String(minutes),
        scheduledAt: ago(minutes).toISOString(),
        ...bash("true"),
      })),
    });
    utimesSync(file, ago(10), ago(10));
    await home.up();
    await home.runOf(undefined, "succeeded");
    expect(await home.history()).toMatchObject([{ automationName: "5" }]);
  });

  test("an ask ends at its deadline, and can then not be approved", async () => {
    await using home = new Home();
    home.save({ LabelAdd: [{ id: "a", maxLateMinutes: 0.03, ...bash("touch ~/canary"), permissionMode: "ask" }] });
    await home.up();
    await home.emit("LabelAdd");
    const { id, error } = await home.runOf("a", "missed");
    expect([error, (await home.xta("approve", id)).code]).toEqual([expect.stringContaining("approval"), 1]);
  });

  test("a machine judges a rule by its stored anchor, not by the hour in which it starts", async () => {
    await using home = new Home();
    const hour = new Date().getUTCHours();
    home.save({
      SchedulerTick: [{ id: "a", timezone: "UTC", rrule: `FREQ=HOURLY;INTERVAL=24;BYHOUR=${hour}`, ...bash("true") }],
    });
    await home.up();
    const { valid } = await home.loaded("a");
    const later = {
      NODE_OPTIONS: `--require ${home.write("clock.cjs", "const { now } = Date; Date.now = () => now() + 3_600_000;")}`,
    };
    expect((await home.run(["validate"], "", later)).code).toBe(valid ? 0 : 1);
  });

  test("a pause reaches the file, says why, and is undone by enable", async () => {
    await using home = new Home();
    home.save({ LabelAdd: [{ id: "a", pauseAfterFailures: 1, ...bash("exit 7") }] });
    await home.up();
    await home.emit("LabelAdd");
    await until("the pause", () => home.read(home.place.file).includes('"enabled": false'));
    expect((await home.xta("list")).stdout).toMatch(/paused.*Paused after 1 failure.*status 7/s);
    await home.xta("enable", "a");
    expect(await home.json("list")).toEqual([expect.not.objectContaining({ pausedReason: expect.anything() })]);
    expect(await home.json("trust")).toEqual([]);
  });

  test("it serves each workspace of the home, keeps its data private, and a second one says who has the home", async () => {
    await using home = new Home();
    await home.up();
    home.write(
      ".xiantong/workspaces/工作/automations.json",
      JSON.stringify({ automations: { LabelAdd: [logs("w")] } }),
    );
    await until("the workspace", async () => (await home.json("list", "--workspace", "工作")).length);
    await home.run(["emit", "LabelAdd", "--data", '{"label":"x"}'], "", { XIANTONG_WORKSPACE_ID: "工作" });
    await until("the run", () => home.read("w.log") === "x\n");
    expect(await home.history()).toEqual([]);
    expect(statSync(home.place.privateDir).mode & 0o777).toBe(0o700);
    expect(readdirSync(home.place.privateDir)).toContain("store");
    expect(await home.xta("up", "--port", "0")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`process ${home.process.pid}, at ${home.url}`),
    });
  });

  test("a foreign Host or Origin is refused, except for an inbound hook behind a tunnel", async () => {
    await using home = new Home();
    await home.up();
    const { url } = await home.json("inbound", "create", "ci");
    const status = (target, method, headers) =>
      new Promise((resolve) =>
        request(target, { method, headers }, (reply) => resolve(reply.resume().statusCode)).end(),
      );
    const health = `${home.url}/v1/health`;
    expect(await status(health, "GET", { host: "rebound.example" })).toBe(403);
    expect(await status(health, "GET", { origin: "https://other.example" })).toBe(403);
    expect(await status(url, "POST", { host: "tunnel.example" })).toBe(202);
  });
});
