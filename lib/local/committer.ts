import { statfsSync } from "node:fs";
import type { ClassicLevel } from "classic-level";

export type Write = { type: "put"; key: string; value: unknown } | { type: "del"; key: string };

/** Opening LevelDB writes its log out as a table, so with less room it would fail and take reading with it. */
const ROOM_TO_REOPEN = 4 << 20;

/** Writes to LevelDB in atomic batches. Those that arrive while one is on its way to the disk share the next. */
export class Committer {
  readonly #db: ClassicLevel<string, unknown>;
  #next: { writes: Write[]; done: Promise<void> } | undefined;
  #last: Promise<unknown> = Promise.resolve();
  #failure: unknown;
  #repairing: Promise<void> | undefined;

  constructor(db: ClassicLevel<string, unknown>) {
    this.#db = db;
  }

  /**
   * A write that failed, as on a full disk, leaves half a record in LevelDB's log. LevelDB would take further
   * writes and then drop them at its next start, so none is made until it has been opened again.
   */
  get isDamaged() {
    return this.#failure !== undefined;
  }

  commit(writes: Write[]) {
    if (!this.#next) {
      const batch: Write[] = [];
      const done = this.#last.then(() => {
        this.#next = undefined;
        if (this.isDamaged) throw this.#failure;
        return this.#db.batch(batch).catch((error) => {
          this.#failure = error;
          throw error;
        });
      });
      this.#last = done.catch(() => {});
      this.#next = { writes: batch, done };
    }
    this.#next.writes.push(...writes);
    return this.#next.done;
  }

  repair() {
    this.#repairing ??= this.#reopen().finally(() => {
      this.#repairing = undefined;
    });
    return this.#repairing;
  }

  async #reopen() {
    const { bavail, bsize } = statfsSync(this.#db.location);
    if (bavail * bsize < ROOM_TO_REOPEN) return;
    await this.#db.close();
    await this.#db.open();
    this.#failure = undefined;
  }
}
