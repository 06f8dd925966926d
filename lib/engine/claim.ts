import type { Input } from "../protocol/messages.ts";
import type { Claim } from "../protocol/work.ts";
import { endRun } from "./end-run.ts";
import type { Workspace } from "./engine.ts";
import { lateMessage } from "./evaluate.ts";
import { takeLease } from "./ledger.ts";
import { isOpen, isUnclaimed, LEASE_MS, RUN, type RunRecord, wholeEvent } from "./run-record.ts";

type Caller = Omit<Input<"claim">, "ids">;

export const claim = (workspace: Workspace, { ids, ...caller }: Input<"claim">) =>
  Promise.all(ids.map((id) => claimOne(workspace, id, caller)));

/** A run is granted to one claim token, ever. The same token gets it again, since a reply can be lost. */
async function claimOne(workspace: Workspace, id: string, { runner, claimToken: token }: Caller): Promise<Claim> {
  const now = workspace.now();
  const mayTake = (run: RunRecord | undefined): run is RunRecord & { claim: undefined } =>
    isUnclaimed(run) && (run.target ?? runner) === runner;
  const take = (hasLease: boolean) =>
    workspace.store.update(RUN, workspace.id, id, (run) => {
      if (!mayTake(run) || now > run.deadline || (run.overlap && !hasLease)) return undefined;
      const leaseUntil = now + LEASE_MS;
      // An earlier check is left as it is, which spares a short run two writes to the index.
      const checkAt = Math.min(run.checkAt ?? leaseUntil, leaseUntil);
      return {
        ...run,
        status: "running" as const,
        error: undefined,
        checkAt,
        claim: { token, runner, at: now, leaseUntil },
      };
    });

  let run = await take(false);
  if (mayTake(run) && now > run.deadline) await expire(workspace, id);
  else if (mayTake(run)) {
    const holder = await takeLease(workspace, run);
    if (!holder) run = await take(true);
    else if (run.overlap === "queue") return { id, result: "busy" };
    else {
      const error = `Run ${holder} was still going, and "overlap" is "skip".`;
      await endRun(workspace, id, (current) => (current.claim ? undefined : { status: "skipped", error }));
    }
  }
  if (run?.claim?.token !== token || !isOpen(run)) return { id, result: "gone" };
  return {
    id,
    result: "granted",
    automationId: run.automationId,
    event: await wholeEvent(workspace, run),
    startWithinMs: run.deadline - now,
  };
}

/** Records a run that nobody took by its deadline as missed. */
export function expire(workspace: Workspace, id: string) {
  const now = workspace.now();
  return endRun(workspace, id, (run) => {
    if (run.claim || now <= run.deadline) return undefined;
    const nobody = run.target ? `The runner "${run.target}" did not take it in time.` : "No runner took it in time.";
    return {
      status: "missed",
      error: `${lateMessage(run, now)} ${run.error ? `It was waiting: ${run.error}` : nobody}`,
    };
  });
}
