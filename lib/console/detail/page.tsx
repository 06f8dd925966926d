import { useState } from "preact/hooks";
import { wholeHistory } from "../../client/client.ts";
import { type EventType, eventTypeOf } from "../../protocol/event-types.ts";
import type { AutomationView } from "../../protocol/messages.ts";
import type { Run } from "../../protocol/run.ts";
import { duplicate, remove, test } from "../changes.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { EnabledSwitch } from "../parts/enabled-switch.tsx";
import { EventData, sampleOf } from "../parts/event-form.tsx";
import { Empty, Heading, Notice, Pending } from "../parts/page.tsx";
import { usePaged } from "../parts/paged.tsx";
import { Command } from "../parts/text-block.tsx";
import { Issues } from "../parts/verdicts.tsx";
import { language, t } from "../preferences.ts";
import { go, href } from "../route.ts";
import { client } from "../session.ts";
import { useAnswer } from "../use-answer.ts";
import { familyOf, triggerWords } from "../words/events.ts";
import { distrusting } from "../workspace.ts";
import { RunItem } from "./run.tsx";
import { Summary } from "./summary.tsx";

function Notices({ automation: { id, valid, issues, pausedReason } }: { automation: AutomationView }) {
  const runners = distrusting(id).map(({ name }) => name);
  const where = runners.join(t(", ", "、"));
  return (
    <>
      {!valid && (
        <Notice tone="bad" title={t("It is invalid, and does not run.", "配置有误，不会运行。")}>
          <Issues issues={issues} />
        </Notice>
      )}
      {pausedReason && (
        <Notice
          tone="warn"
          title={t("It paused itself. Mend the cause, then switch it on.", "已自动暂停。排除原因后请重新启用。")}
        >
          <p lang="en">{pausedReason}</p>
        </Notice>
      )}
      {runners.length > 0 && (
        <Notice
          tone="warn"
          title={t(`It awaits trust on ${where}. Run this there:`, `等待在 ${where} 上信任。请在那里运行：`)}
        >
          <Command words="trust" />
        </Notice>
      )}
    </>
  );
}

function TestDialog({ id, type, onClose }: { id: string; type: EventType; onClose: () => void }) {
  const [data, setData] = useState(sampleOf(type));
  const start = async () => (await test(id, data)) && onClose();
  return (
    <Dialog
      title={t("Test with an event", "用事件测试")}
      onClose={onClose}
      buttons={<Button look="primary" icon="play" label={t("Run the test", "运行测试")} onPress={start} />}
    >
      <p class="muted">
        {t("The actions really run, whether or not this event matches.", "无论此事件是否匹配，操作都会真实执行。")}
      </p>
      <EventData type={type} data={data} onChange={setData} />
    </Dialog>
  );
}

function Timeline({ automation, runs }: { automation: AutomationView; runs: Run[] }) {
  const [newestAtFirst] = useState(runs[0]?.id);
  const [shown, more] = usePaged(runs);
  if (!runs.length) {
    return (
      <Empty icon="clock" title={t("No runs yet", "还没有运行记录")}>
        <p class="muted">
          {t("Test it now, or wait: runs appear here as they happen.", "可以现在测试，运行记录会实时显示在这里。")}
        </p>
        <a href={href("why", eventTypeOf(automation.event) ?? "")}>
          {t("Expected one? See why it did not fire", "本该运行却没有？查看原因")}
        </a>
      </Empty>
    );
  }
  return (
    <section class="card" aria-label={t("Runs", "运行记录")}>
      <h2 class="card-head">{t("Runs", "运行记录")}</h2>
      <ol>
        {shown.map((run, index) => (
          <RunItem
            key={run.id}
            run={run}
            automation={automation}
            startsOpen={index === 0 && (!newestAtFirst || run.id === newestAtFirst || Boolean(run.test))}
          />
        ))}
      </ol>
      {more}
    </section>
  );
}

export function DetailPage({ id }: { id: string }) {
  const [isTesting, setTesting] = useState(false);
  const answer = useAnswer({ id, language: language.value }, (input) => client.call("getAutomation", input), {
    everyMs: () => 10_000,
  });
  const history = useAnswer({ automationId: id }, (query) => wholeHistory(client, query), {
    everyMs: (runs) => (runs.some(({ status }) => status === "queued" || status === "running") ? 1000 : 3000),
  });
  const automation = answer.value;
  const back = { href: href("automations"), label: t("Automations", "自动化") };
  if (!automation) {
    return (
      <>
        <Heading title={t("Automation", "自动化")} back={back} />
        <Pending answer={answer} />
      </>
    );
  }
  const type = eventTypeOf(automation.event);
  return (
    <>
      <Heading title={automation.name} text={triggerWords(automation)} back={back}>
        <EnabledSwitch automation={automation} />
        <Button
          look="primary"
          icon="play"
          label={t("Test", "测试")}
          disabled={!automation.valid}
          onPress={() => (familyOf(automation.event) === "schedule" ? test(id) : setTesting(true))}
        />
        <Button icon="edit" label={t("Edit", "编辑")} onPress={() => go("automations", id, "edit")} />
        <Button look="icon" icon="copy" label={t("Duplicate", "复制")} onPress={() => duplicate([automation])} />
        <Button
          look="icon"
          icon="trash"
          label={t("Delete", "删除")}
          onPress={async () => (await remove([automation])) && go("automations")}
        />
      </Heading>
      <Notices automation={automation} />
      <div class="columns">
        {history.value ? <Timeline automation={automation} runs={history.value} /> : <Pending answer={history} />}
        <Summary automation={automation} />
      </div>
      {isTesting && type && <TestDialog id={id} type={type} onClose={() => setTesting(false)} />}
    </>
  );
}
