import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, wholeHistory } from "../client/client.ts";
import { findAutomation } from "../config/find-automation.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { Run } from "../protocol/run.ts";
import { approveRun, askingRuns, readAsk } from "../runner/asks.ts";
import { fromThisMachine, identityOf } from "../runner/identity.ts";
import { parseData } from "./arguments.ts";
import type { Cli } from "./cli.ts";
import { localTime, table } from "./format.ts";
import { runText } from "./run-text.ts";

const TABLE_ROWS = 30;

const idOf = async (client: Client, key: string) => findAutomation(await client.call("listAutomations", {}), key).id;

/** A run's id from its beginning. */
async function runIdOf(start: string, known: () => Promise<string[]> | string[]) {
  if (/^[0-9a-f]{20}$/.test(start)) return start;
  const [id, other] = (await known()).filter((candidate) => start && candidate.startsWith(start));
  if (other) throw new Refusal("conflict", `Several runs start with ${JSON.stringify(start)}. Give more of the id.`);
  if (!id)
    throw new Refusal("not_found", `There is no such run: ${JSON.stringify(start)}. \`xta history\` lists them.`);
  return id;
}

const inHistory = (client: Client) => async () => (await wholeHistory(client)).map(({ id }) => id);

export async function emit(cli: Cli, type: string, options: { data?: string; id?: string }) {
  const event = fromThisMachine(cli.place, { id: options.id ?? randomUUID(), type, data: parseData(options.data) });
  await cli.client().call("emit", event);
  cli.print({ id: event.id }, () => `Accepted ${type} ${event.id}. \`xta history\` shows what it started.`);
}

export async function test(cli: Cli, key: string, options: { data?: string; wait?: boolean }) {
  const [data, client] = [parseData(options.data), cli.client()];
  const { runId } = await client.call("testAutomation", {
    id: await idOf(client, key),
    data,
    runner: identityOf(cli.place).name,
  });
  if (!options.wait)
    return cli.print({ id: runId, runId }, () => `Started run ${runId}. \`xta show ${runId}\` shows how it goes.`);
  let said: string | null = null;
  for (let pause = 10; ; pause = Math.min(1000, pause * 1.5)) {
    const run = await client.call("getRun", { id: runId });
    if (run.finishedAt) {
      if (run.status !== "succeeded" && run.status !== "skipped") cli.fail();
      return cli.print(run, () => runText(run));
    }
    if (run.status === "waiting" && run.error !== said) cli.note(run.error ?? "");
    said = run.error;
    await sleep(pause);
  }
}

export async function history(
  cli: Cli,
  key: string | undefined,
  { limit = cli.json ? undefined : TABLE_ROWS }: { limit?: number },
) {
  const client = cli.client();
  // By id first, which also finds the runs of an automation that has been deleted.
  let runs = await wholeHistory(client, { automationId: key, limit });
  if (key && !runs.length) runs = await wholeHistory(client, { automationId: await idOf(client, key), limit });
  const row = ({ id, createdAt, automationName, status, test, error, output }: Run) => [
    id,
    localTime(createdAt),
    automationName,
    test ? `${status} (test)` : status,
    error ?? output,
  ];
  cli.print(runs, () =>
    runs.length ? table(["RUN", "TIME", "AUTOMATION", "STATUS", "RESULT"], runs.map(row)) : "No runs yet.",
  );
  if (runs.length && !cli.json) cli.note("`xta show RUN` shows one in full.");
}

export async function show(cli: Cli, start: string) {
  const client = cli.client();
  const run = await client.call("getRun", { id: await runIdOf(start, inHistory(client)) });
  cli.print(run, () => runText(run));
}

export async function sessions(cli: Cli, { label }: { label?: string }) {
  const wanted = (name: string) => name === label || name.startsWith(`${label}::`);
  const found = (await wholeHistory(cli.client())).flatMap(
    ({ id: runId, automationId, automationName, createdAt, steps }) =>
      steps.flatMap(({ session, status, output }) =>
        session && (label === undefined || session.labels.some(wanted))
          ? [{ ...session, runId, automationId, automationName, createdAt, status, output }]
          : [],
      ),
  );
  const rows = found.map((session) => [
    session.id,
    localTime(session.createdAt),
    session.automationName,
    session.agent,
    session.labels.join(", "),
    session.status,
  ]);
  cli.print(found, () =>
    found.length
      ? table(["SESSION", "TIME", "AUTOMATION", "AGENT", "LABELS", "STATUS"], rows)
      : "No such sessions in history.",
  );
}

export async function approve(cli: Cli, starts: string[]) {
  const { place } = cli;
  const ids = await Promise.all(starts.map((start) => runIdOf(start, () => askingRuns(place))));
  for (const id of ids.filter((run) => !readAsk(place, run))) {
    const { status, error } = await cli.client().call("getRun", { id });
    throw new Refusal(
      "conflict",
      `Run ${id} does not wait for an approval on this machine: it is ${status}. ${error ?? ""}`.trim(),
    );
  }
  const approved = ids.map((id) => ({ id, question: approveRun(place, id).question }));
  cli.print(approved, () =>
    approved
      .map(({ id, question }) => `Approved run ${id}: ${question.slice(question.indexOf(`${id}): `) + id.length + 3)}`)
      .join("\n"),
  );
}

export async function cancel(cli: Cli, starts: string[]) {
  const client = cli.client();
  const runs: Run[] = [];
  for (const start of starts)
    runs.push(await client.call("cancelRun", { id: await runIdOf(start, inHistory(client)) }));
  cli.print(runs, () =>
    runs
      .map(({ id, status }) => (status === "cancelled" ? `Cancelled run ${id}.` : `Told its runner to stop run ${id}.`))
      .join("\n"),
  );
}
