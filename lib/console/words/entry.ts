import type { Entry } from "../../config/schema.ts";
import { type Fields, fieldsOf, listOf, type Path, sameJson, textOf } from "../entry.ts";
import { type Phrase, t } from "../preferences.ts";
import { dataKeyWords } from "./events.ts";

export type Choices = Record<string, Phrase>;

export const choiceWords = (choices: Choices, value: string) =>
  Object.hasOwn(choices, value) ? t(...(choices[value] as Phrase)) : value;

const ENTRY_KEYS: Record<keyof Entry, Phrase> = {
  id: ["Id", "ID"],
  name: ["Name", "名称"],
  enabled: ["Enabled", "启用"],
  matcher: ["Pattern", "匹配规则"],
  cron: ["Cron expression", "Cron 表达式"],
  rrule: ["Recurrence rule", "重复规则"],
  scheduledAt: ["Date and time", "日期和时间"],
  validFrom: ["Valid from", "生效日期"],
  validUntil: ["Valid until", "截止日期"],
  timezone: ["Time zone", "时区"],
  conditions: ["Condition", "条件"],
  permissionMode: ["Permission mode", "权限模式"],
  labels: ["Session labels", "会话标签"],
  cwds: ["Folders", "文件夹"],
  actions: ["Action", "操作"],
  runner: ["Machine", "机器"],
  maxLateMinutes: ["Latest start (minutes late)", "最多延迟（分钟）"],
  overlap: ["If the last run is still going", "上次运行未结束时"],
  pauseAfterFailures: ["Pause after failures in a row", "连续失败几次后暂停"],
  blocking: ["Guard: the agent waits for it", "作为守卫：Agent 等待其结果"],
  onError: ["If the guard cannot run", "守卫无法运行时"],
};

const KEYS: Choices = {
  ...ENTRY_KEYS,
  event: ["Trigger", "触发方式"],
  schedule: ["Schedule", "计划"],
  type: ["Kind", "类型"],
  condition: ["Kind", "类型"],
  command: ["Command", "命令"],
  prompt: ["Prompt", "提示"],
  timeout: ["Timeout", "超时"],
  gate: ["Stop here unless it succeeds", "不成功则跳过后续操作"],
  sandbox: ["Sandbox", "沙箱"],
  write: ["Folders that it may write", "允许写入的文件夹"],
  network: ["Allow the network", "允许联网"],
  llmConnection: ["LLM connection", "LLM 连接"],
  model: ["Model", "模型"],
  url: ["URL", "网址"],
  method: ["Method", "请求方法"],
  headers: ["Headers", "请求头"],
  body: ["Body", "请求内容"],
  bodyFormat: ["Body format", "内容格式"],
  auth: ["Authentication", "认证方式"],
  token: ["Token", "令牌"],
  username: ["User name", "用户名"],
  password: ["Password", "密码"],
  captureResponse: ["Keep the response as output", "把响应保存为输出"],
  after: ["From", "开始时间"],
  before: ["Before", "结束时间"],
  weekday: ["Days", "星期"],
  field: ["Field", "字段"],
  value: ["Value", "值"],
  not_value: ["Value", "值"],
  contains: ["Item", "项"],
  from: ["Old value", "原值"],
  to: ["New value", "新值"],
};

export const WEEKDAYS: Choices = {
  mon: ["Mon", "周一"],
  tue: ["Tue", "周二"],
  wed: ["Wed", "周三"],
  thu: ["Thu", "周四"],
  fri: ["Fri", "周五"],
  sat: ["Sat", "周六"],
  sun: ["Sun", "周日"],
};

export const ACTIONS: Choices = {
  prompt: ["Ask an agent", "发送提示"],
  command: ["Run a command", "运行命令"],
  webhook: ["Call a webhook", "调用 Webhook"],
};

export const CONDITIONS: Choices = {
  time: ["Time", "时间"],
  state: ["Event data", "事件数据"],
  and: ["All of these", "全部满足"],
  or: ["Any of these", "任一满足"],
  not: ["None of these", "都不满足"],
};

export const MODES: Choices = {
  safe: ["Safe: read only", "安全：只读"],
  ask: ["Ask: wait for approval", "询问：等待批准"],
  "allow-all": ["Allow all: no checks", "全部允许：不做检查"],
};

export const keyWords = (key: string) => choiceWords(KEYS, key);

/** A place in an entry: "Action 1 › Command". */
export const placeWords = (path: Path) =>
  path
    .map((step, index) => (typeof step === "number" ? ` ${step + 1}` : (index ? " › " : "") + keyWords(step)))
    .join("");

function timeWords({ after, before, weekday, timezone }: Fields) {
  const days = listOf(weekday).map((day) => choiceWords(WEEKDAYS, textOf(day)));
  const dayWords = sameJson(weekday, Object.keys(WEEKDAYS).slice(0, 5))
    ? t("Mon–Fri", "周一至周五")
    : days.join(t(", ", "、"));
  const hours = (after || before) && `${textOf(after ?? "00:00")}–${textOf(before ?? "24:00")}`;
  const parts = [dayWords, hours, timezone && `(${textOf(timezone)})`];
  return parts.filter(Boolean).join(" ") || t("Any time", "任何时间");
}

function stateWords({ field, value, not_value, contains, from, to }: Fields) {
  const name = dataKeyWords(textOf(field));
  const shown = (side: unknown) => (side === undefined ? t("anything", "任意值") : `“${textOf(side)}”`);
  if (from !== undefined || to !== undefined)
    return t(`${name} goes from ${shown(from)} to ${shown(to)}`, `${name}从${shown(from)}变为${shown(to)}`);
  if (contains !== undefined) return t(`${name} includes ${shown(contains)}`, `${name}包含${shown(contains)}`);
  if (not_value !== undefined) return t(`${name} is not ${shown(not_value)}`, `${name}不是${shown(not_value)}`);
  return t(`${name} is ${shown(value)}`, `${name}为${shown(value)}`);
}

/** One condition, without those inside it. */
export function conditionWords(condition: unknown) {
  const fields = fieldsOf(condition);
  if (fields.condition === "time") return timeWords(fields);
  return fields.condition === "state" ? stateWords(fields) : choiceWords(CONDITIONS, textOf(fields.condition));
}

/** Follows a trigger's words, which alone would promise too much. */
export function onlyIfWords({ conditions }: Fields) {
  const [first, ...others] = listOf(conditions);
  if (!first) return "";
  const isSimple = !others.length && !fieldsOf(first).conditions;
  return ` · ${isSimple ? t("only: ", "仅当：") + conditionWords(first) : t("with conditions", "有附加条件")}`;
}

export function actionText(action: unknown) {
  const { prompt, command, url } = fieldsOf(action);
  // Only the host of a webhook: the rest of its URL is often a secret.
  return textOf(prompt ?? command ?? textOf(url).replace(/^\w+:\/\/(?:[^/@]*@)?([^/?#]*).*$/s, "$1"));
}
