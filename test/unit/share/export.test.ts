import * as fc from "fast-check";
import { expect, test } from "vitest";
import { WEEKDAYS } from "../../../lib/config/schema.ts";
import { compileSchedule, upcoming } from "../../../lib/schedule/schedule.ts";
import { exportTasks } from "../../../lib/share/export.ts";
import { exportResultSchema } from "../../../lib/share/format.ts";
import { previewImport, taskEntry } from "../../../lib/share/import.ts";
import { DAY, MINUTE, wallOf } from "../schedule/brute-force.ts";
import { anyTiming, compact, compiled } from "../schedule/generators.ts";

const SAVED = Date.parse("2027-01-02T03:17:00Z");
const prompt = (text) => ({ type: "prompt", prompt: text });
const on = (...weekday) => ({ condition: "time", weekday });

function automation({ conditions, actions = [{ ...prompt("p"), model: "m" }], ...timing }) {
  const schedule = compiled({ timezone: "Asia/Shanghai", ...timing });
  const entry = { ...timing, id: "a", cwds: ["/mine"], enabled: false, conditions, actions };
  return { id: "a", name: "n", event: "SchedulerTick", entry, schedule };
}
const exported = (fields) => exportResultSchema.parse(exportTasks([automation(fields)], SAVED + 20 * DAY));

test.each([
  [{ rrule: "rrule:freq=daily;byhour=9;" }, { rrule: "rrule:freq=daily;byhour=9;" }],
  [
    { rrule: "FREQ=WEEKLY", validFrom: "2027-01-04" },
    { rrule: "FREQ=WEEKLY", validFrom: "2027-01-04" },
  ],
  [{ rrule: "FREQ=WEEKLY" }, { rrule: "FREQ=WEEKLY;BYDAY=SA;BYHOUR=11;BYMINUTE=17" }],
  [
    { rrule: "FREQ=WEEKLY;INTERVAL=2;BYDAY=SU;BYHOUR=9" },
    { rrule: "FREQ=WEEKLY;INTERVAL=2;BYDAY=SU;BYHOUR=9", validFrom: "2027-01-02" },
  ],
  [{ cron: "0 9 * * 1-5" }, { rrule: "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=9;BYMINUTE=0" }],
  [{ cron: "* * * * *" }, { rrule: "FREQ=MINUTELY;BYSECOND=0" }],
  [{ cron: "0,30 * * * *" }, { rrule: "FREQ=HOURLY;BYMINUTE=0,30" }],
  [{ cron: "0,30 * * * *", timezone: "Europe/Budapest" }, { rrule: "FREQ=MINUTELY;BYMINUTE=0,30" }],
  [
    { cron: "0 9 L * 5" },
    { rrule: "RRULE:FREQ=MONTHLY;BYMONTHDAY=-1;BYHOUR=9;BYMINUTE=0\nRRULE:FREQ=WEEKLY;BYDAY=FR;BYHOUR=9;BYMINUTE=0" },
  ],
  [
    { cron: "0 9 * * *", conditions: [{ condition: "not", conditions: [on("sat", "sun")] }] },
    { rrule: "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=9;BYMINUTE=0" },
  ],
  [{ scheduledAt: "2027-03-20T14:30" }, { scheduleType: "once", scheduledAt: "2027-03-20T14:30:00+08:00" }],
])("%j is shared as %j and nothing more", (fields, shared) => {
  expect(exported(fields).shared).toEqual({ name: "n", prompt: "p", scheduleType: "recurring", ...shared });
});

test("several tasks are a bare array, with their zones named", () => {
  const result = exportTasks([automation({ cron: "@daily" }), automation({ cron: "@daily", timezone: "UTC" })], SAVED);
  expect(result.shared).toHaveLength(2);
  expect(result.zones).toEqual(["Asia/Shanghai", "UTC"]);
});

