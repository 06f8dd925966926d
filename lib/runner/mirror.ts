import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, wholeHistory } from "../client/client.ts";
import { LIMITS } from "../protocol/limits.ts";
import type { Log } from "../protocol/log.ts";
import type { Outcome, RunStatus } from "../protocol/run.ts";
import { outputOf } from "../rules/outcome.ts";
import { clip } from "../rules/output.ts";
import { Chore } from "./chore.ts";
import { HISTORY_FILE, type Place } from "./place.ts";
import { ifExists, replaceFile } from "./private-files.ts";

interface Line {
  /** The automation's. */
  id: string;
  ts: number;
  ok: boolean;
  runId: string;
  status: RunStatus;
  error?: string;
  output?: string;
  count?: number;
  sessionId?: string;
}

const OUTPUT_BYTES = 1024;
const WRITE_EVERY_MS = 250;
const FETCH_EVERY_MS = 1000;

function lineOf(
  id: string,
  runId: string,
  ts: number,
  { status, error, steps }: Pick<Line, "status" | "error"> & Pick<Outcome, "steps">,
): Line {
  const sessionId = steps.find(({ session }) => session)?.session?.id;
  return {
    id,
    ts,
    ok: status === "succeeded",
    runId,
    status,
    error,
    output: clip(outputOf(steps), OUTPUT_BYTES) || undefined,
    sessionId,
  };
}

/** Keeps `automations-history.jsonl`: the finished runs that history retains, oldest first. */
export class Mirror {
  /** Runs may have ended that this runner has not heard about. */
  outdated = true;
  readonly #lines = new Map<string, Line>();
  readonly #path: string;
  readonly #write: Chore;
  readonly #fetch: Chore;
  #unfetched = 0;
  #changed = false;

  constructor(place: Place, client: Client, log: Log, stop: AbortSignal) {
    this.#path = join(place.workspaceDir, HISTORY_FILE);
    for (const text of (ifExists(() => readFileSync(this.#path, "utf8")) ?? "").split("\n")) {
      try {
        const line: Line = JSON.parse(text);
        if (Number.isFinite(line.ts)) this.#lines.set(line.runId ?? text, line);
      } catch {
        // Not a line of history: the next fetch brings whatever it stood for.
      }
    }
    const pause = (ms: number) => sleep(ms, undefined, { signal: stop }).catch(() => {});
    this.#write = new Chore(
      "writing the history file",
      () => pause(WRITE_EVERY_MS).then(() => this.flush()),
      log,
      stop,
    );
    this.#fetch = new Chore(
      "mirroring history",
      () => this.#download(client).then(() => pause(FETCH_EVERY_MS)),
      log,
      stop,
    );
  }

  add({ id, automationId, at }: { id: string; automationId: string; at: number }, outcome: Outcome) {
    this.#put(lineOf(automationId, id, at, outcome));
  }

  /** Fetches the newest `count` runs, or without it all of history. */
  refresh(count = Number.POSITIVE_INFINITY) {
    this.#unfetched += count;
    if (count === Number.POSITIVE_INFINITY) this.outdated = false;
    void this.#fetch.request();
  }

  flush() {
    if (!this.#changed) return;
    const newestFirst = [...this.#lines].sort(([, a], [, b]) => b.ts - a.ts);
    const counts = new Map<string, number>();
    const isKept = ([, { id }]: [string, Line]) =>
      (counts.set(id, (counts.get(id) ?? 0) + 1).get(id) as number) <= LIMITS.historyPerAutomation;
    const kept = newestFirst.filter(isKept).slice(0, LIMITS.historyTotal).reverse();
    this.#lines.clear();
    for (const [key, line] of kept) this.#lines.set(key, line);
    replaceFile(this.#path, kept.map(([, line]) => `${JSON.stringify(line)}\n`).join(""));
    this.#changed = false;
  }

  #put(line: Line) {
    const known = this.#lines.get(line.runId);
    if (known && (known.ts > line.ts || (known.ts === line.ts && known.count === line.count))) return;
    this.#lines.set(line.runId, line);
    this.#changed = true;
    void this.#write.request();
  }

  async #download(client: Client) {
    const wanted = this.#unfetched;
    const runs = await wholeHistory(client, { limit: wanted < 100 ? wanted + 50 : undefined });
    this.#unfetched = Number.isFinite(wanted) ? this.#unfetched - wanted : 0;
    for (const { id, automationId, finishedAt, status, error, steps, count } of runs) {
      if (finishedAt)
        this.#put({
          ...lineOf(automationId, id, Date.parse(finishedAt), { status, error: error ?? undefined, steps }),
          count,
        });
    }
  }
}
