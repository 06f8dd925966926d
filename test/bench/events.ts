import { createSocket } from "node:dgram";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { compileItems } from "../../lib/config/validate.ts";
import { fires, occasionOf } from "../../lib/rules/evaluate.ts";
import { Home, until } from "../support/home.ts";
import { post, sink } from "../support/sink.ts";
import { medianMs, mixedAutomations, percentile, perSecond, rssMb, timed } from "../support/timing.ts";

const GENEROUS = { rateLimits: { LabelAdd: 100_000 } };

/** Loaded into `xta up`: sends the system's monotonic time at each call to spawn. */
const spawnProbe = (port) => `const socket = require("node:dgram").createSocket("udp4").unref();
require("node:diagnostics_channel").subscribe("child_process", () => socket.send(String(process.hrtime.bigint()), ${port}, "127.0.0.1"));`;

async function starts() {
  const rows = [];
  for (const count of [1, 1000]) {
    await using home = new Home();
    home.save(mixedAutomations(count));
    const taken = [];
    for (let round = 0; round < 4; round++) {
      await home.stop();
      taken.push(await timed(() => home.up()));
    }
    await sleep(3000);
    rows.push(
      { name: `xta up is ready, first start, ${count} automations`, value: taken[0], unit: "ms", target: "1,000" },
      {
        name: `xta up is ready, later starts, ${count} automations`,
        value: percentile(taken.slice(1), 0.5),
        unit: "ms",
        target: "1,000",
      },
      { name: `idle memory, ${count} automations`, value: rssMb(home.process.pid), unit: "MB", target: "150" },
    );
  }
  return rows;
}

async function runs() {
  const probe = createSocket("udp4");
  await once(probe.bind(0, "127.0.0.1"), "listening");
  await using home = new Home();
  using receiver = await sink();
  home.env.NODE_OPTIONS = `--require ${home.write("probe.cjs", spawnProbe(probe.address().port))}`;
  const echo = [{ type: "command", command: 'echo "$XIANTONG_LABEL" >> ~/bench.log' }];
  home.save(
    {
      LabelAdd: [
        { id: "hook", matcher: "^hook", actions: [receiver.action()] },
        { id: "command", matcher: "^command", actions: echo },
      ],
    },
    GENEROUS,
  );
  await home.up();
  const { token } = await home.json("token", "create", "--scope", "emit");
  let sent = 0;
  const emit = (label, id?) =>
    post(`${home.url}/v1/workspaces/default/events`, { id, type: "LabelAdd", data: { label } }, token);
  const toWebhook = (withId) => {
    const label = `hook${sent++}`;
    return Promise.all([receiver.arrival(label), emit(label, withId ? label : undefined)]);
  };

  const [toSpawn, toArrival] = [[], []];
  for (let round = 0; round < 130; round++) {
    const began = process.hrtime.bigint();
    const [[spawnedAt]] = await Promise.all([once(probe, "message"), emit("command", `command${round}`)]);
    toSpawn.push(Number(BigInt(String(spawnedAt)) - began) / 1e6);
    await sleep(50);
    toArrival.push(await timed(() => toWebhook(true)));
    await sleep(20);
  }
  const rates = [await perSecond(() => toWebhook(false), 5000), await perSecond(() => toWebhook(true), 5000)];
  const unmatched = await perSecond(() => emit("nothing"), 2000);
  const before = home.lines("bench.log").length;
  const commandsMs = await timed(async () => {
    for (let batch = 0; batch < 10; batch++)
      await home.client.call("emit", Array(100).fill({ type: "LabelAdd", data: { label: "command" } }));
    await until("the commands", () => home.lines("bench.log").length >= before + 1000, 120_000);
  });
  probe.close();
  return [
    {
      name: "posted event to the call to spawn, median",
      value: percentile(toSpawn.slice(30), 0.5),
      unit: "ms",
      target: "6",
    },
    { name: "posted event to its webhook's arrival, median", value: percentile(toArrival.slice(30), 0.5), unit: "ms" },
    { name: "webhook runs, events without an id", value: rates[0], unit: "/s", target: "250" },
    { name: "webhook runs, events with an id", value: rates[1], unit: "/s", target: "250" },
    { name: "safe commands in the sandbox", value: 1_000_000 / commandsMs, unit: "/s" },
    { name: "events that match nothing", value: unmatched, unit: "/s" },
  ];
}

async function matching() {
  const [sample] = mixedAutomations(1).LabelAdd;
  const patterns = [
    (i) => `^team-${i}$`,
    (i) => `^team-${i}(::.+)?$`,
    (i) => `bug${i}|fix${i}`,
    (i) => `^(?!auto).*-${i}\\b`,
  ];
  const items = Array.from({ length: 1000 }, (_, i) => ({
    id: `a${i}`,
    event: "LabelAdd",
    entry: { ...sample, matcher: patterns[i % 4](i) },
  }));
  const { automations } = compileItems(items, { zone: "Asia/Shanghai", now: 0 });
  const match = (round) => {
    const occasion = occasionOf({ type: "LabelAdd", data: { label: `team-${round}` }, time: "2030-01-07T04:00:00Z" });
    return automations.filter((automation) => fires(automation, occasion));
  };
  return [
    { name: "matching an event against 1,000 automations", value: await medianMs(match, 500), unit: "ms", target: "1" },
  ];
}

export default async () => [...(await starts()), ...(await runs()), ...(await matching())];
