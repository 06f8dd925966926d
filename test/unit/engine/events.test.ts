import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../lib/protocol/limits.ts";
import { engineBed } from "../../support/engine-bed.ts";

const labels = (claims) => claims.map(({ event }) => event.data.label);

test("a resent event starts nothing, even at once, in another process or against a newer configuration", async () => {
  await using bed = await engineBed();
  await bed.save({ LabelAdd: [{ id: "a" }] });
  await Promise.all(Array.from({ length: 20 }, () => bed.emit("x", { id: "same" })));
  await bed.emit("y");
  expect(labels(await bed.work())).toEqual(expect.arrayContaining(["x", "y"]));
  await bed.save({ LabelAdd: [{ id: "a" }, { id: "b" }] });
  bed.restart();
  bed.now += 47 * HOUR;
  await bed.emit("x", { id: "same" });
  expect(await bed.work()).toEqual([]);
  expect(await bed.history()).toHaveLength(2);
});

test("an id that matched nothing is remembered too, and forgotten after 48 hours", async () => {
  await using bed = await engineBed();
  await bed.save({});
  await bed.emit("x", { id: "e" });
  await bed.save({ LabelAdd: [{ id: "a" }] });
  await bed.emit("x", { id: "e" });
  expect(await bed.work()).toEqual([]);
  bed.now += 49 * HOUR;
  await bed.emit("x", { id: "e" });
  expect(await bed.work()).toHaveLength(1);
});

test("an id is remembered for maxLateMinutes where that is longer", async () => {
  await using bed = await engineBed();
  await bed.save({ Stop: [{ id: "a" }] });
  await bed.call("emit", { id: "e", type: "Stop" });
  await bed.work();
  bed.now += 6 * DAY;
  await bed.call("emit", { id: "e", type: "Stop" });
  expect(await bed.work()).toEqual([]);
});

test("the rate limit counts only events that would run, each once, and leaves one record of the drops", async () => {
  await using bed = await engineBed();
  await bed.save({
    LabelAdd: [
      { id: "a", matcher: "^hit" },
      { id: "b", matcher: "14$" },
    ],
  });
  for (let round = 0; round < 2; round++) {
    for (let i = 0; i < 15; i++) await Promise.all([bed.emit("miss"), bed.emit(`hit${i}`, { id: `e${i}` })]);
  }
  expect(await bed.work()).toHaveLength(10);
  const records = (await bed.history()).filter(({ status }) => status === "skipped");
  expect(records).toMatchObject([{ count: 5, error: expect.stringContaining("rate limit of 10") }]);
  expect(await bed.history("b")).toMatchObject([{ id: records[0].id, automationId: "b" }]);
  bed.now += MINUTE;
  await bed.emit("hit-later");
  await bed.emit("hit12", { id: "e12" });
  expect(labels(await bed.work())).toEqual(["hit-later"]);
});

test("the window goes by the events' own time, so a backlog from an outage is not dropped", async () => {
  await using bed = await engineBed();
  await bed.save({ LabelAdd: [{ id: "a" }] });
  const backlog = Array.from({ length: 30 }, (_, i) => ({
    type: "LabelAdd",
    data: { label: `n${i}` },
    time: new Date(bed.now - (30 - i) * MINUTE).toISOString(),
  }));
  await bed.call("emit", backlog);
  expect(labels(await bed.work())).toEqual(backlog.map(({ data }) => data.label));
});

test("an event that is later than maxLateMinutes is recorded as missed", async () => {
  await using bed = await engineBed();
  await bed.save({ LabelAdd: [{ id: "a", maxLateMinutes: 5 }] });
  await bed.emit("old", { time: new Date(bed.now - 6 * MINUTE).toISOString() });
  await bed.emit("unclaimed");
  bed.now += 6 * MINUTE;
  await bed.sweep();
  expect((await bed.history()).map(({ status }) => status)).toEqual(["missed", "missed"]);
  expect(await bed.work()).toEqual([]);
});

test("a batch with one bad event stores nothing, and the refusal names the cause", async () => {
  await using bed = await engineBed();
  await bed.save({ LabelAdd: [{ id: "a" }] });
  const good = { type: "LabelAdd", data: { label: "x" } };
  await expect(bed.call("emit", [good, { type: "labeladd" }])).rejects.toThrow(/Event 2.*Did you mean "LabelAdd"/);
  await expect(bed.call("emit", [good, { type: "SchedulerTick" }])).rejects.toThrow(/cannot be posted/);
  await expect(bed.call("emit", [good, { ...good, time: "soon" }])).rejects.toThrow(/"time"/);
  await expect(bed.call("emit", Array(101).fill(good))).rejects.toThrow(/limit is 100/);
  expect(await bed.history()).toEqual([]);
});

test("a large event reaches the runner whole, and one over 64 KiB is cut and marked", async () => {
  await using bed = await engineBed();
  await bed.save({ LabelAdd: [{ id: "a" }] });
  await bed.emit("x".repeat(50_000));
  bed.now++;
  await bed.emit("y".repeat(500_000));
  const [whole, cut] = (await bed.work()).map(({ event }) => event);
  expect(whole.data.label).toHaveLength(50_000);
  expect(whole.truncated).toBeUndefined();
  expect(cut.truncated).toBe(true);
  expect(JSON.stringify(cut).length).toBeLessThanOrEqual(65_536 + 64);
});

test("a matcher sees all of an event that is then cut", async () => {
  await using bed = await engineBed();
  await bed.save({ LabelAdd: [{ id: "a", matcher: "NEEDLE" }] });
  await bed.emit(`${"x".repeat(90_000)}NEEDLE${"x".repeat(90_000)}`);
  expect(await bed.work()).toHaveLength(1);
});

test("a chain stops at five runs, and a run never triggers its own automation", async () => {
  await using bed = await engineBed();
  const after = (id, other) => ({ id, conditions: [{ condition: "state", field: "automationId", not_value: other }] });
  await bed.save({ LabelAdd: [{ id: "first" }], RunFinished: [{ id: "ping" }, after("pong", "first")] });
  await bed.emit("x");
  expect((await bed.work()).map(({ automationId }) => automationId)).toEqual(["first", "ping", "pong", "ping", "pong"]);
  expect((await bed.history("ping")).filter(({ status }) => status === "skipped")).toMatchObject([
    { error: expect.stringContaining("chain") },
  ]);
});

test("failures in a row pause an automation and say why; a success in between starts the count again", async () => {
  await using bed = await engineBed();
  await bed.save({ LabelAdd: [{ id: "a", pauseAfterFailures: 3 }] });
  for (const status of ["failed", "failed", "succeeded", "failed", "failed"]) {
    await bed.emit("x");
    await bed.work(status);
  }
  expect(await bed.call("getAutomation", { id: "a" })).toMatchObject({ enabled: true });
  await bed.emit("x");
  await bed.work("failed");
  expect(await bed.call("getAutomation", { id: "a" })).toMatchObject({
    enabled: false,
    pausedReason: expect.stringMatching(/3 failures.*boom/),
  });
});

test("the log says how conditions came out", async () => {
  await using bed = await engineBed();
  await bed.save({ LabelAdd: [{ id: "a", name: "Night", conditions: [{ condition: "time", after: "22:00" }] }] });
  await bed.emit("x\nforged");
  expect(bed.log.at(-1)).toMatch(
    /^\[automations\] .*does not fire "Night": conditions\[0\] fails \(it is mon 08:00 in UTC/,
  );
});
