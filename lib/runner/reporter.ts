import type { Client } from "../client/client.ts";
import type { Log } from "../protocol/log.ts";
import type { Output } from "../protocol/messages.ts";
import type { Outcome } from "../protocol/run.ts";
import { Chore } from "./chore.ts";

export interface Caller {
  runner: string;
  claimToken: string;
}

type Finished = Output<"report">["finished"][number];

/** Keeps a request far below the service's limit, whatever the output holds. */
const MOST_LENGTH = 400_000;
const MOST_RUNS = 64;

/** Sends results and holds to the service, in batches, for as long as it takes. */
export class Reporter {
  readonly #results = new Map<string, { outcome: Outcome; confirm(finished?: Finished): void }>();
  readonly #holds = new Map<string, string>();
  readonly #chore: Chore;
  readonly idle: () => Promise<void>;

  constructor(client: Client, caller: Caller, log: Log, stop: AbortSignal) {
    this.#chore = new Chore("reporting to the service", () => this.#send(client, caller), log, stop);
    this.idle = this.#chore.idle;
  }

  /** Resolves once the service has it. */
  result(id: string, outcome: Outcome) {
    return new Promise<Finished | undefined>((confirm) => {
      this.#results.set(id, { outcome, confirm });
      void this.#chore.request();
    });
  }

  hold(id: string, reason: string) {
    this.#holds.set(id, reason);
    void this.#chore.request();
  }

  async #send(client: Client, caller: Caller) {
    let length = 0;
    const fits = ([, { outcome }]: [string, { outcome: Outcome }]) => {
      const before = length;
      for (const { output, stderr = "" } of outcome.steps) length += output.length + stderr.length + 2000;
      return before < MOST_LENGTH;
    };
    const results = [...this.#results.entries().take(MOST_RUNS)].filter(fits);
    const holds = [...this.#holds.entries().take(MOST_RUNS)];
    const { finished } = await client.call("report", {
      ...caller,
      results: results.map(([id, { outcome }]) => ({ id, outcome })),
      holds: holds.map(([id, reason]) => ({ id, reason })),
    });
    for (const [id, reason] of holds) if (this.#holds.get(id) === reason) this.#holds.delete(id);
    for (const [id, { confirm }] of results) {
      this.#results.delete(id);
      confirm(finished.find((run) => run.id === id));
    }
    if (this.#results.size || this.#holds.size) void this.#chore.request();
  }
}
