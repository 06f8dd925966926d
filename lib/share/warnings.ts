import type { Schedule } from "../schedule/schedule.ts";
import type { ImportWarning, SharedTask } from "./format.ts";
import { findPersonal, findSensitive } from "./scan.ts";

export type Language = "en" | "zh";

const MESSAGES = {
  placeholder: { en: "A placeholder: fill it in", zh: "占位符：请替换成实际内容" },
  path: { en: "A path on the sender's machine: replace it with yours", zh: "发送方电脑上的路径：请换成你自己的" },
  address: { en: "An internal address: check that you can reach it", zh: "内部地址：请确认你能访问" },
  secret: { en: "May be a credential or a personal detail: use your own", zh: "可能是凭据或个人信息：请换成你自己的" },
  past: { en: "Already past: the task will never run", zh: "已过期：创建后不会触发" },
  name: { en: "An automation already has this name", zh: "已有同名的自动化" },
  nameInBatch: { en: "An earlier task in this import has the same name", zh: "与本次导入的另一个任务同名" },
};

/** In the order of the prompt. A hit inside an earlier one is still reported, but has no highlight of its own. */
export function promptWarnings(prompt: string, language: Language): ImportWarning[] {
  const secrets = findSensitive(prompt).map((hit) => ({ ...hit, kind: "secret" as const }));
  let covered = 0;
  return [...findPersonal(prompt), ...secrets]
    .sort((a, b) => a.start - b.start)
    .map(({ kind, text, start, end }) => {
      const warning = { kind, message: MESSAGES[kind][language], text };
      if (start < covered) return warning;
      covered = end;
      return { ...warning, start, end };
    });
}

export function pastWarnings(task: SharedTask, schedule: Schedule, now: number, language: Language): ImportWarning[] {
  if (schedule.next(now) !== undefined) return [];
  const text = task.scheduledAt ?? task.validUntil ?? task.rrule ?? "";
  return [{ kind: "past", message: MESSAGES.past[language], text }];
}

/** Letter case and width do not make a name different. */
export const foldName = (name: string) => name.normalize("NFKC").trim().toLowerCase();

/** Gives the warnings for each name of a batch, asked in order. */
export function nameClashes(existing: { name: string }[], language: Language) {
  const taken = new Map(existing.map(({ name }) => [foldName(name), MESSAGES.name[language]]));
  return (name: string): ImportWarning[] => {
    const message = taken.get(foldName(name));
    if (!message) taken.set(foldName(name), MESSAGES.nameInBatch[language]);
    return message ? [{ kind: "name", message, text: name }] : [];
  };
}
