import { OWNER } from "../api/authorise.ts";
import { type Machine, perform, type Service } from "../api/operations.ts";
import type { Client } from "../client/client.ts";
import { WORKSPACES_LANE } from "../engine/configuration.ts";
import { SCHEDULES_LANE } from "../engine/cursor.ts";
import { createEngine, type Delivery, type Engine, type Tick, workspaceOf } from "../engine/engine.ts";
import { evaluate } from "../engine/evaluate.ts";
import { audit, sweep } from "../engine/sweep.ts";
import { tick } from "../engine/tick.ts";
import { HOUR, MINUTE } from "../protocol/limits.ts";
import type { Log } from "../protocol/log.ts";
import { messageOf } from "../protocol/refusal.ts";
import { Store } from "../store/store.ts";
import { Bell } from "./bell.ts";
import { LOCAL_TABLE, openDynamo } from "./embedded-dynamo.ts";
import { deleteExpired } from "./expiry.ts";
import { Timers } from "./timers.ts";

const SWEEP_EVERY_MS = 2000;

export interface LocalService extends Service {
  bell: Bell;
  /** The client of this machine's own runner, which skips HTTP. */
  clientFor(workspace: string): Client;
  /** Catches up on what fell due while the process was down, and then keeps schedules and the sweeper going. */
  startChores(beforeSweep: () => Promise<unknown>): Promise<void>;
  close(): Promise<void>;
}

/** The engine on its three local ports, with the store in `folder`. */
export async function openService(folder: string, log: Log, machine?: Machine, now = Date.now): Promise<LocalService> {
  const embedded = await openDynamo(folder);
  const busy = new Set<Promise<unknown>>();
  const inBackground = (what: string, work: Promise<unknown>) => {
    const done = work
      .catch((error) => log.warn(`[automations] ${what} failed: ${messageOf(error)}`))
      .finally(() => busy.delete(done));
    busy.add(done);
    return done;
  };
  const fire = ({ workspace, name }: Tick) => inBackground("a tick", tick(workspaceOf(engine, workspace), { name }));
  const [bell, scheduler] = [new Bell(), new Timers(fire, now)];
  // A direct call before the 202, so that no accepted event ever waits in memory.
  const publish = async (deliveries: Delivery[]) =>
    void (await Promise.all(deliveries.map((delivery) => evaluate(workspaceOf(engine, delivery.workspace), delivery))));
  const engine: Engine = createEngine({
    store: new Store(embedded.dynamo, LOCAL_TABLE),
    bus: { publish },
    scheduler,
    doorbell: bell,
    log,
    now,
  });
  const service = { engine, machine };
  let timer: NodeJS.Timeout | undefined;
  let closing = false;

  return {
    ...service,
    bell,
    clientFor: (workspace) => ({ call: (name, input) => perform(service, name, workspace, input, OWNER) }),

    async startChores(beforeSweep) {
      const workspaces = await engine.store.due(WORKSPACES_LANE);
      await Promise.all(
        workspaces.map(({ workspace }) => inBackground("the audit", audit(workspaceOf(engine, workspace)))),
      );
      // No timer was there for the slots before this start, so they need not wait out the grace.
      for (const { workspace, id } of await engine.store.due(SCHEDULES_LANE, now() + scheduler.graceMs))
        fire({ workspace, name: id });
      let expireAt = now() + MINUTE;
      const round = async () => {
        await beforeSweep();
        const { failed } = await sweep(engine);
        // Only after a clean sweep, which has pinned what history keeps.
        if (failed || now() < expireAt) return;
        expireAt = now() + 6 * HOUR;
        inBackground("deleting expired records", deleteExpired(embedded, now()));
      };
      const again = async () => {
        await inBackground("the sweep", round());
        if (!closing) timer = setTimeout(again, SWEEP_EVERY_MS);
      };
      if (!closing) timer = setTimeout(again, SWEEP_EVERY_MS);
    },

    async close() {
      closing = true;
      clearTimeout(timer);
      scheduler.stop();
      await Promise.all(busy);
      scheduler.stop();
      await embedded.close();
    },
  };
}
