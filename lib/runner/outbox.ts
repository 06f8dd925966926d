import { randomUUID } from "node:crypto";
import { readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "../client/client.ts";
import type { AutomationEvent } from "../protocol/event.ts";
import { LIMITS } from "../protocol/limits.ts";
import type { Log } from "../protocol/log.ts";
import { messageOf, Refusal } from "../protocol/refusal.ts";
import type { GuardRun } from "../protocol/work.ts";
import type { Place } from "./place.ts";
import { ifExists, readRecord, writeRecord } from "./private-files.ts";

/** What one call of `xta hook` leaves for the runner to send. */
interface Letter {
  event?: AutomationEvent;
  /** The automations that it matched before it was cut to size. */
  matched?: string[];
  guardRuns: GuardRun[];
}

export const outboxOf = (place: Place) => join(place.stateDir, "outbox");

export const leaveInOutbox = (place: Place, letter: Letter) =>
  writeRecord(join(outboxOf(place), `${Date.now()}-${randomUUID()}.json`), letter, { flush: false });

/** Oldest first. */
export const waitingLetters = (place: Place) =>
  (ifExists(() => readdirSync(outboxOf(place))) ?? []).filter((name) => name.endsWith(".json")).sort();

interface Sender {
  client: Client;
  caller: { runner: string; claimToken: string };
  /** The service's clock less this machine's. */
  skewMs: number;
  log: Log;
}

/** Sends all that waits. A letter goes only once the service has taken it, and its ids make a repeat harmless. */
export async function emptyOutbox(place: Place, { client, caller, skewMs, log }: Sender) {
  const setAside = (path: string, error: unknown) => {
    log.warn(`an agent event cannot be sent, and is kept as ${path}.refused: ${messageOf(error)}`);
    renameSync(path, `${path}.refused`);
  };
  const send = async (batch: { path: string; letter: Letter }[]) => {
    const onTime = (event: AutomationEvent) => ({
      ...event,
      time: new Date(Date.parse(event.time) + skewMs).toISOString(),
    });
    const events = batch.flatMap(({ letter }) =>
      letter.event ? [{ ...onTime(letter.event), matched: letter.matched }] : [],
    );
    const guardRuns = batch.flatMap(({ letter }) => letter.guardRuns);
    try {
      if (events.length) await client.call("emit", events);
      if (guardRuns.length) await client.call("report", { ...caller, guardRuns });
      for (const { path } of batch) rmSync(path, { force: true });
    } catch (error) {
      if (!(error instanceof Refusal && (error.code === "invalid" || error.code === "too_large"))) throw error;
      if (batch.length === 1 && batch[0]) setAside(batch[0].path, error);
      else for (const one of batch) await send([one]);
    }
  };
  let [batch, bytes]: [{ path: string; letter: Letter }[], number] = [[], 0];
  for (const name of waitingLetters(place)) {
    const path = join(outboxOf(place), name);
    try {
      const letter = readRecord<Letter>(path);
      if (letter) batch.push({ path, letter });
      bytes += Buffer.byteLength(JSON.stringify(letter ?? ""));
    } catch (error) {
      setAside(path, error);
    }
    if (batch.length < LIMITS.eventsPerRequest && bytes < LIMITS.requestBytes / 2) continue;
    await send(batch);
    [batch, bytes] = [[], 0];
  }
  if (batch.length) await send(batch);
}
