import { LIMITS } from "../../protocol/limits.ts";
import type { AutomationView } from "../../protocol/messages.ts";
import type { Run } from "../../protocol/run.ts";
import { duplicate, remove, test } from "../changes.ts";
import { Button } from "../parts/button.tsx";
import { EnabledSwitch } from "../parts/enabled-switch.tsx";
import { Icon } from "../parts/icon.tsx";
import { Ago, StatusBadge } from "../parts/status.tsx";
import { t } from "../preferences.ts";
import { go, href } from "../route.ts";
import { client } from "../session.ts";
import { useAnswer } from "../use-answer.ts";
import { onlyIfWords } from "../words/entry.ts";
import { familyOf, triggerWords } from "../words/events.ts";
import { approvalOf, STATUSES, type Tone, wentWrong } from "../words/runs.ts";
import { moment, relative } from "../words/time.ts";
import { distrusting } from "../workspace.ts";

type Recent = AutomationView["recent"];

const Problem = ({ tone, title, text }: { tone: Tone; title?: string; text?: string | null }) => (
  <p class={`problem ${tone}`}>
    {title && <b>{title} </b>}
    <span lang="en">{text}</span>
  </p>
);

/** A finished run does not change, so each is fetched once. */
const errors = new Map<string, string | null>();

async function errorOf({ id, status }: Recent[number]) {
  if (!errors.has(id + status)) errors.set(id + status, (await client.call("getRun", { id })).error);
  return errors.get(id + status);
}

function LastFailure({ line }: { line: Recent[number] }) {
  const { value, current } = useAnswer(line, errorOf);
  return current && value ? <Problem tone={STATUSES[line.status].tone} text={value} /> : null;
}

/** The one thing that most needs saying. */
function Trouble({ automation, waiting }: { automation: AutomationView; waiting?: Run }) {
  const { id, valid, enabled, issues, pausedReason, recent } = automation;
  const [last] = recent;
  const error = issues.find(({ severity }) => severity === "error");
  if (!valid) return <Problem tone="bad" title={t("Has an error:", "配置有误：")} text={error?.message} />;
  if (pausedReason) return <Problem tone="warn" title={t("Paused:", "已自动暂停：")} text={pausedReason} />;
  const [runner] = distrusting(id);
  if (runner)
    return <Problem tone="warn" title={t(`Awaits trust on ${runner.name}`, `等待在 ${runner.name} 上信任`)} />;
  const approval = waiting && approvalOf(waiting);
  if (approval) return <Problem tone="warn" title={t("Asks for approval:", "等待批准：")} text={approval.what} />;
  if (waiting) return <Problem tone="warn" text={waiting.error} />;
  return enabled && last && wentWrong(last.status) ? <LastFailure line={last} /> : null;
}

/** Oldest on the left. A run that went wrong is taller as well as red. */
function Outcomes({ recent }: { recent: Recent }) {
  const counts = [...Map.groupBy(recent, ({ status }) => status)];
  const label = counts.map(([status, { length }]) => `${t(...STATUSES[status].name)} ${length}`).join(", ");
  const bars = Array.from({ length: LIMITS.historyPerAutomation }, (_, age) => recent[age]).reverse();
  return (
    <span class="outcomes" role="img" aria-label={label} title={label}>
      {bars.map((line, place) => (
        <i key={place} class={line && STATUSES[line.status].tone} />
      ))}
    </span>
  );
}

interface Props {
  automation: AutomationView;
  open?: Run[];
  selected: boolean;
  onSelect: () => void;
}

export function Row({ automation, open = [], selected, onSelect }: Props) {
  const { id, name, event, enabled, valid, recent, nextRunAt } = automation;
  const waiting = open.find(({ status }) => status === "waiting");
  const going = waiting ?? open.find(({ status }) => status === "running") ?? open[0];
  const latest = going ? { status: going.status, at: going.createdAt } : recent[0];
  const family = familyOf(event);
  const idle = family === "schedule" ? t("None left", "不再运行") : t("On its event", "事件发生时");
  const about = (verb: string) => `${verb}${t(": ", "：")}${name}`;
  return (
    <li class={enabled ? "item" : "item off"}>
      <input type="checkbox" aria-label={about(t("Select", "选择"))} checked={selected} onChange={onSelect} />
      <div class="item-main">
        <a href={href("automations", id)}>{name}</a>
        <p class="item-trigger muted">
          <Icon name={family} />
          <span>
            {triggerWords(automation)}
            {onlyIfWords(automation.entry)}
          </span>
        </p>
        <Trouble automation={automation} waiting={waiting} />
      </div>
      <div class="column-last">
        {latest ? (
          <p class="row">
            <StatusBadge status={latest.status} />
            <Ago at={latest.at} />
          </p>
        ) : (
          <p class="muted">{t("Never run", "从未运行")}</p>
        )}
        {recent.length > 0 && <Outcomes recent={recent} />}
      </div>
      <div class="column-next">
        {nextRunAt ? (
          <>
            <p>
              <span class="narrow-only muted">{t("Next: ", "下次：")}</span>
              {relative(nextRunAt)}
            </p>
            <p class="muted">{moment(nextRunAt)}</p>
          </>
        ) : (
          <p class="muted">{!enabled ? t("Off", "已禁用") : valid ? idle : t("Will not run", "不会运行")}</p>
        )}
      </div>
      <div class="item-buttons">
        <Button look="icon" icon="play" label={about(t("Test", "测试"))} disabled={!valid} onPress={() => test(id)} />
        <Button
          look="icon"
          icon="edit"
          label={about(t("Edit", "编辑"))}
          onPress={() => go("automations", id, "edit")}
        />
        <Button look="icon" icon="copy" label={about(t("Duplicate", "复制"))} onPress={() => duplicate([automation])} />
        <Button look="icon" icon="trash" label={about(t("Delete", "删除"))} onPress={() => remove([automation])} />
      </div>
      <EnabledSwitch automation={automation} />
    </li>
  );
}
