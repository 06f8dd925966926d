import { expect, test } from "vitest";
import { MINUTE } from "../../lib/protocol/limits.ts";
import { startRunner } from "../../lib/runner/runner.ts";
import { engineBed, seeded } from "../support/engine-bed.ts";
import { Home, until } from "../support/home.ts";
import { sink } from "../support/sink.ts";

const FAULTS = {
  "a failure before": () => Promise.reject(new Error("injected")),
  "a lost reply after": (proceed) => proceed().finally(() => Promise.reject(new Error("injected"))),
  "a lost reply and a retry by the client of": (proceed) =>
    proceed()
      .catch(() => {})
      .then(proceed),
};

const persist = (what, work) =>
  until(what, () =>
    work().then(
      () => true,
      () => false,
    ),
  );

/**
 * One whole story through a real runner and the real store: a sync, events in a queue, a chain, a drop by the
 * rate limit, a missed slot and a fired one. The `nth` store write or callback meets `fault`. Says whether there was one.
 */
async function story(where, fault, nth) {
  await using bed = await engineBed();
  await using home = new Home();
  using receiver = await sink();
  let count = 0;
  const meet = (proceed) => (count++ === nth ? fault(proceed) : proceed());
  if (where === "store write")
    bed.intercept = (operation, _input, proceed) => (/Put|Delete/.test(operation) ? meet(proceed) : proceed());
  const call = (name, input) => (where === "callback" ? meet(() => bed.call(name, input)) : bed.call(name, input));
  const listen = (_url, listener) => {
    bed.engine.doorbell.ring = async (_workspace, ring) => listener.ring(ring);
    listener.connected(true);
  };
  const afterTick = [{ condition: "state", field: "automationId", value: "tick" }];
  home.save(
    {
      LabelAdd: [{ id: "queue", overlap: "queue", actions: [receiver.action()] }],
      SchedulerTick: [{ id: "tick", cron: "1,2 8 * * *", actions: [receiver.action("tick")] }],
      RunFinished: [{ id: "chain", matcher: "succeeded", conditions: afterTick, actions: [receiver.action("chain")] }],
    },
    { timezone: "UTC", rateLimits: { LabelAdd: 2 } },
  );
  const quiet = { info() {}, warn() {} };
  const runner = startRunner(home.place, { client: { call }, listen }, quiet, { pollMs: 1000 });
  try {
    await until("the sync", async () => (await bed.call("listAutomations", {})).length === 3);
    for (const label of ["first", "second", "dropped"]) await persist(label, () => bed.emit(label, { id: label }));
    const settled = (length) => async () =>
      (await bed.history()).filter(({ finishedAt }) => finishedAt).length >= length;
    // The clock stands still while a run is out, or its lease would lapse; the sweeper rings for what a fault left unrung.
    await until("the events' runs", settled(3));
    bed.now += MINUTE;
    await bed.sweep();
    bed.now += 3 * MINUTE;
    await until("the sweep", async () => {
      const { failed } = await bed.sweep();
      if (failed) bed.now += 31_000;
      return !failed;
    });
    await until("the slot's runs", settled(6));
  } finally {
    await runner.stop();
  }
  const history = (await bed.history()).map(({ automationId, status, count }) =>
    `${automationId} ${status} ${count ?? ""}`.trim(),
  );
  const expected = [
    "chain succeeded",
    "queue skipped 1",
    "queue succeeded",
    "queue succeeded",
    "tick missed 1",
    "tick succeeded",
  ];
  expect(history.sort(), `at step ${nth}`).toEqual(expected);
  expect(Object.fromEntries(receiver.arrivals), `at step ${nth}`).toEqual({ first: 1, second: 1, tick: 1, chain: 1 });
  expect([bed.schedules.size, (await bed.call("status", {})).conflicts], `at step ${nth}`).toEqual([1, []]);
  return count > nth;
}

test.each(
  Object.keys(FAULTS).flatMap((name) => [
    [name, "store write"],
    [name, "callback"],
  ]),
)("%s each %s in turn loses and doubles nothing", async (name, where) => {
  let steps = 0;
  while (await story(where, FAULTS[name], steps)) steps++;
  expect(steps).toBeGreaterThan(10);
});

test.each([1, 2, 3])(
  "duplicated and reordered bus events give one run each, and the rate limit counts each once (seed %i)",
  async (seed) => {
    const random = seeded(seed * 104_729);
    await using bed = await engineBed();
    await bed.save({ LabelAdd: [{ id: "a" }, { id: "b" }] }, { rateLimits: { LabelAdd: 40 } });
    const held = [];
    bed.heldDeliveries = held;
    for (let i = 0; i < 50; i++) await bed.emit(`n${i}`, i % 2 ? { id: `e${i}` } : {});
    const shuffled = [...held, ...held, ...held]
      .map((delivery) => [random(), JSON.stringify(delivery)])
      .sort(([a], [b]) => a - b);
    const ran = [];
    while (shuffled.length) {
      await Promise.all(shuffled.splice(0, 7).map(([, delivery]) => bed.deliver(JSON.parse(delivery))));
      if (random() < 0.5) ran.push(...(await bed.work()));
      if (random() < 0.5) bed.restart();
    }
    ran.push(...(await bed.work()));
    const pairs = ran.map(({ automationId, event }) => `${automationId} ${event.data.label}`);
    expect([pairs.length, new Set(pairs).size]).toEqual([80, 80]);
    const recordId = bed.rings.flatMap(({ ended = [] }) => ended)[0];
    expect(await bed.call("getRun", { id: recordId })).toMatchObject({ status: "skipped", count: 10 });
  },
);
