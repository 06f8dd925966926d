import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import type { AutomationView } from "../../protocol/messages.ts";
import type { ExportResult, SensitiveKind } from "../../share/format.ts";
import { fieldsOf, listOf } from "../entry.ts";
import { Button } from "../parts/button.tsx";
import { Check } from "../parts/inputs.tsx";
import { Card, Empty, Notice, Pending } from "../parts/page.tsx";
import { usePaged } from "../parts/paged.tsx";
import { copy, TextBlock } from "../parts/text-block.tsx";
import { type Phrase, t } from "../preferences.ts";
import { href } from "../route.ts";
import { client } from "../session.ts";
import { useAnswer } from "../use-answer.ts";
import { triggerWords } from "../words/events.ts";
import { useAutomations } from "../workspace.ts";

/** The ids that are ticked. The list's batch sets them too. */
export const toExport = signal(new Set<string>());

const KINDS: Record<SensitiveKind, Phrase> = {
  credential: ["A word for a credential", "凭据相关的词"],
  key: ["A key", "密钥"],
  login: ["A user name and password", "用户名和密码"],
  webhook: ["A chat bot's address", "机器人 Webhook 地址"],
  email: ["An e-mail address", "邮箱"],
  phone: ["A phone number", "手机号"],
  "id-number": ["An identity number", "身份证号"],
};

function Result({ result: { tasks, shared, zones, leftOut, sensitive } }: { result: ExportResult }) {
  const text = JSON.stringify(shared, null, 2);
  // A confirmation counts only for the text that it was given for.
  const [confirmed, setConfirmed] = useState<string>();
  const isHeld = sensitive.length > 0 && confirmed !== text;
  const zone = zones.join(t(", ", "、"));
  return (
    <Card title={t("Text to send", "要发送的文本")}>
      {leftOut.length > 0 && (
        <Notice
          tone="quiet"
          title={t("Left out: the format cannot hold these", "以下自动化无法用分享格式表示，未导出")}
        >
          <ul class="bullets">
            {leftOut.map(({ id, name, reason }) => (
              <li key={id}>
                {name}: <span lang="en">{reason}</span>
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {isHeld && (
        <Notice tone="warn" title={t("This may be sensitive", "可能包含敏感信息")}>
          <ul class="bullets">
            {sensitive.map(({ name, kind, text }, index) => (
              <li key={index}>
                {name} · {t(...KINDS[kind])} <mark>{text}</mark>
              </li>
            ))}
          </ul>
          <div class="row">
            <Button label={t("Export it anyway", "确认，仍然导出")} onPress={() => setConfirmed(text)} />
          </div>
        </Notice>
      )}
      {!isHeld && tasks.length > 0 && (
        <>
          <TextBlock>{text}</TextBlock>
          <p class="muted">
            {t(
              `Tell the receiver that the times are in ${zone}, and that they pick a workspace folder when they import it.`,
              `请告诉对方：时间按 ${zone} 时区计算，导入时需要选一个工作区文件夹。`,
            )}
          </p>
          <div class="row">
            <Button look="primary" icon="copy" label={t("Copy", "复制")} onPress={() => copy(text)} />
          </div>
        </>
      )}
    </Card>
  );
}

const isTask = ({ schedule, entry }: AutomationView) =>
  schedule && listOf(entry.actions).some((action) => fieldsOf(action).type === "prompt");

export function Export() {
  const list = useAutomations();
  const offered = list.value?.filter((one) => isTask(one) || toExport.value.has(one.id)) ?? [];
  const ids = offered.map(({ id }) => id).filter((id) => toExport.value.has(id));
  const answer = useAnswer(ids.length ? { ids } : undefined, (input) => client.call("exportTasks", input));
  const [shown, more] = usePaged(offered);
  if (!list.value) return <Pending answer={list} />;
  if (!offered.length) {
    return (
      <Empty icon="share" title={t("There is no scheduled prompt to export", "没有可导出的定时提示")}>
        <a href={href("new")}>{t("Schedule something", "新建定时自动化")}</a>
      </Empty>
    );
  }
  return (
    <div class="columns narrow-first">
      <Card title={t("Tasks", "任务")}>
        <Check
          label={t(`All ${offered.length}`, `全部（${offered.length}）`)}
          checked={ids.length === offered.length}
          onChange={(all) => (toExport.value = new Set(all ? offered.map(({ id }) => id) : []))}
        />
        {shown.map((automation) => (
          <Check
            key={automation.id}
            label={
              <>
                {automation.name} <small class="muted">{triggerWords(automation)}</small>
              </>
            }
            checked={toExport.value.has(automation.id)}
            onChange={() => (toExport.value = toExport.value.symmetricDifference(new Set([automation.id])))}
          />
        ))}
        {more}
      </Card>
      {!ids.length ? (
        <Empty icon="share" title={t("Tick the tasks to export", "请勾选要导出的任务")} />
      ) : answer.value && answer.current ? (
        <Result result={answer.value} />
      ) : (
        <Pending answer={answer} />
      )}
    </div>
  );
}
