import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fleet } from "../support/fleet.ts";
import { Home, until } from "../support/home.ts";
import { post, sink } from "../support/sink.ts";

/** Passes connections on to `url`. After `silence`, those that are open stay open and carry nothing. */
async function proxy(url) {
  const pairs = [];
  const server = createServer((near) => {
    const far = connect(Number(new URL(url).port), "127.0.0.1");
    for (const socket of [near, far]) socket.on("error", () => {});
    near.pipe(far).pipe(near);
    pairs.push([near, far]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    silence: () => pairs.flat().map((socket) => socket.unpipe()),
    [Symbol.dispose]() {
      for (const socket of pairs.flat()) socket.destroy();
      server.close();
    },
  };
}

const canMount = process.platform === "linux" && process.getuid() === 0;

describe.concurrent("faults of a machine", () => {
  test("a runner whose connection goes silent notices, connects again and runs what it missed, once", async () => {
    await using team = await fleet("laptop");
    using receiver = await sink();
    using path = await proxy(team.server.url);
    const [laptop] = team.machines;
    const emit = (label) =>
      post(`${team.server.url}/v1/workspaces/team/events`, { type: "LabelAdd", data: { label } }, team.token);
    laptop.save({ LabelAdd: [{ id: "a", runner: "laptop", actions: [receiver.action()] }] });
    await team.login(laptop, path.url);
    await laptop.start("runner", "--poll", "0");
    await emit("before");
    await laptop.runOf("a", "succeeded");
    path.silence();
    await emit("during");
    await until("the run", () => receiver.arrivals.has("during"), 150_000);
    expect(Object.fromEntries(receiver.arrivals)).toEqual({ before: 1, during: 1 });
  });

  test.each([10, -10])(
    "a runner whose clock is %i minutes off neither misses nor loses a run, and doctor says so",
    async (minutes) => {
      await using team = await fleet("laptop");
      const [laptop] = team.machines;
      const shift = `const Real = Date; const now = () => Real.now() + ${minutes} * 60000;
      globalThis.Date = class extends Real { constructor(...args) { args.length ? super(...args) : super(now()); } static now = now; };`;
      laptop.env.NODE_OPTIONS = `--require ${laptop.write("clock.cjs", shift)}`;
      // It outlasts the first lease, so only heartbeats keep it from being lost.
      laptop.save({
        Stop: [
          {
            id: "a",
            runner: "laptop",
            maxLateMinutes: 2,
            permissionMode: "allow-all",
            actions: [{ type: "command", command: "sleep 58", timeout: 90_000 }],
          },
        ],
      });
      await team.login(laptop);
      await laptop.start("runner");
      await laptop.hook({ hook_event_name: "Stop" });
      const run = await laptop.runOf("a", undefined, 120_000);
      expect(run.status).toBe("succeeded");
      expect(Math.abs(Date.parse(run.event.time) - Date.parse(run.createdAt))).toBeLessThan(60_000);
      expect((await laptop.json("doctor")).checks).toContainEqual(
        expect.objectContaining({ name: "clock", state: "problem" }),
      );
    },
  );

  test.runIf(canMount)("a full disk refuses new events and damages nothing", async (context) => {
    await using home = new Home();
    using receiver = await sink();
    if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=8m", "tmpfs", home.dir]).status !== 0)
      context.skip("no small disk can be mounted here");
    try {
      home.save({ LabelAdd: [{ id: "a", actions: [receiver.action()] }] }, { rateLimits: { LabelAdd: 100_000 } });
      await home.up();
      const file = home.read(home.place.file);
      const { token } = await home.json("token", "create", "--scope", "emit");
      const emit = (label) =>
        post(`${home.url}/v1/workspaces/default/events`, { id: label, type: "LabelAdd", data: { label } }, token);
      const statuses = new Map();
      const emitAll = async (prefix, count) => {
        for (let i = 0; i < count; i++) statuses.set(prefix + i, await emit(prefix + i));
      };
      await emitAll("before", 20);
      await until("the first runs", async () => (await home.history("a")).every(({ finishedAt }) => finishedAt));
      expect(() => writeFileSync(join(home.dir, "filler"), Buffer.alloc(9 << 20))).toThrow(/ENOSPC/);
      await emitAll("full", 40);
      expect(statuses.get("full39")).toBe(503);
      rmSync(join(home.dir, "filler"));
      await emitAll("after", 100);
      expect(statuses.get("after99")).toBe(202);

      const accepted = [...statuses].filter(([, status]) => status === 202).map(([label]) => label);
      await until("every accepted event's run", () => accepted.every((label) => receiver.arrivals.has(label)), 120_000);
      await home.stop("SIGKILL");
      await home.up();
      for (const label of [...accepted, "last"]) expect(await emit(label)).toBe(202);
      await until("the last run", () => receiver.arrivals.has("last"));
      expect([...receiver.arrivals].filter(([, count]) => count > 1)).toEqual([]);
      expect(home.read(home.place.file)).toBe(file);
    } finally {
      await home.stop();
      spawnSync("umount", [home.dir]);
    }
  });
});
