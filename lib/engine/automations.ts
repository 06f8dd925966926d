import { type Automation, compileAutomation } from "../config/automation.ts";
import { runTimes, scheduleView } from "../config/schedule-view.ts";
import { issueOf } from "../config/validate.ts";
import { DAY } from "../protocol/limits.ts";
import type { AutomationView, Input, Output } from "../protocol/messages.ts";
import { explain as explainEvent } from "../rules/evaluate.ts";
import { readEvent } from "../rules/read-event.ts";
import { automationIn, type Configuration, loadConfiguration, type Saved } from "./configuration.ts";
import { iso, type Workspace } from "./engine.ts";
import { LEDGER, type Ledger, linesOf } from "./ledger.ts";
import { keptAnchor } from "./save-configuration.ts";
import { checkChanges } from "./sync.ts";

const SLOTS_A_DAY = 24;

function viewOf(
  configuration: Configuration,
  automation: Automation,
  ledger: Ledger | undefined,
  schedule: AutomationView["schedule"],
): AutomationView {
  const { id, name, event, entry, enabled } = automation;
  const { version, pausedReason, createdAt, updatedAt } = configuration.saved.get(id) as Saved;
  const recent = linesOf(ledger).map((line) => ({ ...line, at: iso(line.at) }));
  return {
    id,
    name,
    event,
    enabled,
    valid: automation.rule !== undefined,
    issues: automation.findings.map(issueOf),
    pausedReason,
    schedule,
    nextRunAt: (enabled && schedule?.nextRuns[0]) || null,
    lastRunAt: recent[0]?.at ?? null,
    recent,
    entry,
    version,
    createdAt: iso(createdAt),
    updatedAt: iso(updatedAt),
  };
}

export async function listAutomations(workspace: Workspace, { language }: Input<"listAutomations">) {
  const [configuration, ledgers] = await Promise.all([
    loadConfiguration(workspace),
    workspace.store.list(LEDGER, workspace.id),
  ]);
  const now = workspace.now();
  const lastRun = ({ id }: Automation) => ledgers.get(id)?.lines[0]?.[2] ?? 0;
  return configuration.automations
    .toSorted((a, b) => lastRun(b) - lastRun(a))
    .map((automation) =>
      viewOf(configuration, automation, ledgers.get(automation.id), scheduleView(automation, now, language, 1)),
    );
}

export async function getAutomation(workspace: Workspace, { id, language }: Input<"getAutomation">) {
  const [configuration, ledger] = await Promise.all([
    loadConfiguration(workspace),
    workspace.store.get(LEDGER, workspace.id, id),
  ]);
  const automation = automationIn(configuration, id);
  return viewOf(configuration, automation, ledger, scheduleView(automation, workspace.now(), language, 5));
}

export async function schedulesOf(workspace: Workspace, ids: string[]) {
  const { byId } = await loadConfiguration(workspace);
  return ids.flatMap((id) => {
    const automation = byId.get(id);
    const schedule = automation && scheduleView(automation, workspace.now());
    return schedule ? [{ id, ...schedule }] : [];
  });
}

/** What saving an entry would give. An unchanged rule keeps its stored anchor, so the preview is what will fire. */
export async function validate(
  workspace: Workspace,
  { id = "new", language, ...content }: Input<"validate">,
): Promise<Output<"validate">> {
  const { zone, contents, saved } = await loadConfiguration(workspace);
  const now = workspace.now();
  const next = checkChanges([{ id, bases: [], next: content }])[0]?.next ?? content;
  const anchor = keptAnchor(saved.get(id), next) ?? now;
  const automation = compileAutomation({ id, ...next }, { zone, catalogue: contents.catalogue, anchor });
  const { name, rule, findings } = automation;
  return {
    valid: rule !== undefined,
    name,
    issues: findings.map(issueOf),
    schedule: scheduleView(automation, now, language, 5),
  };
}

export async function explain(workspace: Workspace, input: Input<"explain">) {
  return explainEvent((await loadConfiguration(workspace)).automations, readEvent(input, workspace.now()));
}

export async function upcoming(workspace: Workspace, { days = 7 }: Input<"upcoming">): Promise<Output<"upcoming">> {
  const { byType } = await loadConfiguration(workspace);
  const now = workspace.now();
  return (byType.get("SchedulerTick") ?? []).flatMap((automation) => {
    const schedule = automation.enabled ? automation.rule?.schedule : undefined;
    const slots: number[] = [];
    let more = 0;
    for (let from = now; schedule && from < now + days * DAY; from += DAY) {
      const today = [...runTimes(automation, from, from + DAY).take(SLOTS_A_DAY)];
      if (today.length === SLOTS_A_DAY) more += schedule.between(today.at(-1) as number, from + DAY).count;
      slots.push(...today);
    }
    return slots.length ? [{ id: automation.id, name: automation.name, slots: slots.map(iso), more }] : [];
  });
}
