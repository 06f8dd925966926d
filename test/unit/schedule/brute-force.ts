// A slow evaluator that shares no code with lib/schedule. It expands a rule period by period, as RFC 5545 describes,
// and reads the clocks from Intl. A "wall" time is a clock reading, held as if it were UTC.

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const CODES = ["SU", "MO", "TU", "WE", "TH", "FR", "SA"];

const formats = new Map();
const offsets = new Map();

/** Every clock change of these years is on a quarter of an hour. */
export function wallOf(at, zone) {
  const quarter = Math.floor(at / (15 * MINUTE)) * 15 * MINUTE;
  const key = `${zone}${quarter}`;
  if (!offsets.has(key)) {
    if (!formats.has(zone)) {
      formats.set(zone, new Intl.DateTimeFormat("sv-SE", { timeZone: zone, dateStyle: "short", timeStyle: "medium" }));
    }
    offsets.set(key, Date.parse(`${formats.get(zone).format(quarter).replace(" ", "T")}Z`) - quarter);
  }
  return at + offsets.get(key);
}

function passes(wall, zone) {
  const guesses = [-26, 0, 26].map((hours) => wall + hours * HOUR).map((near) => wall - (wallOf(near, zone) - near));
  return [...new Set(guesses)].filter((at) => wallOf(at, zone) === wall).sort((a, b) => a - b);
}

/** The first pass or, in a gap, as long after the last minute that exists as the clock says. */
export function instant(wall, zone) {
  for (let back = 0; ; back += MINUTE) {
    const [first] = passes(wall - back, zone);
    if (first !== undefined) return first + back;
  }
}

const distinct = (values) => [...new Set(values)].sort((a, b) => a - b);
const steps = (from, to, step) => Array.from({ length: Math.ceil((to - from) / step) }, (_, i) => from + i * step);
const monthDays = (date) =>
  steps(
    Date.UTC(date.getUTCFullYear(), date.getUTCMonth()),
    Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1),
    DAY,
  );
const yearDays = (year) => steps(Date.UTC(year, 0), Date.UTC(year + 1, 0), DAY);
const picks = (list, positions) => positions.map((n) => list.at(n > 0 ? n - 1 : n));
const sameWeekday = (days, day) => days.filter((other) => (other - day) % (7 * DAY) === 0);

function weekStart(day, code) {
  let start = day;
  while (CODES[new Date(start).getUTCDay()] !== code) start -= DAY;
  return start;
}

function dayFits(rule, day) {
  const date = new Date(day);
  const code = CODES[date.getUTCDay()];
  if (rule.BYMONTH && !rule.BYMONTH.includes(date.getUTCMonth() + 1)) return false;
  if (rule.BYDAY && !rule.BYDAY.some((item) => item.endsWith(code))) return false;
  if (rule.BYMONTHDAY && !picks(monthDays(date), rule.BYMONTHDAY).includes(day)) return false;
  if (rule.BYYEARDAY && !picks(yearDays(date.getUTCFullYear()), rule.BYYEARDAY).includes(day)) return false;
  if (rule.BYWEEKNO) {
    const middle = weekStart(day, rule.WKST ?? "MO") + 3 * DAY;
    if (!picks(sameWeekday(yearDays(new Date(middle).getUTCFullYear()), middle), rule.BYWEEKNO).includes(middle))
      return false;
  }
  if (!rule.BYDAY || rule.BYDAY.includes(code)) return true;
  const scope = rule.FREQ === "MONTHLY" || rule.BYMONTH ? monthDays(date) : yearDays(date.getUTCFullYear());
  const numbers = rule.BYDAY.filter((item) => item.endsWith(code)).map((item) => Number.parseInt(item, 10));
  return picks(sameWeekday(scope, day), numbers).includes(day);
}

function period(rule, start, n) {
  const [year, month] = [new Date(start).getUTCFullYear(), new Date(start).getUTCMonth()];
  if (rule.FREQ === "YEARLY") return Date.UTC(year + n, 0);
  if (rule.FREQ === "MONTHLY") return Date.UTC(year, month + n);
  if (rule.FREQ === "WEEKLY") return weekStart(start - (start % DAY), rule.WKST ?? "MO") + n * 7 * DAY;
  const unit = { DAILY: DAY, HOURLY: HOUR, MINUTELY: MINUTE }[rule.FREQ];
  return start - (start % unit) + n * unit;
}

