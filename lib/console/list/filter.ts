import type { AutomationView } from "../../protocol/messages.ts";
import type { Run } from "../../protocol/run.ts";
import { listOf } from "../entry.ts";
import { actionText, type Choices } from "../words/entry.ts";
import { triggerWords } from "../words/events.ts";
import { wentWrong } from "../words/runs.ts";
import { distrusting } from "../workspace.ts";

export const STATES: Choices = {
  all: ["All", "全部"],
  attention: ["Needs attention", "需要处理"],
  enabled: ["On", "已启用"],
  disabled: ["Off", "已禁用"],
};

export function needsAttention({ id, valid, enabled, pausedReason, recent: [last] }: AutomationView, open: Run[] = []) {
  if (!valid || pausedReason || open.some(({ status }) => status === "waiting")) return true;
  return distrusting(id).length > 0 || (enabled && last !== undefined && wentWrong(last.status));
}

export function isInState(state: string, automation: AutomationView, open?: Run[]) {
  if (state === "attention") return needsAttention(automation, open);
  return state === "all" || automation.enabled === (state === "enabled");
}

const fold = (text: string) => text.normalize("NFKC").toLowerCase();
const texts = new WeakMap<AutomationView, string>();

/** Every word of the search occurs somewhere, in any letter case or width. */
export function matchesSearch(search: string, automation: AutomationView) {
  const words = fold(search).match(/\S+/g);
  if (!words) return true;
  const { id, name, event, entry } = automation;
  const text =
    texts.get(automation) ??
    fold(
      [id, name, event, triggerWords(automation), listOf(entry.labels), listOf(entry.actions).map(actionText)].join(),
    );
  texts.set(automation, text);
  return words.every((word) => text.includes(word));
}
