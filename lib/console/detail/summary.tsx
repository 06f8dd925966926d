import type { AutomationView } from "../../protocol/messages.ts";
import { fieldsOf, listOf, textOf } from "../entry.ts";
import { NextRuns } from "../parts/next-runs.tsx";
import { Card } from "../parts/page.tsx";
import { TextBlock } from "../parts/text-block.tsx";
import { Issues } from "../parts/verdicts.tsx";
import { t } from "../preferences.ts";
import { ACTIONS, actionText, choiceWords, conditionWords, keyWords, MODES } from "../words/entry.ts";
import { triggerWords } from "../words/events.ts";

const SETTINGS = ["validFrom", "validUntil", "cwds", "labels", "runner"];

const Conditions = ({ conditions }: { conditions: unknown[] }) =>
  conditions.length ? (
    <ul class="bullets">
      {conditions.map((condition, index) => (
        <li key={index}>
          {conditionWords(condition)}
          <Conditions conditions={listOf(fieldsOf(condition).conditions)} />
        </li>
      ))}
    </ul>
  ) : null;

/** What the automation does, for someone who does not read JSON. */
export function Summary({ automation }: { automation: AutomationView }) {
  const { id, entry, schedule, enabled, valid, issues } = automation;
  const conditions = listOf(entry.conditions);
  return (
    <Card title={t("What it does", "它做什么")}>
      <h3>{t("When", "何时")}</h3>
      {schedule && enabled ? <NextRuns {...schedule} /> : <p>{triggerWords(automation)}</p>}
      {conditions.length > 0 && <h3>{t("Only if", "仅当")}</h3>}
      <Conditions conditions={conditions} />
      <h3>{t("Then", "执行")}</h3>
      {listOf(entry.actions).map((action, index) => (
        <div key={index} class="stack tight">
          <p>{choiceWords(ACTIONS, textOf(fieldsOf(action).type))}</p>
          <TextBlock prose={fieldsOf(action).type === "prompt"}>{actionText(action)}</TextBlock>
        </div>
      ))}
      <dl class="facts">
        <dt>{keyWords("permissionMode")}</dt>
        <dd>{choiceWords(MODES, textOf(entry.permissionMode ?? "safe"))}</dd>
        {SETTINGS.filter((key) => entry[key]).map((key) => [
          <dt key={key}>{keyWords(key)}</dt>,
          <dd key={`${key} value`}>{[entry[key]].flat().map(textOf).join("\n")}</dd>,
        ])}
        <dt>{keyWords("id")}</dt>
        <dd>{id}</dd>
      </dl>
      {valid && issues.length > 0 && <Issues issues={issues} />}
    </Card>
  );
}
