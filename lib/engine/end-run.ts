import { applyChanges } from "../config/merge.ts";
import { LIMITS } from "../protocol/limits.ts";
import { outputOf } from "../rules/outcome.ts";
import { type Configuration, loadConfiguration } from "./configuration.ts";
import { iso, ring, type Workspace } from "./engine.ts";
import { accept } from "./ingest.ts";
import { enter, LEDGER } from "./ledger.ts";
import { isOpen, RUN, type RunRecord } from "./run-record.ts";
import { authorOf, saveConfiguration } from "./save-configuration.ts";

const FOLLOW_UP_WITHIN_MS = 30_000;

type Ending = Pick<RunRecord, "status" | "error" | "replaced">;

/**
 * Ends an open run on the service's own word, if `ending` says so for the run as it is at that instant.
 * The run stays due until all that follows is done, so after a crash the sweeper finishes the job.
 */
export async function endRun(workspace: Workspace, id: string, ending: (run: RunRecord) => Ending | undefined) {
  const { store } = workspace;
  const now = workspace.now();
  const run = await store.update(RUN, workspace.id, id, (current) => {
    const end = current && isOpen(current) && ending(current);
    return end ? { ...current, ...end, finishedAt: now, checkAt: now + FOLLOW_UP_WITHIN_MS } : undefined;
  });
  if (run && !isOpen(run) && run.checkAt !== undefined) {
    await followUp(workspace, run, await loadConfiguration(workspace));
    await store.update(RUN, workspace.id, id, (current) =>
      current?.checkAt ? { ...current, checkAt: undefined } : undefined,
    );
    await ring(workspace, { ended: [id], released: run.overlap && [run.automationId] });
  }
  return run;
}

/** All that follows the end of a run: history, the lease, a pause and `RunFinished`. Each step can be repeated. */
export async function followUp(workspace: Workspace, run: RunRecord, configuration: Configuration, announce = true) {
  const { automationId, status } = run;
  const [{ failures }] = await Promise.all([
    enter(workspace, automationId, run),
    ...(run.alsoFor ?? []).map((id) => enter(workspace, id, run)),
  ]);
  if (run.replaced) return;
  workspace.log.info(`run ${run.id} of "${run.name}" ${status}${run.error ? `: ${run.error}` : ""}`);
  const limit = configuration.byId.get(automationId)?.rule?.pauseAfterFailures;
  if (status === "failed" && limit && failures >= limit) await pause(workspace, run, failures);
  const depth = (run.event.depth ?? 0) + 1;
  if (!announce || depth > LIMITS.chainRuns || !configuration.byType.has("RunFinished") || configuration.head.movedTo)
    return;
  const data = {
    automationId,
    automationName: run.name,
    runId: run.id,
    status,
    error: run.error ?? "",
    output: outputOf(run.steps ?? []),
  };
  await accept(workspace, configuration, [
    { id: `run:${run.id}:${status}`, type: "RunFinished", data, depth, time: iso(run.finishedAt ?? 0) },
  ]);
}

async function pause(workspace: Workspace, run: RunRecord, failures: number) {
  const id = run.automationId;
  const reason = `Paused after ${failures} ${failures === 1 ? "failure" : "failures in a row"}. The last: ${run.error ?? "no reason was given"}`;
  const { previous, current } = await saveConfiguration(workspace, ({ contents, saved, head }) => {
    const item = saved.get(id);
    if (!item || item.entry.enabled === false || head.movedTo) return undefined;
    const change = { id, bases: [item.version], next: { event: item.event, entry: { ...item.entry, enabled: false } } };
    return { shared: applyChanges(contents, [change], authorOf(workspace, head)).merged, paused: { id, reason } };
  });
  await workspace.store.update(LEDGER, workspace.id, id, (ledger) => ledger && { ...ledger, failures: 0 });
  if (previous !== current) workspace.log.warn(`"${run.name}": ${reason}`);
}
