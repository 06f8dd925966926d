import type { AutomationView } from "../../protocol/messages.ts";
import { t } from "../preferences.ts";
import { moment } from "../words/time.ts";
import { Ago } from "./status.tsx";

/** A schedule in words, and its next runs on its own zone's clock. */
export const NextRuns = ({ description, timezone, nextRuns }: NonNullable<AutomationView["schedule"]>) => (
  <div class="stack tight">
    <p>
      <strong>{description}</strong> <span class="muted">({timezone})</span>
    </p>
    {nextRuns.length ? (
      <ol class="next-runs" aria-label={t("Next runs", "接下来的运行")}>
        {nextRuns.map((at) => (
          <li key={at}>
            {moment(at, timezone)} <Ago at={at} />
          </li>
        ))}
      </ol>
    ) : (
      <p class="muted">{t("It has no run ahead.", "今后不会再运行。")}</p>
    )}
  </div>
);
