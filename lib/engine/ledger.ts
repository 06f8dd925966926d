import { LIMITS } from "../protocol/limits.ts";
import type { RunStatus } from "../protocol/run.ts";
import type { Kind } from "../store/item.ts";
import type { Workspace } from "./engine.ts";
import { isOpen, RUN, type RunRecord } from "./run-record.ts";

/** Stored by position, which keeps a full ledger within one write unit. Only ever add to the end. */
const STATUSES: RunStatus[] = ["succeeded", "failed", "blocked", "skipped", "cancelled", "missed", "lost"];

type Line = [runId: string, status: number, finishedAt: number];

/** What spans one automation's runs. */
export interface Ledger {
  /** Its last finished runs, newest first: the index of history. */
  lines: Line[];
  /** Failures since the last success or pause. */
  failures: number;
  /** The run that holds the lease, where runs may not overlap. */
  holder?: string;
}

export const LEDGER: Kind<Ledger> = { name: "ledger", listed: true };
const BLANK: Ledger = { lines: [], failures: 0 };

/** Enters a finished run, and releases its lease. Entering it again changes nothing. */
export async function enter(workspace: Workspace, automationId: string, run: RunRecord) {
  const line: Line = [run.id, STATUSES.indexOf(run.status), run.finishedAt ?? 0];
  const ledger = await workspace.store.update(LEDGER, workspace.id, automationId, (current = BLANK) => {
    const holder = current.holder === run.id ? undefined : current.holder;
    const old = current.lines.find(([id]) => id === run.id);
    // The sweeper's "lost" can arrive after the late result that overruled it.
    const isKnown = old && (old[1] === line[1] || run.status === "lost");
    const isTooOld = (current.lines[LIMITS.historyPerAutomation - 1]?.[2] ?? 0) > line[2];
    if (run.replaced || isKnown || isTooOld) return holder === current.holder ? undefined : { ...current, holder };
    const lines = [line, ...current.lines.filter((other) => other !== old)].sort((a, b) => b[2] - a[2]);
    const failed = run.status === "failed" && !run.test;
    const failures = run.status === "succeeded" ? 0 : current.failures + Number(failed);
    return { lines: lines.slice(0, LIMITS.historyPerAutomation), failures, holder };
  });
  return ledger ?? BLANK;
}

/** Takes the automation's lease for a run. Where another open run has it, gives that run's id. */
export async function takeLease({ store, id }: Workspace, run: RunRecord): Promise<string | undefined> {
  let abandonedBy: string | undefined;
  for (;;) {
    const ledger = await store.update(LEDGER, id, run.automationId, (current = BLANK) =>
      current.holder === undefined || current.holder === abandonedBy ? { ...current, holder: run.id } : undefined,
    );
    const holder = ledger?.holder;
    if (holder === undefined || holder === run.id) return undefined;
    const other = await store.get(RUN, id, holder);
    if (other && isOpen(other)) return holder;
    abandonedBy = holder;
  }
}

export const linesOf = (ledger: Ledger | undefined) =>
  (ledger?.lines ?? []).map(([id, status, at]) => ({ id, status: STATUSES[status] as RunStatus, at }));

/** The finished runs that history keeps across a workspace, newest first. */
export function retained(ledgers: Map<string, Ledger>) {
  const lines = new Map([...ledgers.values()].flatMap(linesOf).map((line) => [line.id, line]));
  return [...lines.values()].sort((a, b) => b.at - a.at).slice(0, LIMITS.historyTotal);
}
