import * as fc from "fast-check";
import { expect, test } from "vitest";
import { awsExpression } from "../../../lib/schedule/aws-expression.ts";
import { compileSchedule, upcoming } from "../../../lib/schedule/schedule.ts";
import { DAY, HOUR, instant, wallOf } from "./brute-force.ts";
import { anyTiming, compiled } from "./generators.ts";

const NAMES = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

function values(field, min, max, read = (text) => (/^\d+$/.test(text) ? Number(text) : Number.NaN)) {
  if (field === "*") return () => true;
  const ranges = field.split(",").map((item) => item.split("-").map(read));
  for (const [first, last = first, extra] of ranges) {
    if (!(min <= first && first <= last && last <= max) || extra !== undefined)
      throw new Error(`illegal field ${field}`);
  }
  return (value) => ranges.some(([first, last = first]) => first <= value && value <= last);
}

/** Scheduler's dialect, read independently: throws on what it would refuse, else tests a wall time. */
function awsCron(expression) {
  const fields = /^cron\((\S+) (\S+) (\S+) (\S+) (\S+) \*\)$/.exec(expression);
  if (!fields || expression.length > 256) throw new Error(`illegal expression ${expression}`);
  const [, minute, hour, monthDay, month, weekday] = fields;
  if ((monthDay === "?") === (weekday === "?")) throw new Error(`exactly one day field must be ?: ${expression}`);
  const movesMonth = (date, days) => new Date(+date + days * DAY).getUTCMonth() !== date.getUTCMonth();
  const counted = /^([1-7])(?:#([1-5])|L)$/.exec(weekday);
  let onDay;
  if (monthDay === "L") onDay = (date) => movesMonth(date, 1);
  else if (counted) {
    onDay = (date) =>
      date.getUTCDay() + 1 === +counted[1] &&
      (counted[2] ? Math.ceil(date.getUTCDate() / 7) === +counted[2] : movesMonth(date, 7));
  } else {
    const has = weekday === "?" ? values(monthDay, 1, 31) : values(weekday, 1, 7, (name) => NAMES.indexOf(name) + 1);
    onDay = (date) => has(weekday === "?" ? date.getUTCDate() : date.getUTCDay() + 1);
  }
  const [inMinute, inHour, inMonth] = [values(minute, 0, 59), values(hour, 0, 23), values(month, 1, 12)];
  return (date) =>
    inMinute(date.getUTCMinutes()) && inHour(date.getUTCHours()) && inMonth(date.getUTCMonth() + 1) && onDay(date);
}

test("an expression is legal, and ticks for every slot but those that a clock change moved or repeated", async () => {
  const property = fc.property(anyTiming, fc.nat(3000), (timing, days) => {
    const { schedule } = compileSchedule(timing);
    fc.pre(schedule !== undefined);
    const { expression, timezone } = awsExpression(schedule);
    const ticks = awsCron(expression);
    const slots = [timing.anchor, timing.anchor + days * DAY].flatMap((from) => upcoming(schedule, from, 20));
    const uncovered = slots.filter((slot) => {
      const wall = wallOf(slot, timezone);
      if (ticks(new Date(wall))) return false;
      const gaps = [HOUR / 2, HOUR, 2 * HOUR, DAY];
      return !gaps.some((gap) => ticks(new Date(wall - gap)) && instant(wall - gap, timezone) === slot);
    });
    expect(uncovered).toEqual([]);
  });
  await fc.assert(property, { seed: 20270102, numRuns: 300 });
});

test.each([
  ["0 9 * * 1-5", "0 9 ? * MON-FRI"],
  ["0 9 * * 6,7", "0 9 ? * SUN,SAT"],
  ["*/20 9-11 1,15 3-5 *", "0,20,40 9-11 1,15 3-5 ?"],
  ["0 20 L * *", "0 20 L * ?"],
  ["0 9 * * TUE#2", "0 9 ? * 3#2"],
  ["0 9 * * 5L", "0 9 ? * 6L"],
  ["0 0 13 * 5", "0 0 * * ?"],
  ["FREQ=WEEKLY;INTERVAL=2;BYDAY=SU;BYHOUR=9", "0 9 ? * SUN"],
  ["FREQ=DAILY;INTERVAL=14;BYHOUR=9", "0 9 ? * SAT"],
  ["FREQ=MONTHLY;INTERVAL=3;BYMONTHDAY=5;BYHOUR=9", "0 9 5 1,4,7,10 ?"],
  ["FREQ=HOURLY;INTERVAL=6", "17 3,9,15,21 * * ?"],
  ["FREQ=MINUTELY;INTERVAL=20;BYSECOND=30", "17,37,57 * * * ?"],
  ["FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;BYHOUR=17", "0 17 26-31 * ?"],
  ["FREQ=MONTHLY;BYDAY=FR;BYSETPOS=2;BYHOUR=17", "0 17 ? * 6#2"],
])("%s ticks no more often than it must", (rule, fields) => {
  const schedule = compiled({ [rule.startsWith("FREQ") ? "rrule" : "cron"]: rule });
  expect(awsExpression(schedule)).toEqual({ expression: `cron(${fields} *)`, timezone: "UTC" });
});

test("the longest expression is still legal", () => {
  const pairs = (min, max) => Array.from({ length: max - min + 1 }, (_, i) => min + i).filter((n) => n % 3 !== 2);
  const cron = `${pairs(0, 59)} ${pairs(0, 23)} ${pairs(1, 31)} ${pairs(1, 12)} *`;
  expect(awsCron(awsExpression(compiled({ cron })).expression)(new Date("2027-01-01T00:00Z"))).toBe(true);
});

test("a one-off in the second pass of the repeated hour keeps its moment", () => {
  const schedule = compiled({ scheduledAt: "2027-11-07T01:30:00-05:00", timezone: "America/New_York" });
  expect(awsExpression(schedule)).toEqual({ expression: "at(2027-11-07T06:30:00)", timezone: "UTC" });
});

test("the zone is the DTSTART's, in its proper letter case", () => {
  expect(awsExpression(compiled({ rrule: "dtstart;tzid=asia/tokyo:20270101T090000\nfreq=daily" })).timezone).toBe(
    "Asia/Tokyo",
  );
});
