import { expect, test } from "vitest";
import { RUN } from "../../../lib/engine/run-record.ts";
import { DAY, HOUR, MINUTE } from "../../../lib/protocol/limits.ts";
import { engineBed, seeded } from "../../support/engine-bed.ts";

const at = (time) => Date.parse(`2030-01-07T${time}Z`);
const slots = (claims) => claims.map(({ event }) => event.data.localTime);

async function scheduled(entry) {
  const bed = await engineBed();
  await bed.save({ SchedulerTick: [{ id: "a", ...entry }] });
  return Object.assign(bed, { name: [...bed.schedules.keys()][0] });
}

test("a slot gives one run however often its tick arrives, and goes by the slot's time", async () => {
  await using bed = await scheduled({
    cron: "0 17 * * *",
    timezone: "Asia/Shanghai",
    conditions: [{ condition: "time", before: "17:01" }],
  });
  bed.now = at("09:03:00");
  await Promise.all([bed.tick(bed.name, at("09:00:00")), bed.tick(bed.name, at("09:00:00")), bed.sweep()]);
  bed.restart();
  await bed.tick(bed.name);
  expect(slots(await bed.work())).toEqual(["17:00"]);
});

test("a tick that is almost a minute late does not overtake its own slot", async () => {
  await using bed = await scheduled({ cron: "* * * * *" });
  bed.now = at("08:02:01");
  await bed.tick(bed.name, at("08:01:00"));
  expect(slots(await bed.work())).toEqual(["08:01"]);
});

test("an edited schedule never fires its old version, and an unrelated edit moves nothing", async () => {
  await using bed = await scheduled({ cron: "0 9 * * *" });
  await bed.save({ SchedulerTick: [{ id: "a", cron: "0 10 * * *" }] });
  const [name] = bed.schedules.keys();
  await bed.save({ SchedulerTick: [{ id: "a", cron: "0 10 * * *", name: "Renamed" }] });
  expect([...bed.schedules.keys()]).toEqual([name]);
  expect(name).not.toBe(bed.name);
  bed.now = at("09:00:30");
  await bed.tick(bed.name, at("09:00:00"));
  expect(await bed.history()).toEqual([]);
  bed.now = at("10:00:30");
  await bed.tick(name, at("10:00:00"));
  expect(slots(await bed.work())).toEqual(["10:00"]);
});

test("a fortnightly rule keeps its anchor through a rename and a pause", async () => {
  const entry = { id: "a", rrule: "FREQ=WEEKLY;INTERVAL=2;BYHOUR=9" };
  await using bed = await scheduled(entry);
  bed.now += 8 * DAY;
  const nextRun = async () => (await bed.call("getAutomation", { id: "a" })).nextRunAt;
  expect(await nextRun()).toBe("2030-01-21T09:00:00.000Z");
  await bed.save({ SchedulerTick: [{ ...entry, enabled: false }] });
  expect(bed.schedules.size).toBe(0);
  await bed.save({ SchedulerTick: [{ ...entry, name: "Renamed" }] });
  expect(await nextRun()).toBe("2030-01-21T09:00:00.000Z");
});

test("after downtime only the latest slot runs, and the earlier ones leave one record", async () => {
  await using bed = await scheduled({ cron: "*/5 9-11 * * *" });
  bed.now = at("10:02:00");
  await bed.sweep();
  expect(slots(await bed.work())).toEqual(["10:00"]);
  bed.now = at("22:00:00");
  await bed.sweep();
  expect(await bed.work()).toEqual([]);
  expect((await bed.history()).map(({ status, count }) => [status, count])).toEqual([
    ["missed", 23],
    ["succeeded", undefined],
    ["missed", 12],
  ]);
});

test("while no runner comes, each newer slot replaces the last, and they share one record", async () => {
  await using bed = await scheduled({ cron: "0 * * * *" });
  for (let hour = 0; hour < 30; hour++) {
    bed.now += HOUR;
    await bed.tick(bed.name);
  }
  expect((await bed.history()).map(({ status, count }) => [status, count])).toEqual([
    ["queued", undefined],
    ["missed", 29],
  ]);
});

test("a one-off fires once and leaves no schedule; one saved already past never fires", async () => {
  await using bed = await engineBed();
  await bed.save({
    SchedulerTick: [
      { id: "a", scheduledAt: "2030-01-07T08:45" },
      { id: "past", scheduledAt: "2030-01-07T07:59" },
    ],
  });
  await bed.save({
    SchedulerTick: [
      { id: "a", scheduledAt: "2030-01-07T23:27" },
      { id: "past", scheduledAt: "2030-01-07T07:59" },
    ],
  });
  for (const time of ["08:50:00", "23:30:00", "23:59:00"]) {
    bed.now = at(time);
    await bed.sweep();
  }
  expect(slots(await bed.work())).toEqual(["23:27"]);
  expect(bed.schedules.size).toBe(0);
});

test("slots that had come when their schedule was changed leave a record", async () => {
  await using bed = await scheduled({ cron: "0 9,10 * * *" });
  bed.now = at("11:00:00");
  await bed.save({ SchedulerTick: [{ id: "a", cron: "0 20 * * *" }] });
  expect(await bed.history()).toMatchObject([{ status: "missed", count: 2 }]);
});

