import pMap from "p-map";
import { HOUR } from "../protocol/limits.ts";
import type { Kind } from "../store/item.ts";
import type { Configuration } from "./configuration.ts";
import type { Workspace } from "./engine.ts";
import { LEDGER, retained } from "./ledger.ts";
import { RUN } from "./run-record.ts";

const PINS: Kind<{ ids: string[] }> = { name: "pins" };
/** A busy automation's runs have left history by then, and so never cost these writes. */
const PIN_AFTER_MS = 12 * HOUR;

/**
 * A finished run expires by TTL, for free, a few days after it can no longer be duplicated.
 * This takes the TTL off the runs that history still shows, and puts it back once they have left.
 */
export async function keepHistory(workspace: Workspace, configuration: Configuration) {
  const { store, id } = workspace;
  const now = workspace.now();
  const [ledgers, pins] = await Promise.all([store.list(LEDGER, id), store.get(PINS, id, "pins")]);
  const kept = retained(ledgers);
  const keptIds = new Set(kept.map((line) => line.id));
  const was = new Set(pins?.ids);
  const wanted = new Set(
    kept.filter((line) => was.has(line.id) || now - line.at > PIN_AFTER_MS).map((line) => line.id),
  );
  const changed = [...wanted.symmetricDifference(was)];
  const pin = (runId: string) =>
    store.update(RUN, id, runId, (run) => run && { ...run, pinned: wanted.has(runId) || undefined });
  await pMap(changed, pin, { concurrency: 16 });
  if (changed.length) await store.update(PINS, id, "pins", () => ({ ids: [...wanted] }));

  for (const [automationId, ledger] of ledgers) {
    const gone = new Set(ledger.lines.map(([runId]) => runId).filter((runId) => !keptIds.has(runId)));
    if (!ledger.lines.length && !configuration.byId.has(automationId)) await store.remove(LEDGER, id, automationId);
    else if (gone.size) {
      await store.update(
        LEDGER,
        id,
        automationId,
        (current) => current && { ...current, lines: current.lines.filter(([runId]) => !gone.has(runId)) },
      );
    }
  }
}
