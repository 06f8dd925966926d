import { setTimeout as sleep } from "node:timers/promises";
import { buildAll } from "../../scripts/build.ts";
import { Home } from "../support/home.ts";
import { offline } from "../support/offline.ts";
import { sink } from "../support/sink.ts";
import { percentile, perSecond, rssMb, timed } from "../support/timing.ts";
import { install, PRODUCTS } from "./products.ts";

// `npm run bench:peers -- NAME...` measures only those products.
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PRODUCTS);

if (!process.env.XTA_TEST_BUILD) {
  for (const name of names) install(name);
  await buildAll(".cache/peers");
  // The peers contact their makers unless they are cut off from the network.
  process.exit(
    offline([process.execPath, import.meta.filename, ...names], { XTA_TEST_BUILD: `${process.cwd()}/.cache/peers` }),
  );
}

async function measure(name) {
  await using home = new Home();
  using receiver = await sink();
  const { send, readyMs } = await PRODUCTS[name](home, receiver);
  let count = 0;
  const roundTrip = () => {
    const label = `urgent-${count++}`;
    return Promise.all([receiver.arrival(label), send(label)]);
  };
  while (count < 30) await roundTrip();
  const latencies = [];
  while (latencies.length < 150) {
    await sleep(60);
    latencies.push(await timed(roundTrip));
  }
  const figures = {
    "median ms": percentile(latencies, 0.5),
    "p99 ms": percentile(latencies, 0.995),
    "runs/s": await perSecond(roundTrip, 15_000),
    "memory MB": rssMb(home.process.pid),
    "ready ms": readyMs,
  };
  return Object.fromEntries(Object.entries(figures).map(([key, value]) => [key, Number(value.toFixed(1))]));
}

const results = {};
for (const name of names) results[name] = await measure(name);
console.table(results);
process.exit(0);
