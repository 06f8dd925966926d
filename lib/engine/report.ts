import { digest } from "../protocol/digest.ts";
import type { Input, Output } from "../protocol/messages.ts";
import type { Outcome } from "../protocol/run.ts";
import type { GuardRun } from "../protocol/work.ts";
import { fitEvent } from "../rules/event-size.ts";
import { fitOutcome } from "../rules/outcome.ts";
import { clip } from "../rules/output.ts";
import { type Configuration, loadConfiguration } from "./configuration.ts";
import { followUp } from "./end-run.ts";
import { ring, type Workspace } from "./engine.ts";
import { publish } from "./evaluate.ts";
import { closed, isOpen, isUnclaimed, LEASE_MS, queuedRun, RUN, storeRuns } from "./run-record.ts";

const REASON_BYTES = 8192;

/** A runner's callbacks. It repeats each until it has an answer, so each can be taken twice. */
export async function report(workspace: Workspace, input: Input<"report">): Promise<Output<"report">> {
  const { runner, claimToken, beats = [], holds = [], results = [], guardRuns = [] } = input;
  const configuration = results.length + guardRuns.length ? await loadConfiguration(workspace) : undefined;
  const [cancel, finished] = await Promise.all([
    Promise.all(beats.map(({ id, question }) => heartbeat(workspace, id, claimToken, question))),
    configuration
      ? Promise.all(results.map(({ id, outcome }) => finish(workspace, configuration, id, claimToken, outcome)))
      : [],
    configuration && Promise.all(guardRuns.map((run) => recordGuardRun(workspace, configuration, runner, run))),
    Promise.all(holds.map(({ id, reason }) => hold(workspace, id, clip(reason, REASON_BYTES)))),
  ]);
  return { cancel: cancel.flat(), finished: finished.flat() };
}

/** Gives the run's id if it is to be cancelled. */
async function heartbeat(workspace: Workspace, id: string, token: string, question: string | undefined) {
  const leaseUntil = workspace.now() + LEASE_MS;
  const error = question && clip(question, REASON_BYTES);
  const run = await workspace.store.update(RUN, workspace.id, id, (current) =>
    current?.claim?.token === token && isOpen(current)
      ? {
          ...current,
          status: question ? ("waiting" as const) : ("running" as const),
          error,
          claim: { ...current.claim, leaseUntil },
        }
      : undefined,
  );
  return run?.cancelRequested ? [id] : [];
}

const hold = ({ store, id: workspace }: Workspace, id: string, reason: string) =>
  store.update(RUN, workspace, id, (run) =>
    isUnclaimed(run) && run.error !== reason ? { ...run, status: "waiting" as const, error: reason } : undefined,
  );

/**
 * A result from the claim's holder always wins, even over `lost`, and the runner repeats it until it is stored.
 * So what follows it can come first, and the run needs no second write to mark that as done.
 */
async function finish(workspace: Workspace, configuration: Configuration, id: string, token: string, outcome: Outcome) {
  const run = await workspace.store.get(RUN, workspace.id, id);
  if (run?.claim?.token !== token) return [];
  const { automationId } = run;
  if (!isOpen(run) && run.status !== "lost") return [{ id, automationId, at: run.finishedAt as number }];
  const end = { ...fitOutcome(outcome), finishedAt: workspace.now(), checkAt: undefined };
  await followUp(workspace, { ...run, ...end }, configuration);
  await workspace.store.update(RUN, workspace.id, id, (current) => current && { ...current, ...end });
  if (run.overlap === "queue") await ring(workspace, { released: [automationId] });
  return [{ id, automationId, at: end.finishedAt }];
}

async function recordGuardRun(workspace: Workspace, configuration: Configuration, runner: string, guardRun: GuardRun) {
  const { automationId, automationName: name, event, reasons } = guardRun;
  const { status, error, steps } = fitOutcome(guardRun.outcome);
  const id = digest("guard", automationId, event.id);
  const firing = {
    id,
    automation: { id: automationId, name },
    event: fitEvent(event),
    reasons,
    revision: configuration.head.revision,
  };
  const record = { ...closed(queuedRun(firing, workspace.now()), status, error), steps, target: runner };
  await publish(workspace, configuration, await storeRuns(workspace, [record]));
}
