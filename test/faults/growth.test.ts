import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { editFile, writeIds } from "../../lib/config/edit-file.ts";
import { parseFile } from "../../lib/config/file.ts";
import { compileFile, fileIssues } from "../../lib/config/validate.ts";
import { workspaceOf } from "../../lib/engine/engine.ts";
import { audit } from "../../lib/engine/sweep.ts";
import { LOCAL_TABLE, openDynamo } from "../../lib/local/embedded-dynamo.ts";
import { deleteExpired } from "../../lib/local/expiry.ts";
import { DAY } from "../../lib/protocol/limits.ts";
import { fitOutcome } from "../../lib/rules/outcome.ts";
import { storeFolder } from "../../lib/runner/place.ts";
import { Store } from "../../lib/store/store.ts";
import { echo, engineBed } from "../support/engine-bed.ts";
import { Home } from "../support/home.ts";
import { post, sink } from "../support/sink.ts";
import { rssMb } from "../support/timing.ts";
import { sized } from "./scale.ts";

const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));

const JOBS = {
  async "automations in a file"(size) {
    const file = parseFile(
      JSON.stringify(
        { automations: { LabelAdd: many(size, (i) => ({ matcher: `^a${i % 3}`, extra: 1, actions: echo })) } },
        null,
        2,
      ),
    );
    fileIssues(file, compileFile(file, { zone: "UTC", now: 0 }));
    const identified = parseFile(writeIds(file));
    editFile(
      identified,
      identified.entries.map(({ id, event, entry }) => ({ id, next: { event, entry: { ...entry, enabled: false } } })),
    );
  },
  async "schedules that are due together, and their history"(size) {
    await using bed = await engineBed();
    await bed.save({ SchedulerTick: many(size, (i) => ({ id: `a${i}`, cron: "0 9 * * *" })) });
    bed.now += DAY / 20;
    await bed.sweep();
    await bed.work();
    await Promise.all([bed.history(), bed.call("listAutomations", {})]);
  },
  async "events that wait for a runner"(size) {
    await using bed = await engineBed();
    await bed.save({ LabelAdd: [{ id: "a", overlap: "queue" }] }, { rateLimits: { LabelAdd: 100_000 } });
    for (let batch = 0; batch < size / 50; batch++)
      await bed.call(
        "emit",
        many(100, () => ({ type: "LabelAdd" })),
      );
    await bed.work();
  },
  async output(size) {
    const output = "中x".repeat(size * 500);
    fitOutcome({ status: "succeeded", steps: many(20, () => ({ output, stderr: output })) });
  },
};

test.each(Object.keys(JOBS))("ten times the %s takes far less than a hundred times the work", async (name) => {
  const cpuMs = async (size) => {
    const before = process.cpuUsage();
    await JOBS[name](size);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  };
  await cpuMs(100);
  const [usual, tenfold] = [await cpuMs(100), await cpuMs(1000)];
  expect(tenfold).toBeLessThan(30 * Math.max(usual, 10));
});

const sizeOf = (folder) =>
  readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0) / 2 ** 20;

test("over very many runs memory stays level, and the store shrinks again once retention has passed", async () => {
  const runs = sized(100_000, 30_000);
  // What leaked would not fit: a run's record and its result take more than a kilobyte.
  await using home = new Home({ NODE_OPTIONS: "--max-old-space-size=64" });
  using receiver = await sink();
  home.save({ LabelAdd: [{ id: "a", actions: [receiver.action()] }] }, { rateLimits: { LabelAdd: 100_000 } });
  await home.up();
  const { token } = await home.json("token", "create", "--scope", "emit");
  let sent = 0;
  const sendUpTo = async (total) => {
    const sender = async () => {
      while (sent < total) {
        const label = `n${sent++}`;
        await Promise.all([
          receiver.arrival(label),
          post(`${home.url}/v1/workspaces/default/events`, { id: label, type: "LabelAdd", data: { label } }, token),
        ]);
      }
    };
    await Promise.all(many(32, sender));
    return rssMb(home.process.pid);
  };
  const [early, late] = [await sendUpTo(runs / 3), await sendUpTo(runs)];
  await home.stop();

  const folder = storeFolder(home.place);
  const full = sizeOf(folder);
  const embedded = await openDynamo(folder);
  await using bed = await engineBed(new Date(Date.now() + 4 * DAY).toISOString());
  bed.engine.store = new Store(embedded.dynamo, LOCAL_TABLE);
  await audit(workspaceOf(bed.engine, "default"));
  await deleteExpired(embedded, bed.now);
  const kept = await bed.history();
  await embedded.close();
  console.log(
    `${runs} runs: ${early.toFixed(0)} MB after a third, ${late.toFixed(0)} MB at the end; store ${full.toFixed(1)} MB, then ${sizeOf(folder).toFixed(2)} MB`,
  );
  expect(late).toBeLessThan(early * 1.5);
  expect([receiver.arrivals.size, kept.length]).toEqual([runs, 20]);
  expect(sizeOf(folder)).toBeLessThan(full / 10);
});