test.each([
  [{ ...automation({ cron: "@daily" }), event: "LabelAdd" }, "LabelAdd"],
  [{ ...automation({ cron: "@daily" }), entry: undefined }, "invalid"],
  [automation({ cron: "@daily", actions: [{ type: "command", command: "id" }] }), "command"],
  [automation({ cron: "@daily", actions: [prompt("a"), prompt("b")] }), "several actions"],
  [automation({ cron: "@hourly", conditions: [{ condition: "time", after: "09:00" }] }), "condition"],
  [automation({ cron: "@daily", conditions: [{ ...on("mon"), timezone: "UTC" }] }), "zone"],
  [automation({ cron: "30 23 * * *", timezone: "America/Nuuk", conditions: [on("sat")] }), "midnight"],
  [automation({ cron: "0 9 * * 1", conditions: [on("tue")] }), "rules out"],
  [automation({ rrule: "FREQ=DAILY;COUNT=9", conditions: [on("tue")] }), "COUNT"],
])("what the format cannot hold is named and left out (%#)", (given, words) => {
  expect(exportTasks([given], SAVED)).toMatchObject({
    tasks: [],
    leftOut: [{ id: "a", name: "n", reason: expect.stringContaining(words) }],
  });
});

test.each([
  ..."Password token secret cookie API_KEY accessKey private-key Bearer 密码 密钥 凭据"
    .split(" ")
    .map((word) => [word, "credential"]),
  ["li.wei@example.com", "email"],
  ["138-0013-8000", "phone"],
  ["１３８００１３８０００", "phone"],
  ["11010519491231002X", "id-number"],
  [`sk-${"a1".repeat(12)}`, "key"],
  [`AKIA${"A".repeat(16)}`, "key"],
  ["open.feishu.cn/open-apis/bot/v2/hook/abc", "webhook"],
])("the scan finds %s", (text, kind) => {
  const { sensitive } = exported({ cron: "@daily", actions: [prompt(`用${text}，再用${text}。`)] });
  expect(sensitive).toEqual([{ name: "n", kind, text }]);
});

test("the scan finds a login in a URL", () => {
  const { sensitive } = exported({ cron: "@daily", actions: [prompt("psql postgres://sam:hunter2@db/main")] });
  expect(sensitive).toEqual([{ name: "n", kind: "login", text: "sam:hunter2@" }]);
});

test("export and then import, in the sender's zone, gives the same next runs", async () => {
  const weekdays = fc.option(fc.subarray([...WEEKDAYS], { minLength: 1 }), { nil: undefined, freq: 2 });
  const start = fc.constantFrom("saving", "saving", "validFrom", "DTSTART");
  let accepted = 0;
  const property = fc.property(
    anyTiming,
    start,
    weekdays,
    fc.nat(4 * 1440),
    (generated, anchoredBy, weekday, later) => {
      const timing = { ...generated };
      const earlier = compact(timing.anchor - 3 * DAY + 7000);
      if (anchoredBy === "validFrom") timing.validFrom = earlier;
      if (anchoredBy === "DTSTART" && timing.rrule) timing.rrule = `DTSTART:${earlier}\n${timing.rrule}`;
      fc.pre("schedule" in compileSchedule(timing));
      const { timezone } = timing;
      const now = timing.anchor + later * MINUTE;
      const sent = automation({ ...timing, conditions: weekday && [on(...weekday)] });
      const { shared, leftOut } = exportTasks([sent], now);
      if (leftOut.length) return;
      accepted++;
      const [task] = previewImport(JSON.stringify(shared), { timezone, language: "en", now, existing: [] }).tasks;
      const received = compiled({ ...taskEntry(task, { timezone, cwds: [], status: "ACTIVE" }), anchor: now });
      const slots = upcoming(sent.schedule, now, 60);
      const holds = (slot) =>
        !weekday || weekday.includes(WEEKDAYS[(new Date(wallOf(slot, timezone)).getUTCDay() + 6) % 7]);
      const end = slots.length < 60 ? Infinity : slots.at(-1);
      expect(upcoming(received, now, 60).filter((slot) => slot <= end)).toEqual(slots.filter(holds));
    },
  );
  await fc.assert(property, { seed: 20270102, numRuns: 400 });
  expect(accepted).toBeGreaterThan(280);
});
