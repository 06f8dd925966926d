// What AWS would bill: the real functions and a real runner, with every call to AWS counted. See docs/aws-cost.md.
import { setTimeout as sleep } from "node:timers/promises";
import { HOUR, MINUTE } from "../../lib/protocol/limits.ts";
import { startRunner } from "../../lib/runner/runner.ts";
import { meter } from "../support/aws-meter.ts";
import { echo, label, scheduled, World } from "../support/aws-world.ts";
import { Home, until } from "../support/home.ts";

const MONTH_HOURS = 730;
const quiet = { info() {}, warn() {} };

/** A runner in this process, whose long timers go off when `pass` says, so that hours take no time. */
async function connectedRunner(world: World, automations) {
  const home = new Home();
  home.save(automations, { timezone: "Asia/Shanghai", rateLimits: { LabelAdd: 100_000 } });
  const { call, connect } = await world.workspace([]);
  let [inFlight, finished, sockets, restsUntil] = [0, 0, 0, 0];
  const client = {
    async call(name, input) {
      inFlight++;
      const reply = await call(name, input).finally(() => inFlight--);
      // The runner rests for a second of real time after it has fetched history.
      if (name === "history") restsUntil = performance.now() + 1100;
      finished += reply.finished?.length ?? 0;
      return reply;
    },
  };
  const real = globalThis.setTimeout;
  let timer: { at: number; callback: () => void } | undefined;
  globalThis.setTimeout = Object.assign((callback, ms, ...args) => {
    if (!/runner\/runner\.ts/.test(new Error().stack.split("\n")[2])) return real(callback, ms, ...args);
    timer = { at: Date.now() + ms, callback };
  }, real);
  const settle = async () => {
    const isBusy = () => inFlight || world.isBusy || performance.now() < restsUntil;
    for (let calm = 0; calm < 5; calm = isBusy() ? 0 : calm + 1) await sleep(1);
  };
  let listener;
  const runner = startRunner(home.place, { client, listen: (_, one) => (listener = one) }, quiet, { pollMs: 10_000 });
  await runner.ready;
  const reconnect = async () => {
    listener.connected(false);
    world.sockets.clear();
    await connect(`c${sockets++}`, listener.ring);
    listener.connected(true);
    await settle();
  };
  await reconnect();
  return {
    call,
    reconnect,
    /** Does `work`, and waits until that many more runs have been reported. */
    async running(count, work) {
      const wanted = finished + count;
      await work();
      await world.deliver();
      await until("the runs", () => finished >= wanted, 120_000, 2);
      await settle();
    },
    async pass(ms) {
      const end = Date.now() + ms;
      while (timer.at <= end) {
        const { at, callback } = timer;
        world.skip(at - Date.now());
        callback();
        await until("the next poll to be set", () => timer.at !== at, 30_000, 2);
        await settle();
      }
      world.skip(end - Date.now());
    },
    async [Symbol.asyncDispose]() {
      await runner.stop();
      globalThis.setTimeout = real;
      await home[Symbol.asyncDispose]();
    },
  };
}

const times = async (count, work) => {
  for (let index = 0; index < count; index++) await work(index);
};

async function runs() {
  await using world = await World.open();
  const count = meter(world);
  await using runner = await connectedRunner(world, {
    LabelAdd: [echo("1a2b3c4d", { matcher: "^urgent$" })],
    SchedulerTick: [scheduled("5e6f7a8b")[1]],
  });
  const event = (more?) => label("urgent", more);
  const post = (events) => runner.running(events.length, () => runner.call("emit", events));
  const lone = async (more?) => {
    world.skip(MINUTE);
    await post([event(more)]);
  };
  const tick = () => {
    world.skip(MINUTE);
    return runner.running(1, () => world.invoke("tick", world.ticks()[0]));
  };
  // Each automation's ledger is full, as it is for most of its life.
  await times(20, tick);
  const results = { "a scheduled run": await count(5, () => times(5, tick)) };
  await post(Array(20).fill(event()));
  results["a lone run"] = await count(5, () => times(5, () => lone()));
  results["a lone run whose event has an id"] = await count(5, () => times(5, (index) => lone({ id: `id-${index}` })));
  results["a run in a batch of 100"] = await count(100, () => post(Array(100).fill(event())));
  const none = (more) => runner.call("emit", label("other", more));
  results["an event that matches nothing"] = await count(5, () => times(5, () => none({})));
  results["an event with an id that matches nothing"] = await count(5, () => times(5, (n) => none({ id: `no-${n}` })));

  // One event a request, all in one minute, to three instances that take turns and so find their caches stale.
  world.pool = 3;
  const time = new Date(Date.now() + MINUTE).toISOString();
  world.skip(MINUTE);
  await post(Array(100).fill(event({ time })));
  await times(6, () => post([event({ time })]));
  results["a run under sustained load"] = await count(12, () => times(12, () => post([event({ time })])));
  world.pool = Number.POSITIVE_INFINITY;
  world.restart();
  results["a lone run, every cache cold"] = await count(3, () => times(3, () => lone()));
  return results;
}

/** A day, scaled to a month, in a workspace whose history is as long as it gets. */
async function idleMonth() {
  await using world = await World.open();
  const count = meter(world);
  const entries = Array.from({ length: 50 }, (_, index) => echo(`a${index}`));
  await using runner = await connectedRunner(world, { LabelAdd: entries });
  // Late events fill history with records, and start no process.
  const late = label("x", { time: new Date(Date.now() - 25 * HOUR).toISOString() });
  world.sockets.clear();
  await runner.call("emit", Array(20).fill(late));
  await world.deliver();
  const twoHours = async () => {
    await runner.reconnect();
    await runner.pass(2 * HOUR);
  };
  await twoHours();
  const idle = await count(24 / MONTH_HOURS, () => times(12, twoHours), 24 * 60);
  await world.invoke("sweep");
  const sweepAnHour = () =>
    times(61, () => {
      world.skip(MINUTE);
      return world.invoke("sweep");
    });
  return { idle, sweeper: await count(61 / 60 / MONTH_HOURS, sweepAnHour) };
}

export default async function () {
  const rows = (what, { units, dollarsAMillion, logBytes }, priced) => [
    { name: `${what}: price`, ...priced(dollarsAMillion) },
    ...Object.entries({ ...units, "bytes of log": logBytes })
      .filter(([, value]) => value)
      .map(([unit, value]) => ({ name: `${what}: ${unit}`, value, unit })),
  ];
  const aMillion = (target) => (value) => ({ value, unit: "$ a million", target });
  const aMonth = (target?) => (value) => ({ value: value / 1e6, unit: "$ a month", target });
  const [each, { idle, sweeper }] = [await runs(), await idleMonth()];
  return [
    ...Object.entries(each).flatMap(([what, result]) =>
      rows(what, result, aMillion(/run/.test(what) ? "≤ 10" : undefined)),
    ),
    ...rows("an idle runner's month", idle, aMonth("≤ 0.05")),
    ...rows("the sweeper's month, one workspace", sweeper, aMonth()),
  ];
}
