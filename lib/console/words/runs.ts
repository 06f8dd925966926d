import type { Run, RunStatus } from "../../protocol/run.ts";
import type { IconName } from "../parts/icon.tsx";
import type { Phrase } from "../preferences.ts";

export type Tone = "good" | "bad" | "warn" | "busy" | "quiet";

interface StatusWords {
  name: Phrase;
  tone: Tone;
  icon: IconName;
  /** Stands above the service's own account, which is in English only. */
  meaning?: Phrase;
}

export const STATUSES: Record<RunStatus, StatusWords> = {
  succeeded: { name: ["Succeeded", "成功"], tone: "good", icon: "check" },
  running: { name: ["Running", "运行中"], tone: "busy", icon: "spinner" },
  queued: {
    name: ["Queued", "排队中"],
    tone: "busy",
    icon: "clock",
    meaning: ["No machine has taken it yet.", "还没有机器领取这次运行。"],
  },
  waiting: {
    name: ["Waiting", "等待中"],
    tone: "warn",
    icon: "pause",
    meaning: ["It cannot go on without you.", "需要你处理后才能继续。"],
  },
  failed: {
    name: ["Failed", "失败"],
    tone: "bad",
    icon: "cross",
    meaning: ["An action did not succeed.", "有操作未能成功完成。"],
  },
  blocked: {
    name: ["Blocked", "已阻止"],
    tone: "bad",
    icon: "ban",
    meaning: ["A safety check stopped it.", "安全检查阻止了这次运行。"],
  },
  skipped: {
    name: ["Skipped", "已跳过"],
    tone: "quiet",
    icon: "minus",
    meaning: ["A rule kept it from going on.", "按规则跳过了这次运行。"],
  },
  missed: {
    name: ["Missed", "已错过"],
    tone: "warn",
    icon: "clock",
    meaning: ["It could not be started in time.", "未能按时开始，因此没有运行。"],
  },
  cancelled: {
    name: ["Cancelled", "已取消"],
    tone: "quiet",
    icon: "minus",
    meaning: ["It was cancelled or refused.", "这次运行被取消或拒绝。"],
  },
  lost: {
    name: ["Lost", "已失联"],
    tone: "bad",
    icon: "help",
    meaning: ["Its machine vanished, so the outcome is unknown.", "执行它的机器失联，结果未知。"],
  },
};

export const wentWrong = (status: RunStatus) => STATUSES[status].tone === "bad" || status === "missed";

/** What is approved must read as it runs, so characters that hide or reorder text are spelt out. */
const spelt = (text: string) =>
  text.replace(/[^\P{C}\n\t]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

/** What a run waits to be allowed, and on which machine. */
export function approvalOf({ status, error }: Run) {
  const [, runner, what] = /^It waits for approval on "(.*?)" \(xta approve \w+\): (.*)$/s.exec(error ?? "") ?? [];
  return status === "waiting" && what ? { runner, what: spelt(what) } : undefined;
}
