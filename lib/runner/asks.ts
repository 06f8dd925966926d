import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../protocol/refusal.ts";
import type { Place } from "./place.ts";
import { ifExists, readRecord, writeRecord } from "./private-files.ts";

/** What a run waits to be allowed. Only a process of this machine can answer it: the service has no say. */
export interface Ask {
  question: string;
  /** What exactly is being asked about. An answer to anything else does not count. */
  subject: string;
  /** When an answer comes too late, where the runner knows. */
  until?: number;
}

export const asksOf = (place: Place) => join(place.stateDir, "asks");
const pathOf = (place: Place, runId: string, kind: "ask" | "yes") => join(asksOf(place), `${runId}.${kind}`);

export const readAsk = (place: Place, runId: string) => readRecord<Ask>(pathOf(place, runId, "ask"));

/** Puts the question, unless it stands already, and says whether it has been approved. */
export function isApproved(place: Place, runId: string, ask: Ask) {
  if (readRecord<Ask>(pathOf(place, runId, "yes"))?.subject === ask.subject) return true;
  if (readAsk(place, runId)?.subject !== ask.subject) writeRecord(pathOf(place, runId, "ask"), ask, { flush: false });
  return false;
}

/** Approves what a run waits for. With `shown`, only if that is still the question. */
export function approveRun(place: Place, runId: string, shown?: string) {
  const ask = readAsk(place, runId);
  if (!ask) throw new Refusal("not_found", `Run ${runId} does not wait for an approval on this machine.`);
  if (shown !== undefined && shown !== ask.question)
    throw new Refusal("conflict", `Run ${runId} now waits for something else. Look at it again.`);
  if (Date.now() > (ask.until ?? Date.now())) throw new Refusal("conflict", `Run ${runId} is past its deadline.`);
  writeRecord(pathOf(place, runId, "yes"), ask);
  return ask;
}

export function withdrawAsk(place: Place, runId: string) {
  for (const kind of ["ask", "yes"] as const) rmSync(pathOf(place, runId, kind), { force: true });
}

export const askingRuns = (place: Place) =>
  (ifExists(() => readdirSync(asksOf(place))) ?? []).flatMap((name) => /^(\w+)\.ask$/.exec(name)?.[1] ?? []);
