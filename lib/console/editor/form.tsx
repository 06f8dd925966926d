import { useRef } from "preact/hooks";
import type { Content } from "../../protocol/configuration.ts";
import { type EventType, eventTypeOf, isAgentEvent } from "../../protocol/event-types.ts";
import { type Fields, sameJson, writeAt } from "../entry.ts";
import { lines, number, trimmed } from "../parts/codecs.ts";
import { EventSelect } from "../parts/event-form.tsx";
import { Check } from "../parts/inputs.tsx";
import { Card } from "../parts/page.tsx";
import { t } from "../preferences.ts";
import { type Choices, keyWords, MODES } from "../words/entry.ts";
import { dataKeyWords, subjectOf } from "../words/events.ts";
import { ZONES } from "../words/time.ts";
import { status } from "../workspace.ts";
import { Actions } from "./actions.tsx";
import { Conditions } from "./conditions.tsx";
import { CheckAt, ChoiceAt, TextAt } from "./form-context.tsx";
import { FIRST_SCHEDULE, SCHEDULE_KEYS, Schedule } from "./schedule.tsx";

const OVERLAPS: Choices = {
  "": ["The default", "默认"],
  skip: ["Skip the new one", "跳过新的运行"],
  queue: ["Queue the new one", "排队等待"],
  parallel: ["Run both", "同时运行"],
};

const ON_ERROR: Choices = { deny: ["Deny", "拒绝"], allow: ["Allow", "放行"] };

function fits(key: string, type: EventType) {
  if (SCHEDULE_KEYS.includes(key)) return type === "SchedulerTick";
  if (key === "blocking" || key === "onError") return isAgentEvent(type);
  return key !== "matcher" || subjectOf(type) !== undefined;
}

/** The entry under another event. Keys that do not fit are set aside, and come back with an event that they fit. */
function refitted(entry: Fields, aside: Fields, type: EventType) {
  const { yes = [], no = [] } = Object.groupBy(Object.entries({ ...aside, ...entry }), ([key]) =>
    fits(key, type) ? "yes" : "no",
  );
  const fitted = Object.fromEntries(yes);
  if (type === "SchedulerTick" && !SCHEDULE_KEYS.some((key) => key in fitted)) Object.assign(fitted, FIRST_SCHEDULE);
  // An agent event takes no prompt, and nothing has been typed into this one.
  if (isAgentEvent(type) && sameJson(entry.actions, [{ type: "prompt" }])) fitted.actions = [{ type: "command" }];
  return { entry: fitted, aside: Object.fromEntries(no) };
}

function Options({ type, entry }: { type: EventType | undefined; entry: Fields }) {
  const byDefault = t("The default", "默认");
  return (
    <details class="card padded">
      <summary>{t("Folders, dates and limits", "文件夹、有效期与限制")}</summary>
      <div class="fields">
        <TextAt
          path={["cwds"]}
          rows={2}
          code
          codec={lines}
          hint={t("One a line. The actions run in each.", "每行一个，操作在每个文件夹中各执行一次。")}
        />
        <TextAt
          path={["labels"]}
          rows={2}
          codec={lines}
          hint={t("One a line, for the sessions that prompts start.", "每行一个，加在提示创建的会话上。")}
        />
      </div>
      <div class="fields">
        <TextAt path={["validFrom"]} type="date" />
        <TextAt path={["validUntil"]} type="date" />
        {type !== "SchedulerTick" && <Zone />}
      </div>
      <div class="fields">
        <TextAt
          path={["runner"]}
          codec={trimmed}
          placeholder={t("Any that trusts it", "任何信任它的机器")}
          suggestions={status.value?.runners.map(({ name }) => name)}
        />
        <ChoiceAt path={["overlap"]} choices={OVERLAPS} />
      </div>
      <div class="fields">
        <TextAt path={["maxLateMinutes"]} codec={number} placeholder={byDefault} />
        <TextAt
          path={["pauseAfterFailures"]}
          codec={number}
          placeholder={byDefault}
          hint={t("0 is never.", "0 表示从不暂停。")}
        />
      </div>
      {entry.blocking === true && <ChoiceAt path={["onError"]} choices={ON_ERROR} byDefault="deny" />}
    </details>
  );
}

const Zone = () => (
  <TextAt path={["timezone"]} codec={trimmed} placeholder={status.value?.timezone} suggestions={ZONES} />
);

interface Props {
  content: Content;
  /** The name that it gets if it is given none. */
  derivedName?: string;
  onChange: (content: Content) => void;
}

export function Form({ content: { event, entry }, derivedName, onChange }: Props) {
  const type = eventTypeOf(event);
  const aside = useRef<Fields>({});
  function changeEvent(next: EventType) {
    const result = refitted(entry, aside.current, next);
    aside.current = result.aside;
    onChange({ event: next, entry: result.entry });
  }
  const subject = subjectOf(event);
  const what = subject && dataKeyWords(subject);
  const matcherHint = t(
    `A regular expression for “${what}”: ^abc$ is exactly abc. Leave it empty for every event.`,
    `用正则表达式匹配“${what}”：^abc$ 表示恰好是 abc。留空则匹配所有事件。`,
  );
  return (
    <>
      <div class="card padded stack">
        <TextAt path={["name"]} placeholder={derivedName} />
        <Check
          label={keyWords("enabled")}
          checked={entry.enabled !== false}
          onChange={(enabled) =>
            onChange({ event, entry: writeAt(entry, ["enabled"], enabled && undefined) as Fields })
          }
        />
      </div>
      <Card title={t("When", "何时")}>
        <EventSelect value={event} onChange={changeEvent} />
        {type === "SchedulerTick" && <Schedule />}
        {type === "SchedulerTick" && <Zone />}
        {(subject || "matcher" in entry) && <TextAt path={["matcher"]} code hint={what && matcherHint} />}
        {((type && isAgentEvent(type)) || entry.blocking === true) && <CheckAt path={["blocking"]} />}
      </Card>
      <Card title={t("Only if", "仅当")}>
        <p class="muted">{t("Optional. Every condition must hold.", "可选。所有条件都满足才会运行。")}</p>
        <Conditions path={["conditions"]} type={type} />
      </Card>
      <Card title={t("Then", "执行")}>
        <Actions type={type} />
        <ChoiceAt path={["permissionMode"]} choices={MODES} byDefault="safe" />
      </Card>
      <Options type={type} entry={entry} />
    </>
  );
}
