import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compileSchedule, upcoming } from "../../../lib/schedule/schedule.ts";
import { describeSchedule } from "../../../lib/schedule/words.ts";
import { wallClock } from "../../../lib/schedule/zone.ts";
import { cronSlots, DAY, rruleSlots, wallOf } from "./brute-force.ts";
import {
  anyDate,
  anyTiming,
  calendarRule,
  compact,
  cronFields,
  cronText,
  frequentRule,
  nearChange,
  ruleText,
} from "./generators.ts";

const runs = (numRuns) => ({ seed: 20270102, numRuns });

/** Asks in both ways, from the start and from a point on the way. */
function expectSlots(timing, after, end, expected, pick) {
  const result = compileSchedule(timing);
  if ("problems" in result) {
    expect(result.problems[0].message).toContain("can never occur");
    expect(expected).toEqual([]);
    return;
  }
  for (const from of [after, after + Math.floor((end - after) * pick)]) {
    const rest = expected.filter((slot) => slot > from);
    expect(result.schedule.between(from, end)).toEqual({
      count: rest.length,
      first: rest[0],
      last: rest.at(-1),
      beforeLast: rest.at(-2),
    });
    expect(upcoming(result.schedule, from, 25).filter((slot) => slot <= end)).toEqual(rest.slice(0, 25));
  }
}

const share = fc.nat(1000).map((n) => n / 1000);

test("an RRULE has the slots that brute force finds, through every kind of clock change", async () => {
  const property = fc.property(frequentRule, nearChange, share, (rule, { zone, at }, pick) => {
    const timing = { rrule: `DTSTART:${compact(at)}\nRRULE:${ruleText(rule)}`, timezone: zone, anchor: 0 };
    expectSlots(timing, at - DAY, at + 4 * DAY, rruleSlots(rule, at, zone, at + 4 * DAY), pick);
  });
  await fc.assert(property, runs(300));
});

test("an RRULE has the days that brute force finds, over years", async () => {
  const property = fc.property(calendarRule, anyDate, share, (rule, at, pick) => {
    const end = at + (rule.FREQ === "YEARLY" ? 2200 : 500) * DAY;
    const timing = { rrule: `DTSTART:${compact(at)}\nRRULE:${ruleText(rule)}`, timezone: "UTC", anchor: 0 };
    expectSlots(timing, at - DAY, end, rruleSlots(rule, at, "UTC", end), pick);
  });
  await fc.assert(property, runs(200));
});

test("several RRULE lines have the slots of each, once", async () => {
  const property = fc.property(frequentRule, frequentRule, nearChange, share, (one, two, { zone, at }, pick) => {
    const each = [one, two].map((rule) => rruleSlots(rule, at, zone, at + 3 * DAY));
    fc.pre(each.every((slots) => slots.length));
    const rrule = `DTSTART:${compact(at)}\nRRULE:${ruleText(one)}\nRRULE:${ruleText(two)}`;
    const union = [...new Set(each.flat())].sort((a, b) => a - b);
    expectSlots({ rrule, timezone: zone, anchor: 0 }, at - DAY, at + 3 * DAY, union, pick);
  });
  await fc.assert(property, runs(50));
});

test("a cron expression has the slots that brute force finds, through every kind of clock change", async () => {
  const property = fc.property(cronFields(6), nearChange, share, (fields, { zone, at }, pick) => {
    const timing = { cron: cronText(fields), timezone: zone, anchor: at };
    expectSlots(timing, at, at + 3 * DAY, cronSlots(fields, zone, at, at + 3 * DAY), pick);
  });
  await fc.assert(property, runs(300));
});

test("a cron expression has the days that brute force finds, over a year", async () => {
  const property = fc.property(cronFields(2), anyDate, share, (days, at, pick) => {
    const fields = { ...days, minutes: [0], hours: [9] };
    const end = at + 400 * DAY;
    expectSlots(
      { cron: cronText(fields), timezone: "UTC", anchor: at },
      at,
      end,
      cronSlots(fields, "UTC", at, end),
      pick,
    );
  });
  await fc.assert(property, runs(100));
});

test("the wall clock is the one that Intl shows", async () => {
  const property = fc.property(nearChange, ({ zone, at }) => {
    const wall = new Date(wallOf(at, zone));
    expect(wallClock(at, zone)).toEqual({
      date: wall.toISOString().slice(0, 10),
      time: wall.toISOString().slice(11, 16),
      minuteOfDay: wall.getUTCHours() * 60 + wall.getUTCMinutes(),
      weekday: wall.getUTCDay() || 7,
    });
  });
  await fc.assert(property, runs(500));
});

test("any schedule has words in both languages", async () => {
  const property = fc.property(anyTiming, (timing) => {
    const { schedule } = compileSchedule(timing);
    fc.pre(schedule !== undefined);
    expect(describeSchedule(schedule, "zh")).not.toMatch(/[a-z]/);
    expect(describeSchedule(schedule, "en")).toMatch(/^Every (?!.*(undefined|NaN|false| {2}|,,))[ -~]+$/);
  });
  await fc.assert(property, runs(300));
});

test("any text gives a schedule that moves forward, or a problem in words", async () => {
  const pieces = fc.constantFrom(
    ..."FREQ= RRULE: DTSTART EXDATE ;TZID= UNTIL= COUNT= INTERVAL= BYDAY= BYSETPOS= BYMONTH= BYHOUR= __proto__".split(
      " ",
    ),
    ..."FREQ=YEARLY; FREQ=MINUTELY; MO 20270230 99991231 T235959 2027-03-14 Z UTC 0 1 -1 31 1000000".split(" "),
    ...";,:=*/-#L?@ \n\\",
    "* * ",
  );
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: pieces }));
  const edited = fc.tuple(anyTiming, pieces, fc.nat(60), fc.nat(3)).map(([timing, piece, at, cut]) => {
    const [field, whole] = timing.cron ? ["cron", timing.cron] : ["rrule", timing.rrule];
    return { ...timing, [field]: whole.slice(0, at % whole.length) + piece + whole.slice((at % whole.length) + cut) };
  });
  const field = fc.constantFrom("cron", "rrule", "scheduledAt");
  const extra = fc.record({ validFrom: text, validUntil: text, timezone: text }, { requiredKeys: [] });
  const made = fc
    .tuple(field, text, extra)
    .map(([name, value, more]) => ({ timezone: "UTC", anchor: 0, [name]: value, ...more }));
  const property = fc.property(fc.oneof(edited, made), (timing) => {
    const result = compileSchedule(timing);
    if ("problems" in result) expect(result.problems[0].message).toMatch(/\w+ \w+/);
    else expect(result.schedule.next(timing.anchor) ?? Infinity).toBeGreaterThan(timing.anchor);
  });
  await fc.assert(property, runs(2000));
});