test("a failing scheduler loses no edit, and the sweeper repairs missing and orphaned schedules", async () => {
  await using bed = await scheduled({ cron: "0 9 * * *" });
  bed.beforeScheduler = () => {
    throw new Error("ThrottlingException");
  };
  await bed.save({ SchedulerTick: [{ id: "a", cron: "0 10 * * *" }] });
  expect([...bed.schedules.keys()]).toEqual([bed.name]);
  bed.beforeScheduler = () => {};
  bed.now += MINUTE;
  await bed.sweep();
  const [name, ...others] = bed.schedules.keys();
  expect([name === bed.name, others]).toEqual([false, []]);

  bed.schedules.clear();
  expect((await bed.call("diagnose", {})).missingSchedules).toEqual(["a"]);
  bed.now = at("10:02:00");
  await bed.sweep();
  expect(slots(await bed.work())).toEqual(["10:00"]);
  expect([...bed.schedules.keys()]).toEqual([name]);
});

test("a schedule goes on after a clock that ran ahead has been put right", async () => {
  await using bed = await scheduled({ cron: "0 9 * * *" });
  const real = bed.now;
  bed.now += 365 * DAY;
  await bed.sweep();
  for (const time of [real + MINUTE, at("09:02:00")]) {
    bed.now = time;
    await bed.sweep();
  }
  expect((await bed.work()).map(({ event }) => event.time)).toEqual(["2030-01-07T09:00:00.000Z"]);
});

test("a replaced run is counted even if its schedule ends before the advance is stored", async () => {
  await using bed = await scheduled({ cron: "* * * * *" });
  bed.now = at("08:01:05");
  await bed.tick(bed.name);
  bed.now = at("08:02:05");
  bed.intercept = (_operation, { Item }, proceed) =>
    Item?.pk.S.startsWith("cursor/") ? Promise.reject(new Error("down")) : proceed();
  await expect(bed.tick(bed.name)).rejects.toThrow("down");
  bed.intercept = (_operation, _input, proceed) => proceed();
  await bed.save({});
  expect(await bed.history()).toMatchObject([{ status: "missed", count: 2 }]);
});

test("a workspace that moves to another service has each slot fired by exactly one of them", async () => {
  const entry = { id: "a", rrule: "FREQ=MINUTELY;INTERVAL=7" };
  await using old = await scheduled(entry);
  old.now = at("08:07:05");
  await old.tick(old.name);
  expect(slots(await old.work())).toEqual(["08:07"]);
  old.now = at("08:15:00");
  const handover = await old.call("handOver", { to: "https://new.example" });
  expect(await old.call("handOver", { to: "https://new.example" })).toEqual(handover);

  await using next = await engineBed("2030-01-07T08:16:00Z");
  const hello = { runner: "laptop", timezone: "UTC", seen: 0, has: -1, handover };
  const { instance } = await next.call("sync", { ...hello, changes: [] });
  const { entry: stored } = await old.call("getAutomation", { id: "a" });
  await next.call("sync", {
    ...hello,
    instance,
    changes: [{ id: "a", bases: [], next: { event: "SchedulerTick", entry: stored } }],
  });
  await Promise.all([old.tick(old.name), old.sweep(), next.sweep()]);
  expect([slots(await old.work()), slots(await next.work())]).toEqual([[], ["08:14"]]);
  await expect(old.emit("x")).rejects.toThrow(/moved to https:\/\/new.example/);
});

test.each([1, 2])(
  "a year of dropped, repeated and late ticks accounts for every slot exactly once (seed %i)",
  async (seed) => {
    const random = seeded(seed * 7919);
    const weekdays = { condition: "time", weekday: ["mon", "tue", "wed", "thu", "fri"] };
    await using bed = await scheduled({
      cron: "30 1,2,14 * * *",
      timezone: "America/New_York",
      conditions: seed === 2 ? [weekdays] : [],
    });
    const schedule = bed.schedules.get(bed.name);
    const [start, all, ran, late] = [bed.now, [], [], []];
    for (let slot = schedule.next(start); slot < start + 365 * DAY; slot = schedule.next(slot)) all.push(slot);
    let [downUntil, awayUntil] = [0, 0];
    for (const slot of all) {
      bed.now = Math.max(bed.now, slot + random() * MINUTE);
      if (random() < 0.01) downUntil = slot + random() * 5 * DAY;
      if (random() < 0.02) awayUntil = slot + random() * 3 * DAY;
      if (slot < downUntil) continue;
      if (random() < 0.05) bed.restart();
      const fate = random();
      if (fate < 0.2) late.push(slot);
      else if (fate < 0.9)
        await Promise.all(
          [slot, ...(fate < 0.4 ? [slot, ...late.splice(0)] : [])].map((time) => bed.tick(bed.name, time)),
        );
      bed.now += 2 * MINUTE;
      if (random() < 0.7) await bed.sweep();
      if (slot > awayUntil) ran.push(...(await bed.work()).map(({ event }) => Date.parse(event.time)));
    }
    await bed.sweep();
    ran.push(...(await bed.work()).map(({ event }) => Date.parse(event.time)));

    const recordIds = bed.rings.flatMap(({ ended = [] }) => ended);
    const records = (await bed.engine.store.getMany(RUN, "default", recordIds)).filter(({ replaced }) => !replaced);
    expect(all).toHaveLength(3 * 365);
    expect(new Set(ran).size).toBe(ran.length);
    expect(all).toEqual(expect.arrayContaining(ran));
    expect(records.length).toBeGreaterThan(10);
    expect(ran.length + records.reduce((sum, { count = 1 }) => sum + count, 0)).toBe(all.length);
  },
);
