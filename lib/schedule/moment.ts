import { DateTime, FixedOffsetZone } from "luxon";
import { DAY, MINUTE } from "../protocol/limits.ts";
import { instantOf, offsetAt, wallAt } from "./zone.ts";

/** A date or date-time as it was written. With no offset, it is in whatever zone its reader is in. */
export interface Moment {
  wall: number;
  offset?: number;
  dateOnly: boolean;
}

const DATE = /^([12]\d{3}|[3-9]\d{3})(?:[-/](\d\d?)[-/](\d\d?)|(\d\d)(\d\d))/;
const TIME = /^(?:T| +)(\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?|\d\d(?:\d\d){0,2}) ?(Z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?$/;

/** ISO 8601, long or compact, and the usual slips: a space for the T, slashes, a missing leading zero. */
export function parseMoment(written: string): Moment | undefined {
  const text = written.normalize("NFKC").trim().toUpperCase();
  const date = DATE.exec(text);
  if (!date) return undefined;
  const dateOnly = date[0] === text;
  const time = TIME.exec(dateOnly ? "T00" : text.slice(date[0].length));
  if (!time) return undefined;
  const [month, day] = [date[2] ?? date[4], date[3] ?? date[5]].map((part) => part?.padStart(2, "0"));
  const iso = `${date[1]}-${month}-${day}T${time[1]?.replace(/^\d:/, "0$&")}${time[2] ?? ""}`;
  const parsed = DateTime.fromISO(iso, { zone: "utc", setZone: true, locale: "en" });
  if (!parsed.isValid) return undefined;
  const offset = parsed.offset * MINUTE;
  return { wall: parsed.toMillis() + offset, offset: time[2] ? offset : undefined, dateOnly };
}

export const startOf = ({ wall, offset }: Moment, zone: string) =>
  offset === undefined ? instantOf(wall, zone) : wall - offset;

/** As an inclusive end, a date takes in its whole day. */
export const endOf = (moment: Moment, zone: string) =>
  moment.dateOnly ? instantOf(moment.wall + DAY, zone) - 1 : startOf(moment, zone);

export const wallOf = (moment: Moment, zone: string) =>
  moment.offset === undefined ? moment.wall : wallAt(startOf(moment, zone), zone);

/** Such as "2027-03-20T14:30:00+08:00". */
export function isoWithOffset(at: number, zone: string): string {
  const fixed = FixedOffsetZone.instance(Math.round(offsetAt(at, zone) / MINUTE));
  return DateTime.fromMillis(at, { zone: fixed, locale: "en" }).toISO({ suppressMilliseconds: true }) ?? "";
}
