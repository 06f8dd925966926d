import type { Change } from "../protocol/configuration.ts";
import type { AutomationView } from "../protocol/messages.ts";
import { type Fields, newId } from "./entry.ts";
import { confirm } from "./parts/dialog.tsx";
import { attempt } from "./parts/toast.tsx";
import { t } from "./preferences.ts";
import { go } from "./route.ts";
import { client } from "./session.ts";

const save = (changes: Change[], done: string) => attempt(() => client.call("edit", { changes }), done);

const named = ([first, ...others]: AutomationView[]) =>
  others.length ? t(`${others.length + 1} automations`, ` ${others.length + 1} 个自动化`) : `“${first?.name}”`;

export function setEnabled(automations: AutomationView[], enabled: boolean) {
  const changes = automations
    .filter((automation) => automation.enabled !== enabled)
    .map(({ id, version, event, entry }) => ({ id, bases: [version], next: { event, entry: { ...entry, enabled } } }));
  const what = named(automations);
  return save(changes, enabled ? t(`Enabled ${what}`, `已启用${what}`) : t(`Disabled ${what}`, `已禁用${what}`));
}

export function duplicate(automations: AutomationView[]) {
  const changes = automations.map(({ name, event, entry }) => ({
    id: newId(),
    bases: [],
    next: { event, entry: { ...entry, name: `${name} Copy` } },
  }));
  return save(changes, t(`Duplicated ${named(automations)}`, `已复制${named(automations)}`));
}

export async function remove(automations: AutomationView[]) {
  const what = named(automations);
  const isSure = await confirm({
    title: t(`Delete ${what}?`, `删除${what}？`),
    text: t("This cannot be undone. To stop it for a while, disable it.", "删除后无法恢复。如果只想暂停，请改用禁用。"),
    yes: t("Delete", "删除"),
  });
  const changes = automations.map(({ id, version }) => ({ id, bases: [version], next: null }));
  return isSure && save(changes, t(`Deleted ${what}`, `已删除${what}`));
}

export async function test(id: string, data?: Fields) {
  const started = await attempt(() => client.call("testAutomation", { id, data }), t("Test started", "测试已开始"));
  if (started) go("automations", id);
  return started;
}
