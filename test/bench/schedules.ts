import { engineBed } from "../support/engine-bed.ts";
import { Home, until } from "../support/home.ts";
import { sink } from "../support/sink.ts";
import { medianMs, percentile } from "../support/timing.ts";

async function firing() {
  await using home = new Home();
  using receiver = await sink();
  const once = (id, at) => ({ id, scheduledAt: new Date(at).toISOString(), actions: [receiver.action(id)] });
  await home.up();
  const first = Math.ceil(Date.now() / 1000) * 1000 + 2000;
  const singles = Array.from({ length: 5 }, (_, i) => once(`single${i}`, first + i * 1000));
  home.save({ SchedulerTick: singles });
  const delays = await Promise.all(
    singles.map(({ id, scheduledAt }) => receiver.arrival(id).then(() => Date.now() - Date.parse(scheduledAt))),
  );

  const together = Math.ceil(Date.now() / 1000) * 1000 + 5000;
  home.save({ SchedulerTick: Array.from({ length: 1000 }, (_, i) => once(`many${i}`, together)) });
  await until("all runs", () => receiver.arrivals.size === 1005, 60_000, 5);
  return [
    {
      name: "from a slot to its webhook's arrival, worst of 5",
      value: percentile(delays, 1),
      unit: "ms",
      target: "100",
    },
    { name: "1,000 automations due together have all run", value: Date.now() - together, unit: "ms", target: "5,000" },
  ];
}

/** A file holds 1,000 automations at most, so both sizes are spread over ten workspaces. */
async function idleSweep(total) {
  await using bed = await engineBed();
  for (let workspace = 0; workspace < 10; workspace++) {
    await bed.save(
      { SchedulerTick: Array.from({ length: total / 10 }, (_, i) => ({ id: `a${i}`, cron: "0 9 * * *" })) },
      {},
      `w${workspace}`,
    );
  }
  const ms = await medianMs(bed.sweep, 21);
  let [calls, items] = [0, 0];
  bed.intercept = async (_operation, _input, proceed) => {
    const reply = await proceed();
    calls++;
    items += reply.Items?.length ?? 1;
    return reply;
  };
  await bed.sweep();
  return {
    name: `an idle sweep of ${total} automations (${calls} store calls, ${items} items read)`,
    value: ms,
    unit: "ms",
  };
}

export default async () => [...(await firing()), await idleSweep(10), await idleSweep(10_000)];
