import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { storeFolder } from "../../lib/runner/place.ts";
import { fleet } from "../support/fleet.ts";
import { until } from "../support/home.ts";

const bash = (id, command, more = {}) => ({
  id,
  permissionMode: "allow-all",
  actions: [{ type: "command", command }],
  ...more,
});
const entries = (home) => Object.values(JSON.parse(home.read(home.place.file) || "{}").automations ?? {}).flat();
const commands = (home) => Object.fromEntries(entries(home).map(({ id, actions }) => [id, actions[0].command]));
const retype = (home, from, to) => home.write(home.place.file, home.read(home.place.file).replace(from, to));

describe.concurrent("two machines", () => {
  test("an edit on one appears on the other, and waits there until that very content is trusted", async () => {
    await using team = await fleet("desk", "laptop");
    const [desk, laptop] = team.machines;
    desk.save({ LabelAdd: [bash("a", "echo one >> ~/a.log", { runner: "laptop" })] });
    await team.login(desk);
    await team.login(laptop);
    await laptop.start("runner", "--poll", "0");
    await desk.emit("LabelAdd");
    expect((await desk.runOf("a", "waiting")).error).toContain("xta trust a");
    expect((await desk.json("status")).runners).toMatchObject([
      { name: "laptop", online: true, awaitingTrust: [{ id: "a" }] },
    ]);

    const [{ seal, runs }] = await laptop.json("trust");
    expect(runs.actions[0].command).toBe("echo one >> ~/a.log");
    retype(desk, "echo one", "echo two");
    await desk.xta("sync");
    expect((await laptop.xta("trust", "--seal", seal)).code).toBe(1);
    expect(laptop.read("a.log")).toBe("");
    await laptop.xta("trust", "a", "--yes");
    await desk.runOf("a", "succeeded");
    expect(laptop.read("a.log")).toBe("two\n");
  });

  test("offline edits merge, a clash keeps both sides, and it can be settled", async () => {
    await using team = await fleet("desk", "laptop");
    const [desk, laptop] = team.machines;
    const file = {
      LabelAdd: ["a0", "b0", "c0"].map((command) => ({ actions: [{ type: "command", command: `echo ${command}` }] })),
    };
    for (const machine of team.machines) {
      machine.save(file);
      await team.login(machine);
    }
    expect(await desk.json("list")).toHaveLength(3);
    retype(desk, "a0", "a-desk");
    retype(desk, "c0", "c-desk");
    retype(laptop, "b0", "b-laptop");
    retype(laptop, "c0", "c-laptop");
    for (const machine of [desk, laptop, desk]) await machine.xta("sync");
    for (const machine of team.machines)
      expect(Object.values(commands(machine)).sort()).toEqual(["echo a-desk", "echo b-laptop", "echo c-desk"]);

    const [conflict] = await laptop.json("conflicts");
    expect(conflict).toMatchObject({ from: "laptop", other: { entry: { actions: [{ command: "echo c-laptop" }] } } });
    await laptop.xta("conflicts", conflict.id, "--keep", "other");
    await desk.xta("sync");
    expect([commands(desk)[conflict.automationId], await desk.json("conflicts")]).toEqual(["echo c-laptop", []]);
    expect((await laptop.json("trust")).map(({ runs }) => runs.actions[0].command)).toEqual(["echo a-desk"]);
  });

  test("a broken, misshapen or missing file deletes nothing, and a restored service loses nothing", async () => {
    await using team = await fleet("desk");
    const [[desk], { server }] = [team.machines, team];
    desk.save({ LabelAdd: [bash("a", "true")] });
    await team.login(desk);
    await server.stop();
    cpSync(storeFolder(server.place), join(server.dir, "backup"), { recursive: true });
    await server.up();
    const good = { LabelAdd: [bash("a", "true", { name: "Edited" }), bash("b", "true")] };
    desk.save(good);
    await desk.xta("sync");
    for (const spoil of [
      () => desk.write(desk.place.file, ""),
      () => desk.save({ LabelAdd: good.LabelAdd[0] }),
      () => rmSync(desk.place.workspaceDir, { recursive: true }),
    ]) {
      spoil();
      await desk.xta("sync");
      expect(await desk.client.call("listAutomations", {})).toHaveLength(2);
      if (!existsSync(desk.place.file)) throw new Error("The missing file was not pulled.");
      desk.save(good);
      await desk.xta("sync");
    }
    await server.stop();
    rmSync(storeFolder(server.place), { recursive: true });
    cpSync(join(server.dir, "backup"), storeFolder(server.place), { recursive: true });
    await server.up();
    // Other edits take the restored service past the revision that the machine last saw.
    for (const id of ["x", "y", "z"])
      await desk.client.call("edit", {
        changes: [{ id, bases: [], next: { event: "Stop", entry: bash(id, "true") } }],
      });
    await desk.xta("sync");
    expect(await desk.json("conflicts")).toMatchObject([{ automationId: "a", other: { entry: { name: "Edited" } } }]);
    expect([Object.keys(commands(desk)), (await desk.json("list")).length]).toEqual([["a", "b", "x", "y", "z"], 5]);
  });

  test("init on a machine whose file has gone puts that file back, so nothing is deleted", async () => {
    await using team = await fleet("desk");
    const [desk] = team.machines;
    desk.save({ LabelAdd: [bash("a", "true")] });
    await team.login(desk);
    rmSync(desk.place.file);
    await desk.xta("init");
    await desk.xta("sync");
    expect(await desk.json("list")).toMatchObject([{ id: "a" }]);
  });

  test("an admin token can neither run a new command, answer an ask nor lift a guard", async () => {
    await using team = await fleet("laptop");
    const [laptop] = team.machines;
    const guard = bash("g", "exit 2", { blocking: true });
    laptop.save({
      LabelAdd: [bash("a", "true"), bash("asks", "touch ~/canary", { permissionMode: "ask" })],
      PreToolUse: [guard],
    });
    await team.login(laptop);
    await laptop.start("runner");
    const admin = laptop.client;
    const versions = Object.fromEntries(
      (await admin.call("listAutomations", {})).map(({ id, version }) => [id, [version]]),
    );
    const changes = [
      { id: "a", bases: versions.a, next: { event: "LabelAdd", entry: bash("a", "touch ~/canary") } },
      { id: "g", bases: versions.g, next: null },
    ];
    await admin.call("edit", { changes });
    await expect(admin.call("edit", { changes })).rejects.toThrow(/changed by someone else/);
    await laptop.emit("LabelAdd");
    const [, { id, error }] = await Promise.all([laptop.runOf("a", "waiting"), laptop.runOf("asks", "waiting")]);
    await expect(admin.call("approveRun", { id, question: error })).rejects.toThrow(/machine itself/);
    const call = async () => (await laptop.hook({ hook_event_name: "PreToolUse", tool_name: "Bash" })).code;
    expect([commands(laptop).g, await call(), existsSync(join(laptop.dir, "canary"))]).toEqual([undefined, 2, false]);
    await laptop.xta("trust", "g", "--yes");
    expect(await call()).toBe(0);
  });

  test("events run once each across a runner on the doorbell and one that polls, also after the service restarts", async () => {
    await using team = await fleet("desk", "laptop");
    const [desk, laptop] = team.machines;
    for (const machine of team.machines)
      machine.save({ LabelAdd: [bash("a", "echo $XIANTONG_LABEL >> ~/a.log")] }, { rateLimits: { LabelAdd: 1000 } });
    await team.login(desk);
    await team.login(laptop, team.server.url, "--doorbell", "off");
    await Promise.all([desk.start("runner", "--poll", "0"), laptop.start("runner", "--poll", "1")]);
    await until("the desk's runner", async () => (await desk.json("status")).runners.length === 2);
    await team.server.stop("SIGKILL");
    await team.server.up();
    const labels = Array.from({ length: 60 }, (_, i) => `n${i}`);
    await desk.client.call(
      "emit",
      labels.map((label) => ({ type: "LabelAdd", data: { label } })),
    );
    const ran = () => [...desk.lines("a.log"), ...laptop.lines("a.log")];
    await until("all runs", () => ran().length >= 60);
    expect(ran().sort()).toEqual(labels.sort());
    await laptop.stop();
    await desk.emit("LabelAdd", { label: "rung" });
    await until("the doorbell", () => desk.lines("a.log").includes("rung"));
  });

  test("a user of xta up moves a workspace with one command, and its schedule keeps its phase", async () => {
    await using team = await fleet("laptop");
    const [laptop] = team.machines;
    laptop.save({
      SchedulerTick: [bash("s", "true", { rrule: "FREQ=DAILY;INTERVAL=9" })],
      LabelAdd: [bash("a", "echo $XIANTONG_LABEL >> ~/a.log")],
    });
    await laptop.up();
    const local = laptop.client;
    const { nextRunAt } = await laptop.loaded("s");
    await team.login(laptop);
    expect((await laptop.loaded("s")).nextRunAt).toBe(nextRunAt);
    await expect(local.call("emit", { type: "LabelAdd" })).rejects.toThrow(/has moved/);
    expect((await local.call("diagnose", {})).missingSchedules).toEqual(["s"]);
    await laptop.emit("LabelAdd", { label: "there" });
    await laptop.runOf("a", "succeeded");

    retype(laptop, "a.log", "b.log");
    await laptop.xta("logout");
    await laptop.loaded("a", ({ entry }) => entry.actions[0].command.includes("b.log"));
    await laptop.emit("LabelAdd", { label: "back" });
    await until("the local run", () => laptop.read("b.log") === "back\n");
  });
});
