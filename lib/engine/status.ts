import { MINUTE } from "../protocol/limits.ts";
import type { Output } from "../protocol/messages.ts";
import { loadConfiguration } from "./configuration.ts";
import { SCHEDULES_LANE, schedulePrefix } from "./cursor.ts";
import { iso, type Workspace } from "./engine.ts";
import { listRunners } from "./presence.ts";
import { timingsOf } from "./reconcile-schedules.ts";
import { openRuns, runsLane } from "./run-record.ts";
import { conflictsIn } from "./sync.ts";

const STUCK_AFTER_MS = 5 * MINUTE;

export async function status(workspace: Workspace): Promise<Omit<Output<"status">, "scope" | "machine">> {
  const [configuration, runners] = await Promise.all([loadConfiguration(workspace), listRunners(workspace)]);
  return {
    workspace: workspace.id,
    now: iso(workspace.now()),
    timezone: configuration.zone,
    automations: configuration.automations.length,
    revision: configuration.head.revision,
    runners,
    conflicts: conflictsIn(configuration),
  };
}

export async function diagnose(workspace: Workspace): Promise<Output<"diagnose">> {
  const { store, scheduler, id } = workspace;
  const now = workspace.now();
  const longAgo = now - STUCK_AFTER_MS;
  const [configuration, runs, registered, lateRuns, lateSlots] = await Promise.all([
    loadConfiguration(workspace),
    openRuns(workspace),
    scheduler.list(schedulePrefix(id)).then((names) => new Set(names)),
    store.due(runsLane(id), longAgo),
    store.due(SCHEDULES_LANE, longAgo),
  ]);
  const stuck = runs.filter(({ status, createdAt }) => status === "queued" && createdAt < longAgo).slice(0, 1000);
  const missing = [...timingsOf(configuration)].filter(
    ([name, { schedule }]) => !registered.has(name) && schedule.next(now) !== undefined,
  );
  return {
    stuckRuns: stuck.map(({ id, automationId, createdAt, target }) => ({
      id,
      automationId,
      since: iso(createdAt),
      target,
    })),
    missingSchedules: missing.map(([, { automation }]) => automation.id),
    overdueChores: lateRuns.length + lateSlots.filter((chore) => chore.workspace === id).length,
  };
}
