import type { ComponentChildren } from "preact";
import type { Run, Step } from "../../protocol/run.ts";
import { type Fields, textOf } from "../entry.ts";
import { Icon, type IconName } from "../parts/icon.tsx";
import { StatusBadge } from "../parts/status.tsx";
import { TextBlock } from "../parts/text-block.tsx";
import { Reasons } from "../parts/verdicts.tsx";
import { t } from "../preferences.ts";
import { ACTIONS, choiceWords } from "../words/entry.ts";
import { dataKeyWords, eventWords } from "../words/events.ts";
import { STATUSES, type Tone } from "../words/runs.ts";
import { duration, formatTime } from "../words/time.ts";

interface StageProps {
  icon: IconName;
  tone: Tone;
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}

const Stage = ({ icon, tone, title, aside, children }: StageProps) => (
  <li class="stage">
    <span class={`stage-dot ${tone}`}>
      <Icon name={icon} />
    </span>
    <div class="stack tight">
      <p class="row">
        <strong>{title}</strong>
        {aside}
      </p>
      {children}
    </div>
  </li>
);

function Facts({ facts }: { facts: [name: string, value: unknown][] }) {
  const given = facts.filter(([, value]) => value !== undefined && value !== "");
  return given.length ? (
    <dl class="facts">
      {given.map(([name, value]) => [
        <dt key={name}>{name}</dt>,
        <dd key={`${name} value`}>
          {textOf(value).length > 200 ? <TextBlock>{textOf(value)}</TextBlock> : textOf(value)}
        </dd>,
      ])}
    </dl>
  ) : null;
}

function StepStage({ step, told }: { step: Step; told: string | null }) {
  const { type, status, output, stderr, error, session, notes } = step;
  const aside = (
    <>
      <StatusBadge status={status} />
      <span class="muted">{duration(step.durationMs)}</span>
    </>
  );
  return (
    <Stage
      icon={type}
      tone={STATUSES[status].tone}
      title={`${step.action + 1}. ${choiceWords(ACTIONS, type)}`}
      aside={aside}
    >
      {error && !told?.includes(error) && (
        <p class="lines" lang="en">
          {error}
        </p>
      )}
      {output && <small class="muted">{type === "prompt" ? t("Answer", "回答") : t("Output", "输出")}</small>}
      {output && <TextBlock prose={type === "prompt"}>{output}</TextBlock>}
      {stderr && <small class="muted">{t("Error output", "错误输出")}</small>}
      {stderr && <TextBlock>{stderr}</TextBlock>}
      <Facts
        facts={[
          [t("Exit status", "退出码"), step.exitCode || undefined],
          [t("Folder", "文件夹"), step.cwd],
          [t("Protection", "防护"), step.protection === "none" ? t("None", "无") : step.protection],
          [t("Session", "会话"), session && [session.agent, session.model, session.id].filter(Boolean).join(" · ")],
          [t("Labels", "标签"), session?.labels.join(", ")],
          [t("Notes", "备注"), notes?.join("\n")],
        ]}
      />
    </Stage>
  );
}

/** A run from its event, through each check, to each action. */
export function Trace({ run: { event, reasons, steps, test, error }, entry }: { run: Run; entry?: Fields }) {
  // The parts of a group may fail while the group holds.
  const holds = reasons.every(({ path, holds }) => holds || path.includes("."));
  return (
    <ol>
      <Stage
        icon="app"
        tone="busy"
        title={eventWords(event.type)}
        aside={<span class="muted">{formatTime(event.time, "exact")}</span>}
      >
        <Facts facts={Object.entries(event.data).map(([key, value]) => [dataKeyWords(key), value])} />
        {event.truncated && <small class="muted">{t("Long values were cut.", "过长的值已被截断。")}</small>}
      </Stage>
      {reasons.length > 0 && (
        <Stage icon={holds ? "check" : "cross"} tone={holds ? "good" : "warn"} title={t("Checks", "条件检查")}>
          <Reasons reasons={reasons} entry={entry} />
          {test && !holds && (
            <small class="muted">
              {t(
                "A test runs anyway. A real event like this would not fire it.",
                "测试仍会执行；真实的此类事件不会触发它。",
              )}
            </small>
          )}
        </Stage>
      )}
      {steps.map((step) => (
        <StepStage key={`${step.action} ${step.cwd}`} step={step} told={error} />
      ))}
    </ol>
  );
}
