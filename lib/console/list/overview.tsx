import { DAY } from "../../protocol/limits.ts";
import type { AutomationView } from "../../protocol/messages.ts";
import type { Run } from "../../protocol/run.ts";
import { t } from "../preferences.ts";
import { href } from "../route.ts";
import { wentWrong } from "../words/runs.ts";
import { relative } from "../words/time.ts";
import { needsAttention } from "./filter.ts";

interface Props {
  automations: AutomationView[];
  open: Map<string, Run[]>;
  onAttention: () => void;
}

/** What needs a look, what ran, and what comes next. */
export function Overview({ automations, open, onAttention }: Props) {
  const troubled = automations.filter((automation) => needsAttention(automation, open.get(automation.id)));
  const since = new Date(Date.now() - DAY).toISOString();
  // Automations are counted, not runs: only the last 20 runs of each are known.
  const ran = automations.filter(({ lastRunAt }) => lastRunAt && lastRunAt > since);
  const wrong = ran.filter(({ recent }) => recent.some(({ status, at }) => at > since && wentWrong(status))).length;
  const [next] = automations
    .flatMap(({ name, nextRunAt }) => (nextRunAt ? [{ name, at: nextRunAt }] : []))
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  const plural = ran.length === 1 ? "" : "s";
  return (
    <div class="overview">
      <button type="button" class={`card tile ${troubled.length ? "bad" : "good"}`} onClick={onAttention}>
        <span>{t("To look at", "待处理")}</span>
        <strong>{troubled.length || t("Nothing", "无")}</strong>
        <small>
          {troubled
            .slice(0, 5)
            .map(({ name }) => name)
            .join(t(", ", "、")) || t("All is well", "一切正常")}
        </small>
      </button>
      <div class="card tile">
        <span>{t("Last 24 hours", "过去 24 小时")}</span>
        <strong>{t(`${ran.length} automation${plural} ran`, `${ran.length} 个自动化运行过`)}</strong>
        <small>
          {wrong ? t(`${wrong} had a run go wrong`, `其中 ${wrong} 个出过问题`) : t("No failures", "没有失败")}
        </small>
      </div>
      <a class="card tile" href={href("week")}>
        <span>{t("Up next", "即将运行")}</span>
        <strong>{next ? relative(next.at) : "—"}</strong>
        <small>{next?.name ?? t("Nothing is scheduled", "没有定时计划")}</small>
      </a>
    </div>
  );
}
