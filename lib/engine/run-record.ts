import type { Automation } from "../config/automation.ts";
import type { AutomationEvent } from "../protocol/event.ts";
import { defaultMaxLateMinutes, isAgentEvent } from "../protocol/event-types.ts";
import { DAY, HOUR, MINUTE } from "../protocol/limits.ts";
import type { Reason, Run, RunStatus, Step } from "../protocol/run.ts";
import type { Offer } from "../protocol/work.ts";
import { fitEvent } from "../rules/event-size.ts";
import { outputOf } from "../rules/outcome.ts";
import type { Kind } from "../store/item.ts";
import { iso, type Workspace } from "./engine.ts";

/** One item is a run's dedupe marker, queue entry, lease and history. */
export interface RunRecord extends Offer {
  name: string;
  /** Further automations in whose history this record shows. */
  alsoFor?: string[];
  event: AutomationEvent;
  /** The id of the item that holds the whole event, where `event` is only its beginning. */
  payload?: string;
  reasons: Reason[];
  status: RunStatus;
  error?: string;
  steps?: Step[];
  count?: number;
  createdAt: number;
  deadline: number;
  /** The longest lateness among its event's runs, where that is not its own: the event's marker lasts that long. */
  resendMs?: number;
  finishedAt?: number;
  overlap?: "skip" | "queue";
  claim?: { token: string; runner: string; at: number; leaseUntil: number };
  cancelRequested?: boolean;
  /** When the sweeper next looks at it. Set while it is open, and until what follows its end is done. */
  checkAt?: number;
  /** A newer slot took its place, and counts it in a record. It has no line of its own in history. */
  replaced?: boolean;
  /** History keeps it past the time for which it must stop duplicates. */
  pinned?: boolean;
}

/** EventBridge retries for 24 hours and Lambda queues for 6 more. */
export const DEDUPE_MS = 48 * HOUR;
/** With a sweep each minute, a vanished runner's run is lost within two. */
export const LEASE_MS = 50_000;
const FIRST_CHECK_MS = 45_000;
/** Every write bills the whole item, so a larger event goes in an item of its own. */
const INLINE_EVENT_BYTES = 2048;

export const runsLane = (workspace: string) => `runs/${workspace}`;

/** A run outlives the marker of its event by a day, or a resend could start it again. */
const keptUntil = (run: RunRecord) =>
  Math.max(run.finishedAt ?? 0, run.createdAt + (run.resendMs ?? run.deadline - run.at)) + DEDUPE_MS + DAY;

export const RUN: Kind<RunRecord> = {
  name: "run",
  due: (run, workspace) => (run.checkAt === undefined ? undefined : { lane: runsLane(workspace), at: run.checkAt }),
  expires: (run) => (run.checkAt === undefined && !run.pinned ? keptUntil(run) : undefined),
};

const PAYLOAD: Kind<{ event: AutomationEvent; until: number }> = { name: "payload", expires: ({ until }) => until };

export const isOpen = (run: RunRecord) => run.finishedAt === undefined;
export const isUnclaimed = (run: RunRecord | undefined): run is RunRecord & { claim: undefined } =>
  run !== undefined && isOpen(run) && !run.claim;

export interface Firing {
  id: string;
  automation: Pick<Automation, "id" | "name" | "rule">;
  event: AutomationEvent;
  reasons: Reason[];
  revision: number;
  seq?: number;
}

export function queuedRun({ id, automation, event, reasons, revision, seq = 0 }: Firing, now: number): RunRecord {
  const { rule } = automation;
  // A sender whose clock is ahead must not stretch the deadline.
  const at = Math.min(Date.parse(event.time), now);
  const deadline = at + (rule?.maxLateMs ?? defaultMaxLateMinutes(event.type) * MINUTE);
  return {
    id,
    automationId: automation.id,
    name: automation.name.slice(0, 256),
    at,
    seq,
    revision,
    target: rule?.entry.runner ?? (isAgentEvent(event.type) ? event.runner : undefined),
    event,
    reasons: reasons.slice(0, 100),
    status: "queued",
    createdAt: now,
    deadline,
    overlap: rule?.overlap === "parallel" ? undefined : rule?.overlap,
    checkAt: Math.min(now + FIRST_CHECK_MS, deadline + 1),
  };
}

/** A record of something that will not run. */
export const closed = (run: RunRecord, status: RunStatus, error: string | undefined): RunRecord => ({
  ...run,
  status,
  error,
  finishedAt: run.createdAt,
  checkAt: undefined,
  overlap: undefined,
});

/** Stores the runs of one event, and gives each as it then is: one that was there already stays as it was. */
export async function storeRuns(workspace: Workspace, runs: RunRecord[]) {
  const { store, id } = workspace;
  const [first] = runs;
  let common: Partial<RunRecord> = {};
  const event = first && fitEvent(first.event, INLINE_EVENT_BYTES);
  if (first && event !== first.event) {
    await store.create(PAYLOAD, id, first.id, { event: first.event, until: Math.max(...runs.map(keptUntil)) });
    common = { event, payload: first.id };
  }
  return Promise.all(runs.map((run) => store.create(RUN, id, run.id, { ...run, ...common })));
}

export async function wholeEvent(workspace: Workspace, run: RunRecord) {
  return (run.payload && (await workspace.store.get(PAYLOAD, workspace.id, run.payload))?.event) || run.event;
}

export async function openRuns({ store, id }: Workspace) {
  const due = await store.due(runsLane(id));
  return (
    await store.getMany(
      RUN,
      id,
      due.map((run) => run.id),
    )
  ).filter(isOpen);
}

export const offerOf = ({ id, automationId, at, seq, revision, target, test }: RunRecord): Offer => ({
  id,
  automationId,
  at,
  seq,
  revision,
  target,
  test,
});

export function viewOf(run: RunRecord): Run {
  const { id, automationId, status, count, test, reasons, steps = [] } = run;
  const { proof: _, ...event } = run.event;
  const waitsForRunner = status === "queued" && run.target ? `It is for the runner "${run.target}".` : null;
  return {
    id,
    automationId,
    automationName: run.name,
    status,
    error: run.error ?? waitsForRunner,
    output: outputOf(steps),
    count,
    test,
    runner: run.claim?.runner ?? run.target,
    createdAt: iso(run.createdAt),
    startedAt: run.claim && iso(run.claim.at),
    finishedAt: run.finishedAt === undefined ? undefined : iso(run.finishedAt),
    deadline: iso(run.deadline),
    event,
    reasons,
    steps,
  };
}
