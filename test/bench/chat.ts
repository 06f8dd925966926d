import { Home } from "../support/home.ts";
import { connectMcp, sampleTasks, taskEntries } from "../support/mcp-client.ts";

async function median(times, work) {
  const all = [];
  for (let round = 0; round < times; round++) {
    const start = performance.now();
    await work(round);
    all.push(performance.now() - start);
  }
  return all.sort((a, b) => a - b)[times >> 1];
}

async function firstCall(home) {
  const clients = [];
  const ms = await median(5, async (round) => {
    clients[round] = await connectMcp(home);
    await clients[round].call({ mode: "list" });
  });
  for (const { client } of clients) await client.close();
  return ms;
}

export default async function () {
  await using home = new Home();
  home.save({ SchedulerTick: taskEntries(sampleTasks(10)) });
  await (await home.up()).loaded("t9");
  const first = await firstCall(home);

  const file = home.write("tasks.json", JSON.stringify(sampleTasks(200)));
  const importing = await median(3, async (round) => {
    const { tasks } = await home.json("import", file, "--yes", "--workspace", `import-${round}`);
    if (tasks.filter(({ outcome }) => outcome === "created").length !== 200) throw new Error("Not all were imported");
  });

  home.save({ SchedulerTick: taskEntries(sampleTasks(1000)) });
  await home.loaded("t999");
  const exporting = await median(3, async () => {
    if ((await home.json("export", "--all")).length !== 1000) throw new Error("Not all were exported");
  });
  const firstOfMany = await firstCall(home);
  await using mcp = await connectMcp(home);
  const list = await median(21, () => mcp.call({ mode: "list" }));
  const update = await median(21, (round) => mcp.call({ mode: "update", id: "t500", prompt: `Version ${round}` }));
  return [
    { name: "xta mcp: start to the first answer", value: first, unit: "ms", target: "< 500" },
    { name: "xta mcp: start to the first answer, 1,000 automations", value: firstOfMany, unit: "ms", target: "< 500" },
    { name: "MCP list, 1,000 automations", value: list, unit: "ms", target: "< 100" },
    { name: "MCP update, 1,000 automations", value: update, unit: "ms", target: "< 100" },
    { name: "xta import, 200 tasks", value: importing, unit: "ms", target: "< 2000" },
    { name: "xta export, 1,000 tasks", value: exporting, unit: "ms" },
  ];
}
