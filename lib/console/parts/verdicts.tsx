import type { Issue } from "../../protocol/configuration.ts";
import type { Reason } from "../../protocol/run.ts";
import { type Fields, readAt, stepsOf } from "../entry.ts";
import { t } from "../preferences.ts";
import { conditionWords, placeWords } from "../words/entry.ts";
import { Icon } from "./icon.tsx";

// The service words both of these in English. What each is about, and how it came out, is in the reader's language.

export const Issues = ({ issues }: { issues: Issue[] }) => (
  <ul class="verdicts">
    {issues.map(({ severity, path, message, fix }) => (
      <li key={path + message} class={severity === "error" ? "bad" : "warn"}>
        <Icon name={severity === "error" ? "cross" : "alert"} />
        <div>
          <b>{severity === "error" ? t("Error", "错误") : t("Warning", "警告")}</b> {placeWords(stepsOf(path))}
          <p class="muted" lang="en">
            {message} {fix}
          </p>
        </div>
      </li>
    ))}
  </ul>
);

function ReasonLine({ reason: { path, holds, message }, entry }: { reason: Reason; entry?: Fields }) {
  const steps = stepsOf(path);
  const isInvalid = message.startsWith("it is invalid");
  const condition = !isInvalid && steps[0] === "conditions" && readAt(entry, steps);
  const depth = condition ? Math.min(steps.length / 2 - 1, 3) : 0;
  const outcome = holds ? t("Holds", "满足") : isInvalid ? t("Invalid", "配置有误") : t("Does not hold", "不满足");
  return (
    <li class={`${holds ? "good" : "bad"} depth-${depth}`}>
      <Icon name={holds ? "check" : "cross"} />
      <div>
        <b>{outcome}</b> {condition ? conditionWords(condition) : placeWords(steps)}
        <p class="muted" lang="en">
          {message}
        </p>
      </div>
    </li>
  );
}

/** With `entry`, which must be the one that was judged, conditions are put in words. */
export const Reasons = ({ reasons, entry }: { reasons: Reason[]; entry?: Fields }) => (
  <ul class="verdicts">
    {reasons.map((reason) => (
      <ReasonLine key={reason.path + reason.message} reason={reason} entry={entry} />
    ))}
  </ul>
);
