import { useEffect, useState } from "preact/hooks";
import { type EventType, eventTypeOf } from "../protocol/event-types.ts";
import type { Output } from "../protocol/messages.ts";
import { type Fields, textOf } from "./entry.ts";
import { EventData, EventSelect, sampleOf } from "./parts/event-form.tsx";
import { Input, Select } from "./parts/inputs.tsx";
import { Card, Empty, Heading, Pending } from "./parts/page.tsx";
import { usePaged } from "./parts/paged.tsx";
import { Badge } from "./parts/status.tsx";
import { Reasons } from "./parts/verdicts.tsx";
import { t } from "./preferences.ts";
import { href } from "./route.ts";
import { client } from "./session.ts";
import { TYPING_MS, useAnswer } from "./use-answer.ts";
import { useDraft } from "./use-draft.ts";
import type { Choices } from "./words/entry.ts";
import { eventWords, subjectOf } from "./words/events.ts";
import { browserZone, moment, wallClock } from "./words/time.ts";
import { useAutomations } from "./workspace.ts";

interface Question {
  type: EventType;
  data: Fields;
  time?: string;
  /** `time` as its picker shows it. */
  clock?: string;
}

function Verdicts({ verdicts }: { verdicts: Output<"explain"> }) {
  const entries = new Map(useAutomations().value?.map(({ id, entry }) => [id, entry]));
  const [shown, more] = usePaged(verdicts.toSorted((a, b) => Number(b.fires) - Number(a.fires)));
  const [firing, all] = [verdicts.filter(({ fires }) => fires).length, verdicts.length];
  if (!all) {
    return (
      <Empty icon="help" title={t("No automation listens for this event", "没有自动化监听此事件")}>
        <p class="muted">{t("Is yours under another trigger?", "你的自动化是否用了别的触发方式？")}</p>
      </Empty>
    );
  }
  return (
    <section class="card" aria-label={t("Verdicts", "判定结果")}>
      <h2 class="card-head" aria-live="polite">
        {t(`${firing} of ${all} would fire`, `${all} 个中有 ${firing} 个会触发`)}
      </h2>
      <ul>
        {shown.map(({ id, name, fires, reasons }) => (
          <li key={id} class="entry stack tight">
            <p class="row">
              <a class="grow name" href={href("automations", id)}>
                {name}
              </a>
              {fires ? (
                <Badge tone="good" icon="check" text={t("Fires", "会触发")} />
              ) : (
                <Badge tone="quiet" icon="minus" text={t("Does not fire", "不会触发")} />
              )}
            </p>
            <Reasons reasons={reasons} entry={entries.get(id)} />
          </li>
        ))}
      </ul>
      {more}
    </section>
  );
}

/** `about` is a run's id or an event type, to start from. */
export function ExplainPage({ about = "" }: { about?: string }) {
  const aboutType = eventTypeOf(about);
  const [question = { type: "LabelAdd", data: sampleOf("LabelAdd") }, keep] = useDraft<Question>("explain");
  const [picked, setPicked] = useState(aboutType ? "" : about);
  const runs = useAnswer({ limit: 30 }, (input) => client.call("history", input)).value?.runs ?? [];
  const run = useAnswer(picked ? { id: picked } : undefined, (input) => client.call("getRun", input));
  const event = run.value?.event;
  useEffect(() => {
    if (aboutType && aboutType !== question.type) keep({ type: aboutType, data: sampleOf(aboutType) });
  }, []);
  useEffect(() => event && keep({ ...event, clock: wallClock(new Date(event.time)).slice(0, 16) }), [run.value?.id]);
  const { type, data, time, clock } = question;
  const answer = useAnswer({ type, data, time }, (input) => client.call("explain", input), { delayMs: TYPING_MS });

  const recent: Choices = { "": ["Choose…", "请选择…"] };
  // One event can start several runs. The picked run comes last, so it is the one that stands for its event.
  const all = runs.concat(run.value ?? []);
  for (const { id, event } of new Map(all.map((one) => [one.event.id, one])).values()) {
    const subject = textOf(event.data[subjectOf(event.type) ?? ""]).slice(0, 40);
    const text = [moment(event.time), eventWords(event.type), subject].filter(Boolean).join(" · ");
    recent[id] = [text, text];
  }
  function change(part: Partial<Question>) {
    setPicked("");
    keep({ ...question, ...part });
  }
  return (
    <>
      <Heading
        title={t("Why did it not fire?", "为什么没有触发？")}
        text={t(
          "Describe an event, and see each automation's verdict. Nothing runs.",
          "描述一个事件，查看每个自动化的判定结果。不会真正运行。",
        )}
      />
      <div class="columns narrow-first">
        <Card title={t("The event", "事件")}>
          {all.length > 0 && (
            <Select
              label={t("Pick a recent one", "选择最近的事件")}
              choices={recent}
              value={picked}
              onChange={setPicked}
            />
          )}
          {run.refusal && <Pending answer={run} />}
          <EventSelect value={type} onChange={(type) => change({ type, data: sampleOf(type) })} />
          <EventData key={type} type={type} data={data} onChange={(data) => change({ data })} />
          <Input
            label={t("When it happens", "发生时间")}
            hint={t(`In ${browserZone}. Empty means now.`, `时区为 ${browserZone}，留空表示现在。`)}
            type="datetime-local"
            value={clock}
            onChange={(clock) =>
              change({ clock: clock as string | undefined, time: new Date(textOf(clock)).toJSON() ?? undefined })
            }
          />
        </Card>
        {answer.value ? <Verdicts verdicts={answer.value} /> : <Pending answer={answer} />}
      </div>
    </>
  );
}
