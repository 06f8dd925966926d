import { useRef, useState } from "preact/hooks";
import { DAY } from "../../protocol/limits.ts";
import { type Fields, fieldsOf, textOf } from "../entry.ts";
import { Input, Select, Toggles } from "../parts/inputs.tsx";
import { t } from "../preferences.ts";
import { type Choices, keyWords, WEEKDAYS } from "../words/entry.ts";
import { wallClock } from "../words/time.ts";
import { TextAt, usePlace } from "./form-context.tsx";
import { ALL_DAYS, INTERVALS, readCron, type SimpleCron, writeCron } from "./simple-cron.ts";

const KINDS: Choices = {
  weekly: ["Daily or weekly", "每天或每周"],
  monthly: ["Once a month", "每月一次"],
  interval: ["At an interval", "按固定间隔"],
  scheduledAt: ["Only once", "仅一次"],
  cron: ["By a cron expression", "Cron 表达式"],
  rrule: ["By a recurrence rule (RRULE)", "重复规则（RRULE）"],
};

const MONTH_DAYS: Choices = {
  ...Object.fromEntries(Array.from({ length: 31 }, (_, day) => [day + 1, [`${day + 1}`, `${day + 1} 日`]])),
  L: ["The last", "最后一天"],
};

export const FIRST_SCHEDULE = { cron: "0 9 * * 1-5" };

export const SCHEDULE_KEYS = ["cron", "rrule", "scheduledAt"];

/** What a newly chosen kind starts with. It keeps the time of day where that is known. */
function firstOf(kind: string, cron: string): Fields {
  const simple = readCron(cron);
  const time = simple && "time" in simple ? simple.time : "09:00";
  const [hour, minute] = time.split(":").map(Number);
  if (kind === "weekly") return { cron: writeCron({ kind, time, days: ALL_DAYS }) };
  if (kind === "monthly") return { cron: writeCron({ kind, time, day: "1" }) };
  if (kind === "interval") return { cron: "0 * * * *" };
  if (kind === "rrule") return { rrule: `FREQ=DAILY;BYHOUR=${hour};BYMINUTE=${minute}` };
  if (kind === "cron") return cron ? { cron } : FIRST_SCHEDULE;
  return { scheduledAt: `${wallClock(new Date(Date.now() + DAY)).slice(0, 10)}T${time}` };
}

function Pickers({ simple, onChange }: { simple: SimpleCron; onChange: (simple: SimpleCron) => void }) {
  // A time picker is empty while one of its parts is being retyped.
  const [isBlank, setBlank] = useState(false);
  if (simple.kind === "interval") {
    const choose = (cron: string) => onChange({ ...simple, cron });
    return <Select label={t("Every", "每隔")} choices={INTERVALS} value={simple.cron} onChange={choose} />;
  }
  const setTime = (time: unknown) => {
    setBlank(!time);
    if (time) onChange({ ...simple, time: textOf(time) });
  };
  const time = (
    <Input label={t("At", "时间")} type="time" value={isBlank ? undefined : simple.time} onChange={setTime} />
  );
  if (simple.kind === "monthly") {
    const choose = (day: string) => onChange({ ...simple, day });
    return (
      <>
        <Select label={t("Day of the month", "日期")} choices={MONTH_DAYS} value={simple.day} onChange={choose} />
        {time}
      </>
    );
  }
  const names = Object.keys(WEEKDAYS);
  const toggle = (name: string) => {
    const days = ALL_DAYS.filter((day) => simple.days.includes(day) !== (names[day - 1] === name));
    if (days.length) onChange({ ...simple, days });
  };
  return (
    <>
      {time}
      <Toggles
        label={keyWords("weekday")}
        choices={WEEKDAYS}
        pressed={simple.days.map((day) => names[day - 1])}
        onPress={toggle}
      />
    </>
  );
}

export function Schedule() {
  const whole = usePlace([]);
  const entry = fieldsOf(whole.value);
  const cron = textOf(entry.cron);
  const simple = readCron(cron);
  // Chosen once, so that the pickers do not replace an expression while it is being typed.
  const [kind, setKind] = useState(() => simple?.kind ?? SCHEDULE_KEYS.find((key) => key in entry) ?? "cron");
  // Arrow keys pass through every kind on the way, which must not cost what was typed.
  const typed = useRef<Record<string, Fields>>({});
  function choose(next: string) {
    const { own = [], rest = [] } = Object.groupBy(Object.entries(entry), ([key]) =>
      SCHEDULE_KEYS.includes(key) ? "own" : "rest",
    );
    typed.current[kind] = Object.fromEntries(own);
    setKind(next);
    whole.onChange({ ...Object.fromEntries(rest), ...(typed.current[next] ?? firstOf(next, cron)) });
  }
  return (
    <>
      <div class="fields">
        <Select label={t("Repeats", "重复方式")} choices={KINDS} value={kind} onChange={choose} />
        {simple?.kind === kind && (
          <Pickers simple={simple} onChange={(next) => whole.onChange({ ...entry, cron: writeCron(next) })} />
        )}
        {kind === "scheduledAt" && <TextAt path={["scheduledAt"]} type="datetime-local" />}
      </div>
      {kind === "cron" && (
        <TextAt
          path={["cron"]}
          code
          hint={t("Minute, hour, day of the month, month, weekday.", "分钟 小时 日 月 星期")}
        />
      )}
      {kind === "rrule" && <TextAt path={["rrule"]} rows={2} code />}
    </>
  );
}
