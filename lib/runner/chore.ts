import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "../protocol/log.ts";
import { messageOf } from "../protocol/refusal.ts";

/**
 * Work that is done soon after it is asked for: never twice at once, once more if it was asked for meanwhile,
 * and again after each failure, ever less often. Each new kind of failure is logged once.
 */
export class Chore {
  readonly #what: string;
  readonly #work: () => Promise<unknown>;
  readonly #log: Log;
  readonly #stop: AbortSignal;
  #wanted = false;
  #going: Promise<void> | undefined;
  #attempt = Promise.withResolvers<void>();

  constructor(what: string, work: () => Promise<unknown>, log: Log, stop: AbortSignal) {
    [this.#what, this.#work, this.#log, this.#stop] = [what, work, log, stop];
  }

  /** Resolves once the next attempt has ended, well or not. */
  request = (): Promise<void> => {
    if (this.#stop.aborted) return Promise.resolve();
    this.#wanted = true;
    this.#going ??= Promise.resolve().then(() => this.#loop());
    return this.#attempt.promise;
  };

  /** Resolves once nothing is wanted any more, or the chore has been stopped. */
  idle = async () => void (await this.#going);

  async #loop() {
    let [failures, lastProblem] = [0, ""];
    while (this.#wanted && !this.#stop.aborted) {
      const attempt = this.#attempt;
      [this.#wanted, this.#attempt] = [false, Promise.withResolvers()];
      try {
        await this.#work();
        if (failures) this.#log.info(`${this.#what} works again`);
        [failures, lastProblem] = [0, ""];
      } catch (error) {
        if (messageOf(error) !== lastProblem && !this.#stop.aborted)
          this.#log.warn(`${this.#what} failed, and is tried again: ${messageOf(error)}`);
        [this.#wanted, failures, lastProblem] = [true, failures + 1, messageOf(error)];
      }
      attempt.resolve();
      const pause = Math.min(10_000, 50 * 2 ** failures) * (0.5 + Math.random() / 2);
      if (failures) await sleep(pause, undefined, { signal: this.#stop }).catch(() => {});
    }
    // Whoever asked just before a stop gets no attempt.
    this.#attempt.resolve();
    this.#attempt = Promise.withResolvers();
    this.#going = undefined;
  }
}
