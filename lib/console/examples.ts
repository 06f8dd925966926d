import type { Entry } from "../config/schema.ts";
import type { EventType } from "../protocol/event-types.ts";
import { t } from "./preferences.ts";

interface Example {
  key: string;
  text: string;
  event: EventType;
  entry: Entry;
}

const ask = (prompt: string): Entry["actions"] => [{ type: "prompt", prompt }];
const run = (command: string): Entry["actions"] => [{ type: "command", command }];
const notify = (text: string) =>
  run(
    navigator.userAgent.includes("Mac")
      ? `osascript -e 'display notification "${text}" with title "xiantong"'`
      : `notify-send xiantong '${text}'`,
  );

/** Starting points. Each works in safe mode. */
export const examples = (): Example[] => [
  {
    key: "briefing",
    text: t("An agent briefs you at 09:00 on weekdays.", "工作日 09:00，由 Agent 为你准备简报。"),
    event: "SchedulerTick",
    entry: {
      name: t("Morning briefing", "每日早间简报"),
      cron: "0 9 * * 1-5",
      labels: ["Scheduled", "briefing"],
      actions: ask(t("Brief me on what matters today", "整理今天的重点事项，给我一份简报")),
    },
  },
  {
    key: "issues",
    text: t("A summary of your new issues, from the GitHub source.", "通过 GitHub 源，汇总新分配给你的 issue。"),
    event: "SchedulerTick",
    entry: {
      name: t("My new GitHub issues", "我的新 GitHub issue"),
      cron: "0 9 * * 1-5",
      labels: ["Scheduled"],
      actions: ask(t("Sum up the new @github issues assigned to me", "汇总 @github 上新分配给我的 issue")),
    },
  },
  {
    key: "news",
    text: t("A daily schedule that a condition keeps to weekdays.", "每日计划，用条件限定在工作日。"),
    event: "SchedulerTick",
    entry: {
      name: t("Weekday AI news", "工作日 AI 新闻"),
      cron: "0 9 * * *",
      conditions: [{ condition: "time", weekday: ["mon", "tue", "wed", "thu", "fri"] }],
      labels: ["Scheduled", "ai-news"],
      actions: ask(t("Use the @ai-news skill to sum up today's AI news", "用 @ai-news 技能汇总今天的 AI 新闻")),
    },
  },
  {
    key: "week",
    text: t("On Friday at 17:00, what got done this week.", "周五 17:00，回顾本周完成的工作。"),
    event: "SchedulerTick",
    entry: {
      name: t("Friday review", "周五总结"),
      cron: "0 17 * * 5",
      labels: ["Scheduled"],
      actions: ask(t("Review the tasks that were finished this week", "回顾这一周完成了哪些任务")),
    },
  },
  {
    key: "urgent",
    text: t("A desktop notification when a session is labelled urgent.", "会话被标记为 urgent 时，弹出桌面通知。"),
    event: "LabelAdd",
    entry: {
      name: t("Urgent alert", "紧急提醒"),
      matcher: "^urgent$",
      actions: notify(t("A session is urgent", "有紧急会话")),
    },
  },
  {
    key: "labels",
    text: t("A line in a log file for each label that is added.", "每添加一个标签，就在日志文件中记一行。"),
    event: "LabelAdd",
    entry: {
      name: t("Label log", "标签日志"),
      actions: run('echo "Label added: $XIANTONG_LABEL" >> ~/xiantong-automations.log'),
    },
  },
  {
    key: "escalation",
    text: t("A notification when a session goes from safe to allow-all.", "会话从 safe 变为 allow-all 时通知你。"),
    event: "PermissionModeChange",
    entry: {
      name: t("Permission alert", "权限升级提醒"),
      conditions: [{ condition: "state", field: "permissionMode", from: "safe", to: "allow-all" }],
      actions: notify(t("A session now has allow-all", "有会话切换到了 allow-all")),
    },
  },
  {
    key: "audit",
    text: t("A record of every change of permission mode.", "记录每一次权限模式的变化。"),
    event: "PermissionModeChange",
    entry: {
      name: t("Permission audit", "权限审计"),
      actions: run('echo "$XIANTONG_OLD_MODE -> $XIANTONG_NEW_MODE" >> ~/mode-audit.log'),
    },
  },
];
