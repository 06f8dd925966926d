import type { SensitiveKind } from "./format.ts";

const en = {
  receiverPicks: "Tell the receiver that an import asks for a workspace folder (cwd) to run in.",
  zones: (zones: string[]) =>
    zones.length === 1
      ? `The times are in ${zones[0]}, and the format has no zone. For the same instants, import with --timezone ${zones[0]}.`
      : `The tasks are in ${zones.join(", ")}, and the format has no zone. Share those of each zone apart, for import with --timezone.`,
  leftOut: (name: string, reason: string) => `Left out "${name}": ${reason}.`,
  sensitive: "This may be a secret or a personal detail:",
  kinds: {
    credential: "credential",
    key: "key",
    login: "login",
    webhook: "webhook URL",
    email: "e-mail address",
    phone: "phone number",
    "id-number": "identity number",
  } satisfies Record<SensitiveKind, string>,
  askExport: "Export it anyway? [y/N] ",
  notExported: "Nothing was exported.",
  addYes: "Add --yes to go ahead.",

  labels: { frequency: "Frequency", rule: "Rule", zone: "Zone", next: "Next runs", prompt: "Prompt", never: "none" },
  paste: "Paste the text, then press Enter and Ctrl+D.",
  paused: "Paused.",
  askFolder: (folder: string) => `Folder to run in [${folder}]: `,
  askMoreFolders: "Another folder to run in too (Enter for none): ",
  noFolder: (folder: string) => `There is no folder ${folder}.`,
  askReplacement: (text: string) => `Replace ${text} with (Enter keeps it): `,
  askName: (name: string) => `"${name}" is taken. Another name (Enter skips the task): `,
  askDate: (name: string, field: string) => `"${name}" is already past. A new ${field} (Enter skips the task): `,
  askStatus: "Start them active? [Y/n] ",
  askImport: (count: number) => `Create ${count} ${count === 1 ? "task" : "tasks"} in safe mode? [y/N] `,
  notImported: "Nothing was imported.",
  outcomes: {
    created: "Created",
    exists: "Already there",
    skipped: "Skipped",
    clash: "Not created",
    invalid: "Not created",
  },
  clashHint: "Add --rename NUMBER=NAME, or --on-clash rename.",
  unsynced: "The file is saved, and the service gets it when it can be reached.",
};

const zh: typeof en = {
  receiverPicks: "请告诉对方：导入时需要选一个 workspace 作为 cwd。",
  zones: (zones) =>
    zones.length === 1
      ? `时间按 ${zones[0]} 计算，分享格式不带时区。若要在同一时刻运行，导入时请加 --timezone ${zones[0]}。`
      : `这些任务分属 ${zones.join("、")}，分享格式不带时区。请按时区分开分享，导入时加 --timezone。`,
  leftOut: (name, reason) => `未导出“${name}”：${reason}。`,
  sensitive: "以下内容可能是凭据或个人信息：",
  kinds: {
    credential: "凭据",
    key: "密钥",
    login: "账号密码",
    webhook: "Webhook 地址",
    email: "邮箱",
    phone: "手机号",
    "id-number": "身份证号",
  },
  askExport: "仍要导出吗？[y/N] ",
  notExported: "没有导出任何任务。",
  addYes: "确认无误后请加 --yes。",

  labels: { frequency: "频率", rule: "规则", zone: "时区", next: "接下来", prompt: "提示词", never: "无" },
  paste: "请粘贴内容，然后按回车和 Ctrl+D。",
  paused: "已暂停。",
  askFolder: (folder) => `在哪个文件夹运行 [${folder}]：`,
  askMoreFolders: "还要绑定其他文件夹吗（回车表示不用）：",
  noFolder: (folder) => `文件夹 ${folder} 不存在。`,
  askReplacement: (text) => `把 ${text} 换成（回车保留）：`,
  askName: (name) => `“${name}”已被占用。新名称（回车跳过此任务）：`,
  askDate: (name, field) => `“${name}”已过期。新的 ${field}（回车跳过此任务）：`,
  askStatus: "创建后立即启用？[Y/n] ",
  askImport: (count) => `以 safe 模式创建 ${count} 个任务？[y/N] `,
  notImported: "没有导入任何任务。",
  outcomes: { created: "已创建", exists: "已存在", skipped: "已跳过", clash: "未创建", invalid: "未创建" },
  clashHint: "请加 --rename 序号=名称，或 --on-clash rename。",
  unsynced: "文件已保存，服务恢复连接后会同步。",
};

/** What export and import say to a user. */
export const SHARE_WORDS = { en, zh };

export const isYes = (answer: string) => /^(y|yes|是|好|确认)$/i.test(answer.normalize("NFKC"));
