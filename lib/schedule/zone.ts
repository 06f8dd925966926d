import { DAY, MINUTE } from "../protocol/limits.ts";
import { dayOf, wallText, weekdayOf } from "./calendar.ts";

interface Zone {
  name: string;
  format?: Intl.DateTimeFormat;
  /** The offset at the start of each UTC day that was asked about. */
  offsets: Map<number, number>;
  /** When the clocks change, for the UTC days on which they do. */
  changes: Map<number, number>;
}

const CACHED_DAYS = 4096;
const zones = new Map<string, Zone>([["utc", { name: "UTC", offsets: new Map(), changes: new Map() }]]);

// Intl also takes offsets and abbreviations, and reads CST as Chicago and EST as a place with no summer time.
const NAME = /^(?!SystemV)(?:[a-z][\w+/-]{3,63}|UTC|UCT|GMT|PRC|ROC|ROK|[CEMW]ET|HST|GB|NZ)$/i;

const MEANT: Record<string, string> = {
  CST: '"Asia/Shanghai" or "America/Chicago"',
  EST: '"America/New_York"',
  EDT: '"America/New_York"',
  MST: '"America/Denver" or "America/Phoenix"',
  PST: '"America/Los_Angeles"',
  PDT: '"America/Los_Angeles"',
  IST: '"Asia/Kolkata"',
  JST: '"Asia/Tokyo"',
  BST: '"Europe/London"',
};

function findZone(name: string) {
  const key = name.toLowerCase();
  if (zones.has(key) || !NAME.test(name)) return zones.get(key);
  try {
    const format = new Intl.DateTimeFormat("en-US", { timeZone: name, year: "numeric", timeZoneName: "longOffset" });
    zones.set(key, { name: format.resolvedOptions().timeZone, format, offsets: new Map(), changes: new Map() });
  } catch {
    // Intl has no other way to say that it lacks a zone.
  }
  return zones.get(key);
}

function zoneNamed(name: string) {
  const zone = findZone(name);
  if (!zone) throw new RangeError(checkZone(name));
  return zone;
}

/** Says what is wrong, and what to write instead, if `name` is no IANA name. */
export function checkZone(name: string): string | undefined {
  if (findZone(name)) return undefined;
  const meant = MEANT[name.toUpperCase()] ?? 'a name such as "Asia/Shanghai", "America/New_York" or "UTC"';
  return `${JSON.stringify(name.slice(0, 64))} is not an IANA time zone; use ${meant}`;
}

/** One spelling for all the names and letter cases of a zone. */
export const canonicalZone = (name: string) => zoneNamed(name).name;

function readOffset(format: Intl.DateTimeFormat, at: number) {
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT(\D)(\d+):(\d+)(?::(\d+))?/.exec(format.format(at)) ?? [];
  return (sign === "+" || !sign ? 1000 : -1000) * (+hours * 3600 + +minutes * 60 + +seconds);
}

function remembered(cache: Map<number, number>, day: number, find: () => number) {
  let value = cache.get(day);
  if (value === undefined) {
    if (cache.size >= CACHED_DAYS) cache.clear();
    value = find();
    cache.set(day, value);
  }
  return value;
}

/** Milliseconds ahead of UTC. Relies on no zone changing its clocks twice in a day. */
export function offsetAt(at: number, zone: string): number {
  const { format, offsets, changes } = zoneNamed(zone);
  if (!format) return 0;
  const day = dayOf(at);
  const before = remembered(offsets, day, () => readOffset(format, day * DAY));
  const after = remembered(offsets, day + 1, () => readOffset(format, (day + 1) * DAY));
  if (before === after) return before;
  const change = remembered(changes, day, () => {
    let [low, high] = [day * DAY, (day + 1) * DAY];
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (readOffset(format, middle) === before) low = middle;
      else high = middle;
    }
    return high;
  });
  return at < change ? before : after;
}

export const wallAt = (at: number, zone: string) => at + offsetAt(at, zone);

/** Each moment at which the clocks show `wall`: none in the spring gap, two in the repeated autumn hour. */
export function passesOf(wall: number, zone: string): number[] {
  const [before, after] = [offsetAt(wall - DAY, zone), offsetAt(wall + DAY, zone)];
  if (before === after) return [wall - before];
  return [wall - before, wall - after].filter((at) => wallAt(at, zone) === wall);
}

/** The first pass of `wall`; a time that the clocks skip moves forward by the gap. */
export const instantOf = (wall: number, zone: string) => passesOf(wall, zone)[0] ?? wall - offsetAt(wall - DAY, zone);

export function wallClock(at: number, zone: string) {
  const wall = wallAt(at, zone);
  const day = dayOf(wall);
  const text = wallText(wall);
  return {
    date: text.slice(0, 10),
    time: text.slice(11, 16),
    minuteOfDay: Math.floor((wall - day * DAY) / MINUTE),
    weekday: weekdayOf(day),
  };
}
