import { execFileSync } from "node:child_process";
import { awsExpression } from "../../lib/schedule/aws-expression.ts";
import { compileSchedule } from "../../lib/schedule/schedule.ts";
import { previewImport } from "../../lib/share/import.ts";

const NOW = Date.parse("2027-01-02T03:17:00Z");
const YEAR = 365 * 86_400_000;
const timezone = "America/New_York";

function time(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** The median of first calls, each on a schedule that has not been asked before. */
function firstCall(rule, ask) {
  const once = () => time(() => ask(compileSchedule({ ...rule, timezone, anchor: NOW - 10 * YEAR }).schedule));
  return Array.from({ length: 21 }, once).sort((a, b) => a - b)[10];
}

const COLD = `
  const { compileSchedule } = await import(${JSON.stringify(new URL("../../lib/schedule/schedule.ts", import.meta.url))});
  const start = performance.now();
  for (let i = 0; i < 1000; i++) {
    const rule = i % 2 ? { cron: i % 60 + " 9 * * 1-5" } : { rrule: "FREQ=WEEKLY;BYDAY=MO,FR;BYHOUR=9;BYMINUTE=" + i % 60 };
    if (!compileSchedule({ ...rule, timezone: ["Asia/Shanghai", "Europe/Budapest", "UTC"][i % 3], anchor: ${NOW} }).schedule) process.exit(1);
  }
  process.stdout.write(String(performance.now() - start));`;

const OLD_RULES = [
  { cron: "* * * * *" },
  { cron: "0 0 29 2 *" },
  { rrule: "FREQ=MINUTELY;INTERVAL=7" },
  { rrule: "FREQ=WEEKLY;INTERVAL=2;BYDAY=SU;BYHOUR=9" },
  { rrule: "FREQ=YEARLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;BYHOUR=17" },
];
const COUNTED_RULES = [
  { rrule: "FREQ=MINUTELY;INTERVAL=7;COUNT=9000000" },
  { rrule: "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;COUNT=500" },
];

export default async function () {
  const slowest = (rules, ask) => Math.max(...rules.map((rule) => firstCall(rule, ask)));
  const next = (schedule) => schedule.next(NOW);
  const task = (i) => ({
    name: `t${i}`,
    prompt: "检查 @github 并总结。".repeat(25),
    scheduleType: "recurring",
    rrule: "FREQ=DAILY;BYHOUR=9",
  });
  const batch = JSON.stringify(Array.from({ length: 1000 }, (_, i) => task(i)));
  return [
    { name: "next slot, anchor ten years old (slowest of 5 rules)", value: slowest(OLD_RULES, next), target: "< 5" },
    {
      name: "next slot, COUNT from ten years ago (slowest of 2 rules)",
      value: slowest(COUNTED_RULES, next),
      target: "< 5",
    },
    {
      name: "count a year of minutely slots",
      value: firstCall(OLD_RULES[0], (schedule) => schedule.between(NOW - YEAR, NOW)),
    },
    { name: "Scheduler expression (slowest of 5 rules)", value: slowest(OLD_RULES, awsExpression) },
    {
      name: "refuse a rule that never occurs",
      value: firstCall({ rrule: "FREQ=MINUTELY;BYYEARDAY=1;BYMONTHDAY=2" }, () => {}),
      target: "< 1000",
    },
    {
      name: "compile 1,000 schedules in a new process",
      value: Number(execFileSync(process.execPath, ["--input-type=module", "-e", COLD])),
      target: "< 100",
    },
    {
      name: "preview an import of 1,000 tasks",
      value: time(() => previewImport(batch, { timezone, language: "zh", now: NOW, existing: [] })),
    },
  ].map((row) => ({ ...row, unit: "ms" }));
}