/** The slots up to `end` of a rule, given as its parts, with a floating DTSTART of `start`. */
export function rruleSlots(parts, start, zone, end) {
  const rule = { ...parts };
  const date = new Date(start);
  if (!(rule.BYWEEKNO || rule.BYYEARDAY || rule.BYMONTHDAY || rule.BYDAY)) {
    if (rule.FREQ === "WEEKLY") rule.BYDAY = [CODES[date.getUTCDay()]];
    if (rule.FREQ === "MONTHLY" || rule.FREQ === "YEARLY") rule.BYMONTHDAY = [date.getUTCDate()];
    if (rule.FREQ === "YEARLY") rule.BYMONTH ??= [date.getUTCMonth() + 1];
  }
  const fits = new Map();
  const walls = [];
  // A clock change can put an earlier time of the first day after the start.
  let earliest = 0;
  while (period(rule, start, earliest) > start - (start % DAY)) earliest -= rule.INTERVAL ?? 1;
  for (let n = earliest; period(rule, start, n) < end + DAY; n += rule.INTERVAL ?? 1) {
    const [from, to] = [period(rule, start, n), period(rule, start, n + 1)];
    const [hour, minute] = [new Date(from).getUTCHours(), new Date(from).getUTCMinutes()];
    const hours =
      to - from < DAY ? (rule.BYHOUR ?? [hour]).filter((h) => h === hour) : (rule.BYHOUR ?? [date.getUTCHours()]);
    const minutes =
      to - from < HOUR
        ? (rule.BYMINUTE ?? [minute]).filter((m) => m === minute)
        : (rule.BYMINUTE ?? [date.getUTCMinutes()]);
    const all = [];
    for (const day of steps(from - (from % DAY), to, DAY)) {
      if (!fits.has(day)) fits.set(day, dayFits(rule, day));
      if (!fits.get(day)) continue;
      for (const h of hours) {
        for (const m of minutes)
          for (const s of rule.BYSECOND ?? [date.getUTCSeconds()]) all.push(day + h * HOUR + m * MINUTE + s * 1000);
      }
    }
    walls.push(...distinct(rule.BYSETPOS ? picks(distinct(all), rule.BYSETPOS).filter(Boolean) : all));
  }
  const paced = rule.FREQ === "MINUTELY" && (rule.INTERVAL ?? 1) === 1 && rule.BYMINUTE && !rule.BYHOUR && !rule.COUNT;
  const kept = rule.COUNT
    ? walls.filter((wall) => wall >= start).slice(0, rule.COUNT)
    : walls.filter((wall) => wall >= start - (start % DAY));
  const slots = kept.flatMap((wall) => (paced ? passes(wall, zone) : instant(wall, zone)));
  const first = instant(start, zone);
  return distinct(slots).filter((slot) => slot >= first && slot <= end);
}

/** The slots in (after, end] of a cron expression, given as the values of its fields; an absent field is a star. */
export function cronSlots({ minutes, hours, monthDays: dates, months, weekdays }, zone, after, end) {
  const slots = [];
  for (const day of steps(after - (after % DAY) - DAY, end + DAY, DAY)) {
    const either = [dates && { BYMONTHDAY: dates }, weekdays && { BYDAY: weekdays }].filter(Boolean);
    if (!(either.length ? either : [{}]).some((part) => dayFits({ FREQ: "MONTHLY", BYMONTH: months, ...part }, day)))
      continue;
    for (const hour of hours ?? steps(0, 24, 1)) {
      for (const minute of minutes ?? steps(0, 60, 1)) {
        const wall = day + hour * HOUR + minute * MINUTE;
        slots.push(...(hours ? [instant(wall, zone)] : passes(wall, zone)));
      }
    }
  }
  return distinct(slots).filter((slot) => slot > after && slot <= end);
}
