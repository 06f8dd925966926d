import { afterEach, describe, expect, test, vi } from "vitest";
import { checkValidity, compileSchedule, upcoming } from "../../../lib/schedule/schedule.ts";
import { checkZone, wallClock } from "../../../lib/schedule/zone.ts";
import { compiled } from "./generators.ts";

const SAVED = "2027-01-02T03:17:00Z";
const NEW_YORK = "America/New_York";
const at = Date.parse;
const short = (slot) => new Date(slot).toISOString().replace(/(:00)?\.000Z$/, "");
const next = (timing, count = 3, from = SAVED) => upcoming(compiled(timing), at(from), count).map(short).join(" ");
const problems = (timing) => compileSchedule({ timezone: "UTC", anchor: at(SAVED), ...timing }).problems;

afterEach(() => vi.unstubAllEnvs());

describe("an RRULE", () => {
  test.each(["UTC", "America/Los_Angeles", "Pacific/Kiritimati"])(
    "has its hour in its own zone on a host in %s",
    (host) => {
      vi.stubEnv("TZ", host);
      const timing = { rrule: "FREQ=DAILY;BYHOUR=19;BYMINUTE=0", timezone: "Asia/Shanghai", validUntil: "2027-01-03" };
      expect(next(timing)).toBe("2027-01-02T11:00 2027-01-03T11:00");
    },
  );

  test("fires for every member of its lists", () => {
    expect(next({ rrule: "FREQ=DAILY;BYHOUR=11,18;BYMINUTE=0,15" }, 4)).toBe(
      "2027-01-02T11:00 2027-01-02T11:15 2027-01-02T18:00 2027-01-02T18:15",
    );
  });

  test("is anchored by DTSTART, else validFrom, else the minute of its saving", () => {
    const rrule = "FREQ=WEEKLY;INTERVAL=2";
    expect(next({ rrule, anchor: at("2026-12-25T08:05:59.900Z") }, 1)).toBe("2027-01-08T08:05");
    expect(next({ rrule, validFrom: "2026-12-21T10:00" }, 1)).toBe("2027-01-04T10:00");
    expect(next({ rrule: `DTSTART:20261229T070030\n${rrule}`, validFrom: "2026-12-21" }, 1)).toBe(
      "2027-01-12T07:00:30",
    );
  });

  test("with BYHOUR alone is on the hour, unless a DTSTART has the minute", () => {
    expect(next({ rrule: "FREQ=DAILY;BYHOUR=9" }, 1)).toBe("2027-01-02T09:00");
    expect(next({ rrule: "DTSTART:20270101T081500\nRRULE:FREQ=DAILY;BYHOUR=9" }, 1)).toBe("2027-01-02T09:15");
  });

  test.each([
    "DTSTART;TZID=Asia/Tokyo:20270104T090000\r\nRRULE:FREQ=WEEKLY;\r\n",
    "DTSTART;TZID=Asia/Tokyo:20270104T090000\\nRRULE:FREQ=WEEKLY",
    "DTSTART;TZID=Asia/Tokyo:20270104T090000 RRULE:FREQ=WEEKLY",
    'RRULE:FREQ=WEEKLY\nDTSTART;VALUE=DATE-TIME;TZID="Asia/Tokyo":20270104T090000',
    "DTSTART:20270104T000000Z\nDTEND:20270104T010000Z\nRRULE:FREQ=WEEKLY",
    "DTSTART:20270104T000000Z;FREQ=WEEKLY",
    "FREQ=WEEKLY;DTSTART=20270104T090000;TZID=Asia/Tokyo",
    "DTSTART;VALUE=DATE:20270103\nRRULE:FREQ=WEEKLY;BYHOUR=19",
    " rrule: freq = weekly; byday = su ; byhour = 19 ",
    "FREQ=WEEKLY；BYDAY=SU，SU；BYHOUR=19",
  ])("is read from %j", (rrule) => {
    expect(next({ rrule, timezone: NEW_YORK }, 2)).toBe("2027-01-04T00:00 2027-01-11T00:00");
  });

  test.each([
    ["20270103", 2],
    ["20270103T090000", 2],
    ["20270103T085959", 1],
    ["20270103T140000Z", 2],
    ["20270103T135959Z", 1],
  ])("with UNTIL=%s has %i slots", (until, count) => {
    const schedule = compiled({ rrule: `FREQ=DAILY;BYHOUR=9;UNTIL=${until}`, timezone: NEW_YORK });
    expect(upcoming(schedule, at(SAVED), 9)).toHaveLength(count);
  });

  test("skips its EXDATEs, which still use up its COUNT", () => {
    const rrule =
      "RRULE:FREQ=DAILY;BYHOUR=9;COUNT=5\nEXDATE:20270103T090000Z,20270104\nEXDATE;TZID=Asia/Tokyo:20270105T180000";
    expect(next({ rrule })).toBe("2027-01-02T09:00 2027-01-06T09:00");
  });

  test("counts from an anchor ten years old", () => {
    const rrule = `DTSTART:20170102T031700Z\nRRULE:FREQ=MINUTELY;COUNT=${3652 * 1440 + 3}`;
    expect(next({ rrule })).toBe("2027-01-02T03:18 2027-01-02T03:19");
  });

  test("waits decades for a rare date", () => {
    expect(next({ rrule: "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29;BYDAY=MO;BYHOUR=0" })).toBe(
      "2044-02-29T00:00 2072-02-29T00:00 2112-02-29T00:00",
    );
  });
});

