import { spawnSync } from "node:child_process";
import { createHostClient } from "../../lib/client/index.ts";
import { Home, until } from "../support/home.ts";
import { sink } from "../support/sink.ts";
import { medianMs, mixedAutomations, percentile, timed } from "../support/timing.ts";

const call = (tool_name) =>
  JSON.stringify({
    hook_event_name: "PreToolUse",
    session_id: "s",
    cwd: "/",
    tool_name,
    tool_input: { command: "ls" },
  });

function node(home, args, input = "") {
  const { status, stderr } = spawnSync(process.execPath, args, { env: home.env, input, maxBuffer: 1 << 27 });
  if (status !== 0) throw new Error(`${args.join(" ")}: ${stderr}`);
}

/** Timed in turns with a bare Node process, so that both meet the same machine. */
async function overBareNode(home, args, input?) {
  const bare = home.write("bare.cjs", "");
  const [ours, theirs] = [[], []];
  for (let round = 0; round < 41; round++) {
    theirs.push(await timed(() => node(home, [bare], input)));
    ours.push(await timed(() => node(home, [home.bin, ...args], input)));
  }
  return percentile(ours, 0.5) / percentile(theirs, 0.5);
}

async function atSize(count) {
  await using home = new Home();
  using receiver = await sink();
  const automations = mixedAutomations(count - 3);
  automations.PreToolUse.push(
    { id: "guard", matcher: "^Guarded$", blocking: true, actions: [{ type: "command", command: "true" }] },
    { id: "watch", matcher: "^Watched$", actions: [receiver.action("watch")] },
  );
  automations.LabelAdd.push({ id: "hook", matcher: "^hook$", actions: [receiver.action()] });
  const file = home.save(automations);
  await home.up();
  const { client } = home;
  for (const { id } of automations.PreToolUse)
    await Promise.all(Array.from({ length: 4 }, () => client.call("testAutomation", { id })));
  await until(
    "history to fill",
    async () => (await home.history()).every(({ finishedAt }) => finishedAt),
    120_000,
    500,
  );

  const succeed = async (args, input?) => {
    const { code, stderr } = await home.run(args, input);
    if (code !== 0) throw new Error(`xta ${args.join(" ")}: ${stderr}`);
  };
  const cli = (...args) => medianMs(() => succeed(args), 5);
  const http = (name, input) => medianMs(() => client.call(name, input));
  const hook = (tool) => medianMs(() => succeed(["hook"], call(tool)), 5);
  const liveEdit = async (round) => {
    automations.LabelAdd[0].name = `Edit ${round}`;
    home.save(automations);
    await until(
      "the edit",
      async () => (await client.call("getAutomation", { id: "auto-0" })).name === `Edit ${round}`,
      5000,
      2,
    );
  };
  const app = createHostClient({ home: home.place.home, workspace: "default" });
  const times = {
    "xta validate": await cli("validate", file),
    "xta list": await cli("list"),
    "xta history": await cli("history"),
    "xta history --json": await cli("history", "--json"),
    "xta emit": await cli("emit", "LabelAdd"),
    "xta explain": await cli("explain", "LabelAdd"),
    "xta next": await cli("next", "--cron", "0 9 * * *"),
    "xta test --wait": await cli("test", "hook", "--wait"),
    "xta status": await cli("status"),
    "xta doctor": await medianMs(() => home.xta("doctor"), 3),
    "xta hook, one match": await hook("Watched"),
    "xta hook, one guard": await hook("Guarded"),
    "HTTP list": await http("listAutomations", {}),
    "HTTP history": await http("history", {}),
    "HTTP history of one": await http("history", { automationId: "guard" }),
    "HTTP explain": await http("explain", { type: "LabelAdd" }),
    "HTTP week ahead": await http("upcoming", {}),
    "host client emit": await medianMs(() => app.emit("LabelAdd", { label: "none" })),
    "host client syncSession, 100 changes": await medianMs((round) =>
      app.syncSession("s", { labels: Array.from({ length: 50 }, (_, i) => `l${round}-${i}`) }),
    ),
    "a saved edit is in force": await medianMs(liveEdit, 5),
    "xta disable or enable": await medianMs((round) => succeed([round % 2 ? "enable" : "disable", "auto-0"]), 5),
  };
  await app.close();
  const targets = { "xta validate": "500", "a saved edit is in force": "1,000" };
  return [
    {
      name: `xta hook, no match, over a bare Node process, ${count} automations`,
      value: await overBareNode(home, ["hook"], call("Read")),
      unit: "×",
      target: "1.3",
    },
    ...Object.entries(times).map(([name, value]) => ({
      name: `${name}, ${count} automations`,
      value,
      unit: "ms",
      target: targets[name],
    })),
  ];
}

export default async function () {
  await using home = new Home();
  return [
    {
      name: "a bare Node process",
      value: await medianMs(() => node(home, [home.write("bare.cjs", "")]), 21),
      unit: "ms",
    },
    { name: "xta --help, over a bare Node process", value: await overBareNode(home, ["--help"]), unit: "×" },
    ...(await atSize(10)),
    ...(await atSize(1000)),
  ];
}
