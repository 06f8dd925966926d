import pMap from "p-map";
import { HOUR, MINUTE } from "../protocol/limits.ts";
import { messageOf } from "../protocol/refusal.ts";
import { expire } from "./claim.ts";
import { HEAD, loadConfiguration, WORKSPACES_LANE } from "./configuration.ts";
import { SCHEDULES_LANE } from "./cursor.ts";
import { endRun } from "./end-run.ts";
import { type Engine, ring, type Workspace, workspaceOf } from "./engine.ts";
import { reconcileSchedules } from "./reconcile-schedules.ts";
import { keepHistory } from "./retention.ts";
import { isOpen, offerOf, RUN, runsLane } from "./run-record.ts";
import { tick } from "./tick.ts";

/**
 * Does whatever has fallen due and was not done: slots whose tick never came, runs that nobody took or whose
 * runner vanished, and each workspace's hourly audit. With nothing due, it reads only the index.
 * A chore that fails stays due; the others go on, and the count of failures is given back.
 */
export async function sweep(engine: Engine) {
  const { store } = engine;
  const now = engine.now();
  let [done, failed] = [0, 0];
  const each = <T extends { workspace: string }>(
    chores: T[],
    work: (workspace: Workspace, chore: T) => Promise<unknown>,
  ) =>
    pMap(
      chores,
      async (chore) => {
        const workspace = workspaceOf(engine, chore.workspace);
        try {
          await work(workspace, chore);
          done++;
        } catch (error) {
          failed++;
          workspace.log.warn(`the sweeper will try again: ${messageOf(error)}`);
        }
      },
      { concurrency: 16 },
    );

  const [workspaces, schedules] = await Promise.all([store.due(WORKSPACES_LANE), store.due(SCHEDULES_LANE, now)]);
  const overdue = new Set<string>();
  await each(schedules, async (workspace, { id: name }) => {
    if (await tick(workspace, { name })) overdue.add(workspace.id);
  });
  const runs = await pMap(workspaces, ({ workspace }) => store.due(runsLane(workspace), now), { concurrency: 8 });
  await each(runs.flat(), (workspace, { id }) => checkRun(workspace, id));
  // A tick that never came may mean that its schedule is missing; an audit far ahead, that the clock was wrong.
  await each(
    workspaces.filter(({ workspace, at }) => at <= now || at > now + 2 * HOUR || overdue.has(workspace)),
    audit,
  );
  return { done, failed };
}

async function checkRun(workspace: Workspace, id: string) {
  const now = workspace.now();
  const run = await workspace.store.update(RUN, workspace.id, id, (current) => {
    if (!current || !isOpen(current)) return undefined;
    const limit = current.claim?.leaseUntil ?? current.deadline;
    // The longer a run has waited, the less often it is rung for: a runner that returns polls anyway.
    const patience = current.claim ? Number.POSITIVE_INFINITY : Math.max(MINUTE, now - current.createdAt);
    return now > limit ? undefined : { ...current, checkAt: Math.min(limit + 1, now + patience) };
  });
  if (!run) return;
  if (isOpen(run) && !run.claim) {
    await (now > run.deadline ? expire(workspace, id) : ring(workspace, { offers: [offerOf(run)] }));
    return;
  }
  // For a run that has ended, this finishes what a crash left undone.
  await endRun(workspace, id, ({ claim }) => {
    if (!claim || now <= claim.leaseUntil) return undefined;
    return {
      status: "lost",
      error: `The runner "${claim.runner}" stopped answering. The run may or may not have finished, and is not started again.`,
    };
  });
}

export async function audit(workspace: Workspace) {
  const configuration = await loadConfiguration(workspace);
  // Neither waits on the other: history must be kept even while the scheduler is failing.
  const jobs = [() => reconcileSchedules(workspace, configuration), () => keepHistory(workspace, configuration)];
  await pMap(jobs, (job) => job(), { stopOnError: false });
  await workspace.store.update(
    HEAD,
    workspace.id,
    "head",
    (head) => head && { ...head, auditAt: workspace.now() + HOUR },
  );
}