describe("a cron expression", () => {
  test.each([
    ["@weekly", "2027-01-03T00:00 2027-01-10T00:00"],
    ["0 9 ? jan sat-sun", "2027-01-02T09:00 2027-01-03T09:00"],
    ["5/30 4-8/4 * * *", "2027-01-02T04:05 2027-01-02T04:35"],
    ["0 0 13 * Friday", "2027-01-08T00:00 2027-01-13T00:00"],
    ["0 0 30 2 1", "2027-02-01T00:00 2027-02-08T00:00"],
    ["0 0 * * FRIL,7#1", "2027-01-03T00:00 2027-01-29T00:00"],
  ])("%s is read", (cron, slots) => expect(next({ cron }, 2)).toBe(slots));

  test("tells how much was missed in downtime, and the latest slot", () => {
    expect(compiled({ cron: "*/5 9-11 * * *" }).between(at("2027-01-04T08:00Z"), at("2027-01-04T22:00Z"))).toEqual({
      count: 36,
      first: at("2027-01-04T09:00Z"),
      beforeLast: at("2027-01-04T11:50Z"),
      last: at("2027-01-04T11:55Z"),
    });
  });

  test("for every minute has every minute of a year with two clock changes", () => {
    const { count } = compiled({ cron: "* * * * *", timezone: NEW_YORK }).between(at("2027-01-01"), at("2028-01-01"));
    expect(count).toBe(365 * 1440);
  });
});

describe.each([
  ["cron", (hour) => ({ cron: `30 ${hour} * * *` })],
  ["rrule", (hour) => ({ rrule: `FREQ=DAILY;BYHOUR=${hour};BYMINUTE=30` })],
])("a time of day as %s", (_, daily) => {
  test("moves forward by the spring gap, also when saved just after the change", () => {
    const from = "2027-03-14T07:10Z";
    expect(next({ ...daily(2), timezone: NEW_YORK, anchor: at(from) }, 2, from)).toBe(
      "2027-03-14T07:30 2027-03-15T06:30",
    );
  });

  test("runs on the first pass of the autumn hour only", () => {
    expect(next({ ...daily(1), timezone: NEW_YORK }, 2, "2027-11-07T00:00Z")).toBe("2027-11-07T05:30 2027-11-08T06:30");
  });
});

test.each([
  "2027-03-20T14:30",
  "2027-03-20 14:30:00",
  "2027/3/20 14:30",
  "20270320T143000",
  "2027-03-20T06:30:00.000Z",
  "2027-03-20T1:30-0500",
])("scheduledAt %s fires once", (scheduledAt) =>
  expect(next({ scheduledAt, timezone: "Asia/Shanghai" })).toBe("2027-03-20T06:30"),
);

test.each([
  { scheduledAt: "2020-01-01T09:00" },
  { rrule: "FREQ=DAILY;UNTIL=20200101" },
  { rrule: "FREQ=DAILY;COUNT=3", validUntil: "2020-01-01" },
  { rrule: "DTSTART:20200101T090000Z\nRRULE:FREQ=DAILY;COUNT=3" },
  { cron: "0 9 * * *", validFrom: "2019-01-01", validUntil: "2020-01-01" },
])("%j has run out, which is no error", (timing) => expect(next(timing)).toBe(""));

test("a one-off that was past when saved has no slot to catch up on", () => {
  expect(compiled({ scheduledAt: "2027-01-02T03:00" }).between(0, at("2028-01-01"))).toEqual({ count: 0 });
});

