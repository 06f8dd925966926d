import { type EventType, eventTypeOf, kindOf } from "../../protocol/event-types.ts";
import type { AutomationView } from "../../protocol/messages.ts";
import { textOf } from "../entry.ts";
import { type Phrase, t } from "../preferences.ts";
import { browserZone } from "./time.ts";

const EVENTS: Record<EventType, Phrase> = {
  SchedulerTick: ["On a schedule", "按计划定时"],
  LabelAdd: ["When a label is added", "添加标签时"],
  LabelRemove: ["When a label is removed", "移除标签时"],
  LabelConfigChange: ["When the label settings change", "标签配置变化时"],
  PermissionModeChange: ["When the permission mode changes", "权限模式变化时"],
  FlagChange: ["When a session's flag changes", "会话旗标变化时"],
  SessionStatusChange: ["When a session's status changes", "会话状态变化时"],
  Webhook: ["When a webhook arrives", "收到 Webhook 时"],
  RunFinished: ["When another automation finishes", "其他自动化结束时"],
  PreToolUse: ["Before an agent uses a tool", "Agent 使用工具前"],
  PostToolUse: ["After an agent uses a tool", "Agent 使用工具后"],
  PostToolUseFailure: ["When an agent's tool fails", "Agent 工具失败时"],
  PermissionRequest: ["When an agent asks for permission", "Agent 请求权限时"],
  UserPromptSubmit: ["When a prompt is submitted", "提交提示时"],
  SessionStart: ["When a session starts", "会话开始时"],
  SessionEnd: ["When a session ends", "会话结束时"],
  SubagentStart: ["When a subagent starts", "子 Agent 启动时"],
  SubagentStop: ["When a subagent stops", "子 Agent 停止时"],
  Notification: ["When an agent sends a notification", "Agent 发出通知时"],
  PreCompact: ["Before the context is compacted", "压缩上下文前"],
  Setup: ["When an agent is set up", "Agent 初始化时"],
  Stop: ["When an agent stops", "Agent 停止时"],
};

const DATA_KEYS = new Map<string, Phrase>(
  Object.entries({
    label: ["Label", "标签"],
    labels: ["Session labels", "会话标签"],
    oldMode: ["Old mode", "原模式"],
    newMode: ["New mode", "新模式"],
    permissionMode: ["Permission mode", "权限模式"],
    isFlagged: ["Flagged", "已加旗标"],
    oldState: ["Old status", "原状态"],
    newState: ["New status", "新状态"],
    sessionStatus: ["Session status", "会话状态"],
    sessionId: ["Session id", "会话 ID"],
    sessionName: ["Session name", "会话名称"],
    cwd: ["Folder", "文件夹"],
    localTime: ["Local time", "当地时间"],
    localDate: ["Local date", "当地日期"],
    hook: ["Hook name", "入口名称"],
    body: ["Body", "内容"],
    automationId: ["Automation id", "自动化 ID"],
    automationName: ["Automation name", "自动化名称"],
    runId: ["Run id", "运行 ID"],
    status: ["Status", "状态"],
    error: ["Error", "错误"],
    output: ["Output", "输出"],
    toolName: ["Tool", "工具"],
    toolInput: ["Tool input", "工具参数"],
    toolResponse: ["Tool response", "工具输出"],
    prompt: ["Prompt", "提示"],
    source: ["Source", "来源"],
    model: ["Model", "模型"],
    reason: ["Reason", "原因"],
    agentId: ["Agent id", "Agent ID"],
    agentType: ["Agent type", "Agent 类型"],
    message: ["Message", "消息"],
    title: ["Title", "标题"],
    trigger: ["Trigger", "触发方式"],
  } as const),
);

export function eventWords(event: string) {
  const type = eventTypeOf(event);
  return type ? t(...EVENTS[type]) : t(`Unknown event “${event}”`, `未知事件“${event}”`);
}

export const dataKeyWords = (key: string) => t(...(DATA_KEYS.get(key) ?? [key, key]));

export type Family = "schedule" | "app" | "agent";

export const FAMILIES: Record<Family, Phrase> = {
  schedule: ["Schedules", "定时"],
  app: ["App events", "应用事件"],
  agent: ["Agent events", "Agent 事件"],
};

export function familyOf(event: string): Family {
  const type = eventTypeOf(event);
  const origin = type ? kindOf(type).origin : "app";
  return origin === "service" ? "schedule" : origin;
}

/** The key of an event's data that a matcher tests. */
export function subjectOf(event: string) {
  const type = eventTypeOf(event);
  return type && kindOf(type).subject;
}

function matcherWords(matcher: string) {
  const word = /^\^([\p{L}\p{N} _:-]+)\$$/u.exec(matcher)?.[1];
  if (word) return t(`is “${word}”`, `为“${word}”`);
  return /^[\p{L}\p{N} _:-]+$/u.test(matcher)
    ? t(`contains “${matcher}”`, `包含“${matcher}”`)
    : t(`matches /${matcher}/`, `匹配 /${matcher}/`);
}

export function triggerWords({ event, entry, schedule }: AutomationView) {
  if (schedule) return schedule.description + (schedule.timezone === browserZone ? "" : ` (${schedule.timezone})`);
  const subject = subjectOf(event);
  if (!subject || !entry.matcher) return eventWords(event);
  const [what, test] = [dataKeyWords(subject), matcherWords(textOf(entry.matcher))];
  return `${eventWords(event)} · ${t(`${what.toLowerCase()} ${test}`, what + test)}`;
}
