import { MINUTE } from "../protocol/limits.ts";
import type { Output } from "../protocol/messages.ts";
import { Empty, Heading, Pending } from "./parts/page.tsx";
import { usePaged } from "./parts/paged.tsx";
import { t } from "./preferences.ts";
import { href } from "./route.ts";
import { client } from "./session.ts";
import { useAnswer } from "./use-answer.ts";
import { browserZone, formatTime, moment } from "./words/time.ts";

type Upcoming = Output<"upcoming">[number];

/** Today and the seven after it. */
const DAYS = 8;
const runsText = (count: number) => t(count === 1 ? "1 run" : `${count} runs`, `${count} 次`);

/** From the calendar, since a change of clocks makes days unequal. */
function midnights(now: Date) {
  return Array.from(
    { length: DAYS + 1 },
    (_, day) => +new Date(now.getFullYear(), now.getMonth(), now.getDate() + day),
  );
}

/** Where a time lies along a lane, in percent. Every day is equally wide. */
function placeOf(at: number, edges: number[]) {
  const day = edges.findLastIndex((edge) => edge <= at);
  const [from = at, to = at + 1] = edges.slice(day);
  return ((day + (at - from) / (to - from)) / DAYS) * 100;
}

function Lane({ item: { id, name, slots, more }, edges }: { item: Upcoming; edges: number[] }) {
  const places = slots.map((slot) => placeOf(Date.parse(slot), edges));
  const count = more ? t("frequent", "频繁") : runsText(slots.length);
  const now = placeOf(Date.now(), edges);
  const dayWidth = 100 / DAYS;
  const busyDays = [...new Set(places.map((place) => Math.floor(place / dayWidth) * dayWidth))];
  return (
    <li class="lane">
      <p>
        <a href={href("automations", id)}>{name}</a> <small class="muted">{count}</small>
      </p>
      <svg role="img" aria-label={`${count}, ${t("first", "首次")} ${moment(slots[0] as string)}`}>
        <rect class="past" width={`${now}%`} height="100%" />
        {more > 0
          ? busyDays.map((left) => (
              <line
                key={left}
                class="band"
                x1={`${Math.max(left + 0.8, now)}%`}
                x2={`${Math.max(left + dayWidth - 0.8, now)}%`}
                y1="50%"
                y2="50%"
              />
            ))
          : slots.map((slot, index) => (
              <circle
                key={slot}
                cx={`${places[index]}%`}
                cy="50%"
                r={slots.length > 4 * DAYS ? 1.5 : slots.length > 2 * DAYS ? 3.5 : 5}
              >
                <title>{moment(slot)}</title>
              </circle>
            ))}
      </svg>
    </li>
  );
}

function Day({ from, to, items }: { from: number; to: number; items: Upcoming[] }) {
  const [start, end] = [new Date(from).toISOString(), new Date(to).toISOString()];
  const lines = items
    .map(({ id, name, slots }) => ({ id, name, times: slots.filter((slot) => start <= slot && slot < end) }))
    .flatMap(({ times, ...item }) =>
      (times.length > 4 ? times.slice(0, 1) : times).map((at) => ({ ...item, at, count: times.length })),
    )
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  const [shown, more] = usePaged(lines, 8);
  return (
    <section class="card padded stack tight">
      <h3>
        {from <= Date.now() ? t("Today", "今天") : formatTime(from, "weekday")} · {formatTime(from, "date")}
      </h3>
      {!lines.length && <p class="muted">—</p>}
      <ul class="agenda">
        {shown.map(({ id, name, at, count }) => (
          <li key={id + at}>
            <time dateTime={at}>{formatTime(at, "clock")}</time>
            <a href={href("automations", id)}>{name}</a>
            {count > 4 && <small class="muted">×{count}</small>}
          </li>
        ))}
      </ul>
      {more}
    </section>
  );
}

function Week({ items, edges }: { items: Upcoming[]; edges: number[] }) {
  const days = edges.slice(0, -1);
  const [lanes, more] = usePaged(
    items.toSorted((a, b) => Date.parse(a.slots[0] ?? "") - Date.parse(b.slots[0] ?? "")),
    20,
  );
  // Of these the service lists only some slots, so a day's agenda would be wrong about them.
  const countable = items.filter(({ more }) => !more);
  return (
    <>
      <div class="card lanes">
        <div class="lane lane-days" aria-hidden="true">
          <div>
            {days.map((day) => (
              <span key={day}>
                <b>{formatTime(day, "weekday")}</b> {new Date(day).getDate()}
              </span>
            ))}
          </div>
        </div>
        <ul aria-label={t("Schedules", "定时计划")}>
          {lanes.map((item) => (
            <Lane key={item.id} item={item} edges={edges} />
          ))}
        </ul>
        {more}
      </div>
      <h2>{t("Day by day", "每日安排")}</h2>
      {countable.length < items.length && (
        <p class="muted">
          {t(
            "A frequent schedule, with over 24 runs a day, has a band on its days above, and is left out here.",
            "每天超过 24 次的计划在上图中以横条标出运行日期，此处不再逐条列出。",
          )}
        </p>
      )}
      <div class="days">
        {days.map((day, index) => (
          <Day key={day} from={day} to={edges[index + 1] as number} items={countable} />
        ))}
      </div>
    </>
  );
}

export function WeekPage() {
  const answer = useAnswer({ days: DAYS }, (input) => client.call("upcoming", input), { everyMs: () => MINUTE });
  const edges = midnights(new Date());
  const items = (answer.value ?? [])
    .map((item) => ({ ...item, slots: item.slots.filter((slot) => Date.parse(slot) < (edges[DAYS] as number)) }))
    .filter(({ slots }) => slots.length);
  return (
    <>
      <Heading
        title={t("The week ahead", "未来一周")}
        text={t(
          `Scheduled runs whose conditions hold. Times are in ${browserZone}.`,
          `满足条件的定时运行，时区为 ${browserZone}。`,
        )}
      />
      {!answer.value ? (
        <Pending answer={answer} />
      ) : items.length ? (
        <Week items={items} edges={edges} />
      ) : (
        <Empty icon="schedule" title={t("Nothing is scheduled for the next seven days", "未来七天没有定时运行")}>
          <a href={href("new")}>{t("Schedule something", "新建定时自动化")}</a>
        </Empty>
      )}
    </>
  );
}
