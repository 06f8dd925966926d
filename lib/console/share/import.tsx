import { useMemo, useState } from "preact/hooks";
import type { Input as Question } from "../../protocol/messages.ts";
import type { ImportedTask, SharedTask } from "../../share/format.ts";
import { sharedFields, taskEntry } from "../../share/task.ts";
import { newId, textOf } from "../entry.ts";
import { Button } from "../parts/button.tsx";
import { lines, trimmed } from "../parts/codecs.ts";
import { Check, Input } from "../parts/inputs.tsx";
import { Card, Empty, Notice, Pending } from "../parts/page.tsx";
import { usePaged } from "../parts/paged.tsx";
import { attempt } from "../parts/toast.tsx";
import { language, t } from "../preferences.ts";
import { href } from "../route.ts";
import { client } from "../session.ts";
import { TYPING_MS, useAnswer } from "../use-answer.ts";
import { useDraft } from "../use-draft.ts";
import { keyWords } from "../words/entry.ts";
import { ZONES } from "../words/time.ts";
import { status } from "../workspace.ts";
import { TaskPreview } from "./task-preview.tsx";

interface Draft {
  text?: string;
  timezone?: string;
  cwds?: string[];
  isPaused?: boolean;
  /** By a task's place in the text. */
  edits?: Record<number, Partial<SharedTask>>;
  choices?: Record<number, boolean>;
}

const usePreview = (question: Question<"previewImport"> | undefined) =>
  useAnswer(question, (input) => client.call("previewImport", input), { delayMs: TYPING_MS });

/** One that would double a name, or never run, is imported only once that is mended or it is ticked. */
const isSettled = ({ warnings }: ImportedTask) => !warnings.some(({ kind }) => kind === "name" || kind === "past");

export function Import() {
  const [draft = {}, keep] = useDraft<Draft>("import");
  const [created, setCreated] = useState<{ id: string; name?: string }[]>();
  const { text, timezone, cwds = [], isPaused = false, edits, choices } = draft;
  const change = (part: Draft) => keep({ ...draft, ...part });
  const common = { timezone, language: language.value };
  const pasted = usePreview(text?.trim() ? { ...common, text } : undefined);
  const edited = pasted.value?.tasks.map((task, index) => sharedFields({ ...task, ...edits?.[index] })) ?? [];
  const revised = usePreview(edits && pasted.value && { ...common, text: JSON.stringify(edited) });
  const tasks = pasted.value ? (revised.value ?? pasted.value).tasks : [];
  const isReady = pasted.current && (!edits || (revised.current && !revised.refusal));
  // The same ids for each try, so a save whose answer was lost is not made twice.
  const ids = useMemo(() => tasks.map(newId), [text, tasks.length]);
  const rows = tasks.map((task, index) => ({ task, index, isChosen: choices?.[index] ?? isSettled(task) }));
  const chosen = rows.filter(({ isChosen }) => isChosen);
  const [shown, more] = usePaged(rows, 20);

  const create = () =>
    attempt(async () => {
      const changes = chosen.map(({ task, index }) => {
        const entry = taskEntry(task, { timezone: task.timezone, cwds, status: isPaused ? "PAUSED" : "ACTIVE" });
        return { id: ids[index] as string, bases: [], next: { event: "SchedulerTick", entry } };
      });
      await client.call("edit", { changes });
      setCreated(changes.map(({ id, next }) => ({ id, name: next.entry.name })));
      keep(undefined);
    });

  return (
    <div class="columns narrow-first">
      <Card title={t("What you were sent", "收到的内容")}>
        <Input
          label={t("Paste it here", "粘贴到这里")}
          hint={t(
            "A whole chat message is fine, and so is a Codex automation.toml.",
            "可以粘贴整条聊天消息，或 Codex 的 automation.toml。",
          )}
          rows={8}
          code
          value={text}
          onChange={(text) => change({ text: textOf(text), edits: undefined, choices: undefined })}
        />
        <Input
          label={keyWords("timezone")}
          hint={t("The zone that the times are meant in.", "任务中的时间按此时区理解。")}
          codec={trimmed}
          placeholder={status.value?.timezone}
          suggestions={ZONES}
          value={timezone}
          onChange={(timezone) => change({ timezone: timezone as string | undefined })}
        />
        <Input
          label={keyWords("cwds")}
          hint={t("One a line. Empty means the workspace's folder.", "每行一个，留空则使用工作区文件夹。")}
          codec={lines}
          rows={2}
          code
          value={draft.cwds}
          onChange={(cwds) => change({ cwds: cwds as string[] | undefined })}
        />
        <Check
          label={t("Import them switched off", "导入后先不启用")}
          checked={isPaused}
          onChange={(isPaused) => change({ isPaused })}
        />
      </Card>
      <div class="stack">
        {created && !text && (
          <Notice tone="good" title={t("Imported", "已导入")}>
            <ul class="bullets">
              {created.map(({ id, name }) => (
                <li key={id}>
                  <a href={href("automations", id)}>{name}</a> <span class="muted">{id}</span>
                </li>
              ))}
            </ul>
          </Notice>
        )}
        {!text?.trim() && <Empty icon="share" title={t("The preview appears here", "预览会显示在这里")} />}
        {text?.trim() && !pasted.value && <Pending answer={pasted} />}
        {tasks.length > 0 && (
          <>
            <ul class="stack" aria-label={t("Preview", "预览")}>
              {shown.map(({ task, index, isChosen }) => (
                <TaskPreview
                  key={index}
                  task={task}
                  edited={edited[index] ?? task}
                  isChosen={isChosen}
                  onChoose={(isChosen) => change({ choices: { ...choices, [index]: isChosen } })}
                  onEdit={(edit) => change({ edits: { ...edits, [index]: { ...edits?.[index], ...edit } } })}
                />
              ))}
            </ul>
            {more}
            {revised.refusal && <Pending answer={revised} />}
            <div class="row">
              <Button
                look="primary"
                label={t(
                  `Import ${chosen.length} of ${tasks.length}`,
                  `导入 ${chosen.length} 个（共 ${tasks.length} 个）`,
                )}
                disabled={!isReady || !chosen.length}
                onPress={create}
              />
              <span class="muted">{t("They run in safe mode: read only.", "它们以安全模式（只读）运行。")}</span>
            </div>
          </>
        )}
      </div>
    </div>
  );
}
