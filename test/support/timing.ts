import { execFileSync } from "node:child_process";

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];
export const rssMb = (pid) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;

export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** The median of several timings, after one that is not counted. */
export async function medianMs(work, times = 9) {
  const taken = [];
  for (let round = 0; round <= times; round++) taken.push(await timed(() => work(round)));
  return percentile(taken.slice(1), 0.5);
}

/** How many times a second `one` completes, with 32 callers that each wait for their last. */
export async function perSecond(one, forMs) {
  const began = performance.now();
  let count = 0;
  const caller = async () => {
    for (; performance.now() - began < forMs; count++) await one();
  };
  await Promise.all(Array.from({ length: 32 }, caller));
  return (count / (performance.now() - began)) * 1000;
}

/** A workspace of `count` automations of mixed kinds, none of which the benchmarks' own events match. */
export function mixedAutomations(count) {
  const zones = ["Asia/Shanghai", "Europe/Budapest", "America/New_York"];
  const command = (i) => [
    { type: "command", command: `echo "$XIANTONG_EVENT ${i}" | tr a-z A-Z >> ~/bench-${i % 7}.log` },
  ];
  const prompt = (i) => [
    { type: "prompt", prompt: `总结项目 ${i} 昨天的进展, and list what is still open for $XIANTONG_LOCAL_DATE` },
  ];
  const kinds = [
    (i) => [
      "LabelAdd",
      {
        matcher: `^team-${i}(::.+)?$`,
        conditions: [{ condition: "time", after: "08:00", before: "20:00" }],
        actions: command(i),
      },
    ],
    (i) => ["PreToolUse", { matcher: `^mcp__server${i}__\\w+$`, actions: command(i) }],
    (i) => ["SchedulerTick", { cron: `${i % 60} ${i % 24} 29 2 *`, timezone: zones[i % 3], actions: prompt(i) }],
    (i) => [
      "SchedulerTick",
      {
        rrule: `FREQ=WEEKLY;BYDAY=MO,TH;BYHOUR=${i % 24};BYMINUTE=${i % 60}`,
        validFrom: "2099-01-01",
        actions: prompt(i),
      },
    ],
  ];
  const automations = {};
  for (let i = 0; i < count; i++) {
    const [event, entry] = kinds[i % kinds.length](i);
    automations[event] ??= [];
    automations[event].push({ id: `auto-${i}`, name: `Automation ${i}`, ...entry });
  }
  return automations;
}
