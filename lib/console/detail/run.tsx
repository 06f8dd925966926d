import { useState } from "preact/hooks";
import type { AutomationView } from "../../protocol/messages.ts";
import type { Run } from "../../protocol/run.ts";
import { test } from "../changes.ts";
import { Button } from "../parts/button.tsx";
import { Icon } from "../parts/icon.tsx";
import { Notice } from "../parts/page.tsx";
import { Badge, StatusBadge } from "../parts/status.tsx";
import { Command, TextBlock } from "../parts/text-block.tsx";
import { attempt } from "../parts/toast.tsx";
import { t } from "../preferences.ts";
import { go } from "../route.ts";
import { client } from "../session.ts";
import { useAnswer } from "../use-answer.ts";
import { approvalOf, STATUSES } from "../words/runs.ts";
import { duration, formatTime, moment } from "../words/time.ts";
import { status as workspaceStatus } from "../workspace.ts";
import { Trace } from "./trace.tsx";

function Decision({ run }: { run: Run }) {
  const { id, status, error } = run;
  const approve = () =>
    attempt(() => client.call("approveRun", { id, question: error ?? "" }), t("Approved", "已批准"));
  const isWaiting = status === "waiting";
  const cancel = () =>
    attempt(
      () => client.call("cancelRun", { id }),
      isWaiting ? t("Refused", "已拒绝") : t("The run is being cancelled", "正在取消运行"),
    );
  const approval = approvalOf(run);
  const isHere = approval && approval.runner === workspaceStatus.value?.machine;
  return (
    <>
      {approval && (
        <>
          <p>{t(`It asks to do this on ${approval.runner}:`, `它请求在 ${approval.runner} 上执行：`)}</p>
          <TextBlock>{approval.what}</TextBlock>
        </>
      )}
      {approval && !isHere && (
        <>
          <p>{t("It can be approved only on that machine:", "只能在那台机器上批准：")}</p>
          <Command words={`approve ${id}`} />
        </>
      )}
      <div class="row">
        {isHere && <Button look="primary" icon="check" label={t("Approve", "批准")} onPress={approve} />}
        <Button label={isWaiting ? t("Refuse", "拒绝") : t("Cancel the run", "取消运行")} onPress={cancel} />
        {isWaiting && (
          <span class="muted">
            {t(`It waits until ${moment(run.deadline)}.`, `最晚等到 ${moment(run.deadline)}。`)}
          </span>
        )}
      </div>
    </>
  );
}

function Body({ run, automation }: { run: Run; automation: AutomationView }) {
  const { id, status, error, finishedAt } = run;
  // History holds only the beginning of a large event.
  const whole = useAnswer(run.event.truncated ? { id } : undefined, (input) => client.call("getRun", input)).value;
  const event = whole?.event ?? run.event;
  const { tone, name, meaning = name } = STATUSES[status];
  return (
    <div class="run-body stack">
      {(status !== "succeeded" || error) && (
        <Notice tone={tone} title={t(...meaning)}>
          {error && !approvalOf(run) && (
            <p class="lines" lang="en">
              {error}
            </p>
          )}
          {!finishedAt && <Decision run={run} />}
        </Notice>
      )}
      <Trace run={{ ...run, event }} entry={automation.updatedAt <= run.createdAt ? automation.entry : undefined} />
      <div class="row">
        {finishedAt && automation.valid && (
          <Button
            icon="play"
            label={t("Test with this event", "用此事件测试")}
            disabled={run.event.truncated && !whole}
            onPress={() => test(automation.id, event.data)}
          />
        )}
        <Button icon="help" label={t("Explain this event", "诊断此事件")} onPress={() => go("why", id)} />
        <small class="muted push">{[run.runner, id].filter(Boolean).join(" · ")}</small>
      </div>
    </div>
  );
}

interface Props {
  run: Run;
  automation: AutomationView;
  startsOpen: boolean;
}

export function RunItem({ run, automation, startsOpen }: Props) {
  const { status, createdAt, startedAt, finishedAt, count = 1 } = run;
  // Until the reader chooses, a run that has needed an answer stays open.
  const [chosen, setChosen] = useState<boolean | undefined>(startsOpen || undefined);
  if (chosen === undefined && status === "waiting") setChosen(true);
  const isOpen = chosen ?? false;
  const took = startedAt && (finishedAt ? Date.parse(finishedAt) : Date.now()) - Date.parse(startedAt);
  return (
    <li class="run">
      <button type="button" class="run-head" aria-expanded={isOpen} onClick={() => setChosen(!isOpen)}>
        <span class="run-status">
          <StatusBadge status={status} />
        </span>
        <time dateTime={createdAt} title={formatTime(createdAt, "exact")}>
          {moment(createdAt)}
        </time>
        {run.test && <Badge tone="quiet" text={t("Test", "测试")} />}
        {count > 1 && <Badge tone="quiet" text={`× ${count}`} />}
        <span class="run-gist muted">{!isOpen && (run.error ?? run.output).slice(0, 200)}</span>
        {typeof took === "number" && <span class="run-took muted">{duration(Math.max(0, took))}</span>}
        <Icon name={isOpen ? "up" : "down"} />
      </button>
      {isOpen && <Body run={run} automation={automation} />}
    </li>
  );
}