test.each([
  [{ cron: "0 0 30 2 *" }, "cron", "never occur"],
  [{ cron: "0 0 9 * * *" }, "cron", "five fields"],
  [{ cron: "0 24 * * *" }, "cron", "0 to 23"],
  [{ cron: "0 22-2 * * *" }, "cron", "22-23,0-2"],
  [{ cron: "*/0 * * * *" }, "cron", "*/0"],
  [{ cron: "0 9 15W * *" }, "cron", "nearest weekday"],
  [{ cron: "@reboot" }, "cron", "@daily"],
  [{ cron: "FREQ=DAILY" }, "cron", "rrule"],
  [{ rrule: "0 9 * * *" }, "rrule", "cron"],
  [{ rrule: "FREQ=MINUTELY;BYMONTH=2;BYMONTHDAY=30" }, "rrule", "never occur"],
  [{ rrule: "FREQ=HOURLY;INTERVAL=2;BYHOUR=10" }, "rrule", "INTERVAL=2"],
  [{ rrule: "FREQ=DAILY;BYSETPOS=2" }, "rrule", "never occur"],
  [{ rrule: "DTSTART:20270301T000000\nRRULE:FREQ=DAILY;UNTIL=20270201" }, "rrule", "UNTIL"],
  [{ rrule: "FREQ=SECONDLY" }, "rrule", "SECONDLY"],
  [{ rrule: "FREQ=WEEKLY;BYDAY=SAT" }, "rrule", "use SA"],
  [{ rrule: "FREQ=WEEKLY;BYDAY=1MO" }, "rrule", "BYDAY"],
  [{ rrule: "FREQ=DAILY;BYHOUR=9;BYHOUR=10" }, "rrule", "twice"],
  [{ rrule: "FREQ=DAILY;COUNT=0" }, "rrule", "COUNT"],
  [{ rrule: "FREQ=YEARLY;RSCALE=CHINESE" }, "rrule", "RSCALE"],
  [{ rrule: "RRULE:FREQ=DAILY\nRDATE:20270301" }, "rrule", "RDATE"],
  [{ rrule: "DTSTART;TZID=China Standard Time:20270301T090000\nRRULE:FREQ=DAILY" }, "rrule", "IANA"],
  [{ scheduledAt: "2027-02-30T09:00" }, "scheduledAt", "real date"],
  [{ scheduledAt: "09:00" }, "scheduledAt", "real date"],
  [{ scheduledAt: "03/04/2027" }, "scheduledAt", "real date"],
  [{ scheduledAt: "2027-03-20T09:00", validUntil: "2027-03-19" }, "scheduledAt", "never occur"],
  [{ cron: "0 9 * * 1", validFrom: "2027-01-05", validUntil: "2027-01-10" }, "validUntil", "no slot"],
  [{ cron: "0 9 * * *", validFrom: "2027-02-01", validUntil: "2027-01-31" }, "validUntil", "before validFrom"],
])("%j is refused by name", (timing, field, words) => {
  const [problem] = problems(timing);
  expect(problem.field).toBe(field);
  expect(`${problem.message} ${problem.fix}`).toContain(words);
});

test("the problems of all fields are reported at once", () => {
  const found = problems({ cron: "x", timezone: "Mars/Base", validFrom: "soon", validUntil: "later" });
  expect(found.map(({ field }) => field)).toEqual(["cron", "timezone", "validFrom", "validUntil"]);
});

test("a date as validUntil includes its whole day, in the zone", () => {
  expect(checkValidity({ validFrom: "2027-03-14", validUntil: "2027-03-14", timezone: NEW_YORK })).toEqual({
    from: at("2027-03-14T05:00Z"),
    until: at("2027-03-15T04:00Z") - 1,
  });
});

test("only IANA names are zones", () => {
  for (const name of ["UTC+8", "+08:00", "GMT+8", "local", "CST", "EST", "Beijing", "", "constructor"]) {
    expect(checkZone(name)).toContain("is not an IANA time zone; use");
  }
  for (const name of ["UTC", "Asia/Kolkata", "Etc/GMT-8", "PRC", "US/Pacific", "America/Argentina/Buenos_Aires"]) {
    expect(checkZone(name)).toBeUndefined();
  }
});

test("the midnight hour reads as 00", () => {
  expect(wallClock(at("2027-01-02T16:30Z"), "Asia/Shanghai")).toEqual({
    date: "2027-01-03",
    time: "00:30",
    minuteOfDay: 30,
    weekday: 7,
  });
});
