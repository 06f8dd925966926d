import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readCron, writeCron } from "../../lib/console/editor/simple-cron.ts";
import { compileSchedule, upcoming } from "../../lib/schedule/schedule.ts";

const anchor = Date.parse("2030-01-01T00:00:00Z");
const slotsOf = (cron) => upcoming(compileSchedule({ cron, timezone: "UTC", anchor }).schedule, anchor, 15);

test("an expression that the pickers show means to them what it means to the scheduler", async () => {
  const day = fc.integer({ min: 0, max: 7 });
  const part = fc.oneof(
    day,
    fc.tuple(day, day).map((range) => range.join("-")),
    fc.constantFrom("MON", "*/2", "5L"),
  );
  const weekdays = fc.oneof(fc.constant("*"), fc.array(part, { minLength: 1, maxLength: 3 }).map(String));
  const fields = fc.tuple(
    fc.nat(59),
    fc.nat(23),
    fc.constantFrom("*", "*", "1", "31", "L"),
    fc.constant("*"),
    weekdays,
  );
  let shown = 0;
  const agree = fc.property(fields, (parts) => {
    const cron = parts.join(" ");
    const simple = readCron(cron);
    if (!simple) return;
    shown++;
    expect(slotsOf(writeCron(simple))).toEqual(slotsOf(cron));
  });
  await fc.assert(agree, { seed: 7, numRuns: 1000 });
  expect(shown).toBeGreaterThan(300);
});
