import { LIMITS } from "../protocol/limits.ts";
import type { Input, Output } from "../protocol/messages.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { Run } from "../protocol/run.ts";
import { endRun } from "./end-run.ts";
import { ring, type Workspace } from "./engine.ts";
import { LEDGER, linesOf, retained } from "./ledger.ts";
import { isOpen, openRuns, RUN, type RunRecord, viewOf, wholeEvent } from "./run-record.ts";

/** In UTF-16 units: at three bytes each, still inside Lambda's 6 MB for a reply. */
const PAGE_LENGTH = 1_500_000;

const newestFirst = (a: RunRecord, b: RunRecord) => b.createdAt - a.createdAt || b.at - a.at || b.seq - a.seq;

export async function history(
  workspace: Workspace,
  { automationId, unfinished, limit, offset = 0 }: Input<"history">,
): Promise<Output<"history">> {
  const { store, id } = workspace;
  // Open runs first: one that ends in between is then in the ledger, and none is overlooked.
  const open = (await openRuns(workspace)).filter((run) => (automationId ?? run.automationId) === run.automationId);
  const ledgerLines = async () =>
    automationId ? linesOf(await store.get(LEDGER, id, automationId)) : retained(await store.list(LEDGER, id));
  const finished = await store.getMany(
    RUN,
    id,
    (unfinished ? [] : await ledgerLines()).slice(0, limit).map((line) => line.id),
  );
  const records = new Map(
    [...open.sort(newestFirst).slice(0, LIMITS.historyTotal), ...finished].map((run) => [run.id, run]),
  );
  const runs: Run[] = [];
  let length = 0;
  for (const record of [...records.values()].sort(newestFirst).slice(offset, limit)) {
    if (length > PAGE_LENGTH) return { runs, nextOffset: offset + runs.length };
    const run = viewOf(automationId && record.automationId !== automationId ? { ...record, automationId } : record);
    length += JSON.stringify(run).length;
    runs.push(run);
  }
  return { runs };
}

const noSuchRun = (id: string) => new Refusal("not_found", `There is no run ${id}.`);

export async function getRun(workspace: Workspace, { id }: Input<"getRun">) {
  const run = await workspace.store.get(RUN, workspace.id, id);
  if (!run) throw noSuchRun(id);
  return viewOf({ ...run, event: await wholeEvent(workspace, run) });
}

/** A run that nobody has claimed ends here. A claimed one ends when its runner has stopped it. */
export async function cancelRun(workspace: Workspace, { id }: Input<"cancelRun">) {
  const run = await endRun(workspace, id, ({ claim, status }) =>
    claim
      ? undefined
      : {
          status: "cancelled",
          error: status === "waiting" ? "It was refused." : "It was cancelled before it started.",
        },
  );
  if (!run) throw noSuchRun(id);
  if (run.status === "cancelled") return viewOf(run);
  // The process of a lost run may still be going.
  if (!isOpen(run) && run.status !== "lost")
    throw new Refusal("conflict", `Run ${id} has already ended: it ${run.status}.`);
  await workspace.store.update(RUN, workspace.id, id, (current) => current && { ...current, cancelRequested: true });
  await ring(workspace, { cancel: [id] });
  return viewOf(run);
}
