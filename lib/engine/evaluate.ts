import { digest } from "../protocol/digest.ts";
import { defaultRateLimit } from "../protocol/event-types.ts";
import { LIMITS, MINUTE } from "../protocol/limits.ts";
import { judge, occasionOf, reasonsText } from "../rules/evaluate.ts";
import { fitEvent } from "../rules/event-size.ts";
import { type Configuration, loadConfiguration } from "./configuration.ts";
import { followUp } from "./end-run.ts";
import { type Delivery, ring, type Workspace } from "./engine.ts";
import { MARKER } from "./ingest.ts";
import { admit, eventKey, windowOf } from "./rate-limit.ts";
import { closed, isOpen, isUnclaimed, offerOf, queuedRun, RUN, type RunRecord, storeRuns } from "./run-record.ts";

/** Turns a delivery from the bus into runs, or into records of why not. */
export async function evaluate(workspace: Workspace, delivery: Delivery) {
  const { event } = delivery;
  const configuration = await loadConfiguration(workspace, delivery.revision);
  const planned = delivery.matches.map((id) => plan(workspace, configuration, delivery, id));
  const resendMs = Math.max(...planned.map(({ at, deadline }) => deadline - at));
  const runs = planned.map((run) => (run.deadline - run.at < resendMs ? { ...run, resendMs } : run));
  const starting = runs.filter(isOpen);
  if (starting.length) {
    const limit = configuration.rateLimits[event.type] ?? defaultRateLimit(event.type);
    const hasRun = async () =>
      (
        await workspace.store.getMany(
          RUN,
          workspace.id,
          starting.map(({ id }) => id),
        )
      ).length > 0;
    const { passes, dropped } = await admit(workspace, delivery, limit, hasRun);
    if (!passes) {
      await publish(
        workspace,
        configuration,
        await storeRuns(
          workspace,
          runs.filter((run) => !isOpen(run)),
        ),
      );
      return recordDrop(workspace, configuration, delivery, starting, { limit, dropped });
    }
  }
  const stored = await storeRuns(workspace, runs);
  await publish(
    workspace,
    configuration,
    stored.filter((run, index) => isOpen(run) || !isOpen(runs[index] as RunRecord)),
  );
}

function plan(workspace: Workspace, configuration: Configuration, delivery: Delivery, automationId: string) {
  const { event, revision, seq } = delivery;
  const now = workspace.now();
  const automation = configuration.byId.get(automationId);
  const isUnanswered = delivery.unanswered?.includes(automationId);
  const verdict = automation && !isUnanswered ? judge(automation, occasionOf(event)) : undefined;
  // Neither a later edit nor the cut to size undoes the first decision.
  const earlier = {
    path: "event",
    holds: true,
    message: `it matched ${event.truncated ? "before it was cut to size" : "when it arrived"}`,
  };
  const reasons = isUnanswered ? [] : verdict?.fires ? verdict.reasons : [earlier];
  const id = digest(automationId, eventKey(delivery));
  const run = queuedRun(
    { id, automation: automation ?? { id: automationId, name: automationId }, event, reasons, revision, seq },
    now,
  );
  if (isUnanswered) return closed(run, "skipped", "Its matcher took too long on this event to give an answer.");
  if ((event.depth ?? 0) >= LIMITS.chainRuns) {
    return closed(run, "skipped", `${LIMITS.chainRuns} runs in a row have led to this event, and a chain stops there.`);
  }
  return now > run.deadline ? closed(run, "missed", lateMessage(run, now)) : run;
}

export function lateMessage({ at, deadline }: RunRecord, now: number) {
  const minutes = (ms: number) => Number((ms / MINUTE).toFixed(ms < 10 * MINUTE ? 2 : 0));
  return `It was ${minutes(now - at)} minutes late, and maxLateMinutes is ${minutes(deadline - at)}.`;
}

/** Tells the runners about stored runs, and enters the records among them in history. */
export async function publish(workspace: Workspace, configuration: Configuration, runs: RunRecord[]) {
  // Also for a run that was there already: the earlier attempt may have died before it rang.
  const offers = runs.filter(isUnclaimed);
  if (offers.length) await ring(workspace, { offers: offers.map(offerOf) });
  for (const { id, name, event, reasons } of offers) {
    workspace.log.info(
      `${event.type} ${event.id} fires "${name}" as run ${id}${reasons.length ? `: ${reasonsText(reasons)}` : ""}`,
    );
  }
  const records = runs.filter((run) => !isOpen(run));
  await Promise.all(records.map((record) => followUp(workspace, record, configuration)));
  if (records.length) await ring(workspace, { ended: records.map(({ id }) => id) });
}

/** A window's drops share one record, which shows in the history of every automation that they matched. */
async function recordDrop(
  workspace: Workspace,
  configuration: Configuration,
  delivery: Delivery,
  runs: RunRecord[],
  { limit, dropped }: { limit: number; dropped: number },
) {
  const { store } = workspace;
  const { event } = delivery;
  const id = digest("dropped", windowOf(delivery));
  const record = await store.update(RUN, workspace.id, id, (current) => {
    const first =
      current ?? closed({ ...(runs[0] as RunRecord), id, event: fitEvent(event, 1024) }, "skipped", undefined);
    const others = new Set([...(first.alsoFor ?? []), ...runs.map(({ automationId }) => automationId)]);
    others.delete(first.automationId);
    const count = Math.max(dropped, first.count ?? 0);
    const error = `${count} ${event.type} ${count === 1 ? "event was" : "events were"} dropped in this minute by the rate limit of ${limit}. settings.rateLimits can raise it.`;
    return { ...first, count, error, alsoFor: [...others] };
  });
  // No RunFinished: a flood would feed on its own drops.
  await followUp(workspace, record as RunRecord, configuration, false);
  if (delivery.marked)
    await store.update(MARKER, workspace.id, digest(event.id), (marker) => marker && { ...marker, dropped: true });
  await ring(workspace, { ended: [id] });
}
