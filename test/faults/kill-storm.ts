import { setTimeout as sleep } from "node:timers/promises";
import { LOCAL_TABLE, openDynamo } from "../../lib/local/embedded-dynamo.ts";
import { storeFolder } from "../../lib/runner/place.ts";
import { seeded } from "../support/engine-bed.ts";
import { fleet } from "../support/fleet.ts";
import { until } from "../support/home.ts";
import { post } from "../support/sink.ts";

const NAMES = ["server", "one", "two"];

async function storedRuns(home) {
  const store = await openDynamo(storeFolder(home.place));
  const runs = [];
  let start;
  do {
    const page = await store.call("Scan", { TableName: LOCAL_TABLE, ExclusiveStartKey: start });
    for (const item of page.Items) if (item.pk.S.startsWith("run/")) runs.push(JSON.parse(item.body.S));
    start = page.LastEvaluatedKey;
  } while (start);
  await store.close();
  return runs;
}

/**
 * Posts events to a service with its own runner and two more, and kills one of the three again and again.
 * Gives each way in which the promise was broken. `bin` is the build to run.
 */
export async function killStorm({ events, kills, seed, bin }) {
  const random = seeded(seed * 7919);
  await using team = await fleet("one", "two");
  const { server, machines, token } = team;
  const homes = [server, ...machines];
  await server.stop();
  server.env.XIANTONG_WORKSPACE_ID = "team";
  const command = 'echo "$XIANTONG_LABEL" >> ~/started.log; [ $((RANDOM % 10)) != 0 ] || sleep 0.3';
  // The service's own runner wins most races, so each runner also has work that only it may take.
  const automations = [...NAMES, "any"].map((id) => ({
    id,
    matcher: `^${id}`,
    runner: NAMES.find((name) => name === id),
    permissionMode: "allow-all",
    actions: [{ type: "command", command }],
  }));
  for (const home of homes) {
    home.bin = bin ?? home.bin;
    home.save({ LabelAdd: automations }, { rateLimits: { LabelAdd: 100_000 } });
  }
  const start = (home) => (home === server ? home.up("--name", "server") : home.start("runner", "--poll", "1"));
  await start(server);
  for (const machine of machines) await team.login(machine).then(() => start(machine));

  /** As a careful sender does: again and again, with the same ids, until a 202. */
  const send = (labels) =>
    until(
      "a 202",
      async () => {
        const body = labels.map((label) => ({ id: label, type: "LabelAdd", data: { label } }));
        return (await post(`${server.url}/v1/workspaces/team/events`, body, token).catch(() => 0)) === 202;
      },
      60_000,
    );
  const labels = Array.from({ length: events }, (_, i) => `${NAMES[i % 5] ?? "any"}-${i}`);
  const killed = [];
  const perKill = Math.ceil(events / kills);
  for (let round = 0; round < kills; round++) {
    const share = labels.slice(round * perKill, (round + 1) * perKill);
    const resent = labels
      .slice(Math.max(0, round - 2) * perKill, Math.max(0, round - 2) * perKill + 10)
      .filter(() => round >= 2);
    const sending = (async () => {
      for (let at = 0; at < share.length; at += 10) await send(share.slice(at, at + 10));
      if (resent.length) await send(resent);
    })();
    await sleep(20 + random() * 300);
    const index = round % homes.length;
    await homes[index].stop("SIGKILL");
    killed.push({ runner: NAMES[index], at: Date.now() });
    await start(homes[index]);
    await sending;
  }
  await until(
    "every run to end",
    async () => (await server.history()).every(({ finishedAt }) => finishedAt),
    300_000,
    500,
  );
  for (const home of homes.toReversed()) await home.stop();

  const runs = Map.groupBy(await storedRuns(server), (run) => run.event.data.label);
  const starts = Map.groupBy(
    homes.flatMap((home) => home.lines("started.log")),
    (label) => label,
  );
  const violations = labels.flatMap((label) => {
    const [run, ...more] = runs.get(label) ?? [];
    const started = starts.get(label)?.length ?? 0;
    if (!run || more.length) return `${label} has ${runs.get(label)?.length ?? 0} runs`;
    if (started > 1) return `${label} started ${started} times`;
    if (run.status === "succeeded") return started ? [] : `${label} succeeded without starting`;
    const wasClaimedAtKill = killed.some(
      ({ runner, at }) => runner === run.claim?.runner && run.claim.at <= at && at <= run.finishedAt,
    );
    return run.status === "lost" && wasClaimedAtKill ? [] : `${label} ended ${run.status}: ${run.error}`;
  });
  return { violations, lost: [...runs.values()].filter(([run]) => run.status === "lost").length };
}
