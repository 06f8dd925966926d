import { examples } from "../examples.ts";
import { Icon } from "../parts/icon.tsx";
import { Empty } from "../parts/page.tsx";
import { t } from "../preferences.ts";
import { href } from "../route.ts";
import { familyOf } from "../words/events.ts";

export const Welcome = () => (
  <>
    <Empty icon="app" title={t("No automations yet", "还没有自动化")}>
      <p class="muted">
        {t(
          "An automation asks an agent, runs a command or calls a webhook, on a schedule or when something happens.",
          "自动化可以按计划或在事件发生时，向 Agent 发送提示、运行命令或调用 Webhook。",
        )}
      </p>
      <a href={href("share", "import")}>{t("Import one that was shared with you", "导入别人分享的任务")}</a>
    </Empty>
    <h2>{t("Start from an example", "从示例开始")}</h2>
    <ul class="examples">
      {examples().map(({ key, text, event, entry }) => (
        <li key={key}>
          <a class="card example" href={href("new", key)}>
            <Icon name={familyOf(event)} />
            <strong>{entry.name}</strong>
            <span class="muted">{text}</span>
          </a>
        </li>
      ))}
    </ul>
  </>
);
