import type { ImportedTask, SharedTask } from "../../share/format.ts";
import { textOf } from "../entry.ts";
import { Check, Input } from "../parts/inputs.tsx";
import { NextRuns } from "../parts/next-runs.tsx";
import { Notice } from "../parts/page.tsx";
import { Badge } from "../parts/status.tsx";
import { TextBlock } from "../parts/text-block.tsx";
import { t } from "../preferences.ts";
import { keyWords } from "../words/entry.ts";

function highlighted({ prompt, warnings }: ImportedTask) {
  let done = 0;
  const parts = warnings.flatMap(({ start, end, message }) => {
    if (start === undefined || end === undefined) return [];
    const before = prompt.slice(done, start);
    done = end;
    return [
      before,
      <mark key={start} title={message}>
        {prompt.slice(start, end)}
      </mark>,
    ];
  });
  return [...parts, prompt.slice(done)];
}

interface Props {
  /** As the service last saw it. */
  task: ImportedTask;
  /** As it has been typed. */
  edited: SharedTask;
  isChosen: boolean;
  onChoose: (isChosen: boolean) => void;
  onEdit: (edit: Partial<SharedTask>) => void;
}

export function TaskPreview({ task, edited, isChosen, onChoose, onEdit }: Props) {
  const input = (key: keyof SharedTask, rows?: number) => (
    <Input
      label={keyWords(key)}
      rows={rows}
      value={edited[key] || undefined}
      onChange={(value) => onEdit({ [key]: textOf(value) })}
    />
  );
  return (
    <li class="card padded stack">
      <div class="row">
        <Check label={<strong>{task.name}</strong>} checked={isChosen} onChange={onChoose} />
        <Badge tone="busy" text={task.frequency} />
        {!isChosen && <Badge tone="quiet" text={t("Not imported", "不导入")} />}
      </div>
      <NextRuns {...task} />
      <TextBlock prose>{highlighted(task)}</TextBlock>
      {task.warnings.length > 0 && (
        <Notice tone="warn" title={t("Check before you import", "导入前请检查")}>
          <ul class="bullets">
            {task.warnings.map(({ text, message }, index) => (
              <li key={index}>
                <code>{text}</code> · {message}
              </li>
            ))}
          </ul>
        </Notice>
      )}
      <details>
        <summary>{t("Change the name, prompt or dates", "修改名称、提示或日期")}</summary>
        <div class="stack">
          {input("name")}
          {input("prompt", 4)}
          <div class="fields">
            {input(task.scheduleType === "once" ? "scheduledAt" : "rrule")}
            {input("validFrom")}
            {input("validUntil")}
          </div>
        </div>
      </details>
    </li>
  );
}
