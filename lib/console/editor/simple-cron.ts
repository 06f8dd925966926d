/** The cron expressions that the form shows as pickers. Days count from Monday, 1, to Sunday, 7. */
export type SimpleCron =
  | { kind: "weekly"; time: string; days: number[] }
  | { kind: "monthly"; time: string; day: string }
  | { kind: "interval"; cron: string };

export const ALL_DAYS = [1, 2, 3, 4, 5, 6, 7];

export const INTERVALS = {
  "*/5 * * * *": ["5 minutes", "5 分钟"],
  "*/15 * * * *": ["15 minutes", "15 分钟"],
  "*/30 * * * *": ["30 minutes", "30 分钟"],
  "0 * * * *": ["1 hour", "1 小时"],
  "0 */2 * * *": ["2 hours", "2 小时"],
  "0 */6 * * *": ["6 hours", "6 小时"],
} as const;

function daysIn(field: string) {
  if (field === "*") return ALL_DAYS;
  const ranges = field.split(",").map((part) => /^([0-7])(?:-([0-7]))?$/.exec(part));
  const spans = ranges.map((range) => [Number(range?.[1]), Number(range?.[2] ?? range?.[1])] as const);
  if (!spans.every(([from, to]) => from <= to)) return undefined;
  return ALL_DAYS.filter((day) => spans.some(([from, to]) => (from <= day && day <= to) || (day === 7 && from === 0)));
}

export function readCron(cron: string): SimpleCron | undefined {
  if (Object.hasOwn(INTERVALS, cron)) return { kind: "interval", cron };
  const parts = /^([0-5]?\d) ([01]?\d|2[0-3]) (\*|L|[1-9]|[12]\d|3[01]) \* (\S+)$/.exec(cron);
  if (!parts) return undefined;
  const [, minute = "", hour = "", day = "", weekdays = ""] = parts;
  const time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  if (day !== "*") return weekdays === "*" ? { kind: "monthly", time, day } : undefined;
  const days = daysIn(weekdays);
  return days && { kind: "weekly", time, days };
}

export function writeCron(simple: SimpleCron) {
  if (simple.kind === "interval") return simple.cron;
  const clock = simple.time.split(":").map(Number).reverse().join(" ");
  if (simple.kind === "monthly") return `${clock} ${simple.day} * *`;
  return `${clock} * * ${simple.days.length === 7 ? "*" : simple.days.join().replace(/^1,2,3,4,5$/, "1-5")}`;
}
