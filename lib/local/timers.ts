import type { Scheduler, Tick } from "../engine/engine.ts";
import type { Schedule } from "../schedule/schedule.ts";

/** Timers do not count a laptop's sleep or a jump of the clock, so none is trusted for longer than this. */
const LONGEST_WAIT_MS = 1000;

/** The scheduler of `xta up`. It keeps nothing on disk: the audit at each start creates its schedules again. */
export class Timers implements Scheduler {
  readonly graceMs = 10_000;
  readonly #schedules = new Map<string, { tick: Tick; schedule: Schedule; next: number }>();
  readonly #fire: (tick: Tick) => void;
  readonly #now: () => number;
  #timer: NodeJS.Timeout | undefined;
  #wokeAt = 0;
  #wakeAt = Number.POSITIVE_INFINITY;

  constructor(fire: (tick: Tick) => void, now: () => number) {
    this.#fire = fire;
    this.#now = now;
  }

  async create(tick: Tick, schedule: Schedule) {
    const next = schedule.next(this.#now());
    if (next === undefined || this.#schedules.has(tick.name)) return;
    this.#schedules.set(tick.name, { tick, schedule, next });
    if (next < this.#wakeAt) this.#sleepUntil(next);
  }

  async remove(name: string) {
    this.#schedules.delete(name);
  }

  async list(prefix: string) {
    return [...this.#schedules.keys()].filter((name) => name.startsWith(prefix));
  }

  stop() {
    this.#schedules.clear();
    clearTimeout(this.#timer);
  }

  #sleepUntil(at: number) {
    clearTimeout(this.#timer);
    this.#wakeAt = at;
    if (Number.isFinite(at))
      this.#timer = setTimeout(() => this.#wake(), Math.max(0, Math.min(LONGEST_WAIT_MS, at - this.#now())));
  }

  #wake() {
    const now = this.#now();
    const wentBack = now < this.#wokeAt - LONGEST_WAIT_MS;
    this.#wokeAt = now;
    let earliest = Number.POSITIVE_INFINITY;
    for (const entry of this.#schedules.values()) {
      if (wentBack) entry.next = entry.schedule.next(now) ?? Number.POSITIVE_INFINITY;
      if (entry.next <= now) {
        entry.next = entry.schedule.next(now) ?? Number.POSITIVE_INFINITY;
        this.#fire(entry.tick);
      }
      earliest = Math.min(earliest, entry.next);
    }
    this.#sleepUntil(earliest);
  }
}
