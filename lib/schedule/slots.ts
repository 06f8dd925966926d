import { DAY } from "../protocol/limits.ts";
import { dayOf, sortedSet } from "./calendar.ts";
import type { Recurrence } from "./recurrence.ts";
import { instantOf, offsetAt, passesOf, wallAt } from "./zone.ts";

export interface Series {
  recurrence: Recurrence;
  /** Runs whenever the clock shows one of its times: twice in the repeated hour, and not for the skipped one. */
  keepsPace: boolean;
  /** Inclusive. */
  until: number;
}

/** No slot is before year 1000 or after 9999; the bounds keep any question within the range of Date. */
const EARLIEST = Date.UTC(1000, 0);
const LATEST = Date.UTC(10_000, 0);

/**
 * The slots in (after, upTo], in order, about a day's worth at a time.
 * A clock change can push a day's last slots among the next day's, so those are carried over and merged.
 */
export function* slotsBetween(all: Series[], zone: string, after: number, upTo: number): Generator<number[]> {
  const end = Math.min(upTo, LATEST, Math.max(...all.map(({ until }) => until)));
  if (!(after < end)) return;
  const nextDay = (from: number) =>
    Math.min(...all.map(({ recurrence, until }) => (from > dayOf(until) + 1 ? Infinity : recurrence.nextDay(from))));
  const wanted = (slot: number) => slot > after && slot <= end;
  const lastDay = dayOf(end) + 1;
  let carried: number[] = [];
  for (let day = nextDay(dayOf(wallAt(Math.max(after, EARLIEST), zone)) - 1); day <= lastDay; day = nextDay(day + 1)) {
    const midnight = day * DAY;
    const [before, later] = [offsetAt(midnight - DAY, zone), offsetAt(midnight + 2 * DAY, zone)];
    const slots = carried;
    let ordered = before === later && carried.length === 0;
    for (const { recurrence, keepsPace, until } of all) {
      const times = recurrence.timesOn(day);
      if (times.length && slots.length) ordered = false;
      const add = (slot: number) => slot <= until && wanted(slot) && slots.push(slot);
      for (const time of times) {
        if (before === later) add(midnight + time - before);
        else if (keepsPace) passesOf(midnight + time, zone).forEach(add);
        else add(instantOf(midnight + time, zone));
      }
    }
    const merged = ordered ? slots : sortedSet(slots);
    const tomorrow = midnight + DAY - Math.max(before, later);
    carried = merged.splice(merged.findLastIndex((slot) => slot < tomorrow) + 1);
    yield merged;
  }
  yield carried;
}
