import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { OWNER } from "../../lib/api/authorise.ts";
import { perform } from "../../lib/api/operations.ts";
import { wholeHistory } from "../../lib/client/client.ts";
import { versionOf } from "../../lib/config/merge.ts";
import { createEngine, workspaceOf } from "../../lib/engine/engine.ts";
import { evaluate } from "../../lib/engine/evaluate.ts";
import { sweep } from "../../lib/engine/sweep.ts";
import { tick } from "../../lib/engine/tick.ts";
import { LOCAL_TABLE, openDynamo } from "../../lib/local/embedded-dynamo.ts";
import { Store } from "../../lib/store/store.ts";

export const echo = [{ type: "command", command: "echo hi" }];
export const CALLER = { runner: "laptop", claimToken: "a".repeat(16) };

/** Numbers from 0 to 1 that depend only on the seed. */
export function seeded(seed) {
  let state = seed >>> 0;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** The engine on the real store, with a clock, a bus and a scheduler that a test controls. Use with `await using`. */
export async function engineBed(start = "2030-01-07T08:00:10Z") {
  const folder = mkdtempSync(join(tmpdir(), "xta-store-"));
  const embedded = await openDynamo(folder);
  const bed = {
    folder,
    embedded,
    now: Date.parse(start),
    rings: [],
    log: [],
    schedules: new Map(),
    /** While set, deliveries collect here in place of being evaluated. */
    heldDeliveries: undefined,
    /** Stands between the store and dynalite. */
    intercept: (_operation, _input, proceed) => proceed(),
    beforeScheduler: () => {},
    engine: undefined,

    /** A new process on the same table, with nothing in memory. */
    restart() {
      const dynamo = (operation, input) => bed.intercept(operation, input, () => embedded.dynamo(operation, input));
      const viaScheduler =
        (work) =>
        async (...args) => {
          bed.beforeScheduler();
          return work(...args);
        };
      bed.engine = createEngine({
        store: new Store(dynamo, LOCAL_TABLE),
        bus: {
          publish: async (deliveries) =>
            void (bed.heldDeliveries?.push(...deliveries) ?? (await Promise.all(deliveries.map(bed.deliver)))),
        },
        scheduler: {
          graceMs: 90_000,
          create: viaScheduler(({ name }, schedule) => bed.schedules.set(name, schedule)),
          remove: viaScheduler((name) => bed.schedules.delete(name)),
          list: viaScheduler((prefix) => [...bed.schedules.keys()].filter((name) => name.startsWith(prefix))),
        },
        doorbell: { ring: async (_workspace, ring) => void bed.rings.push(ring) },
        log: { info: (line) => bed.log.push(line), warn: (line) => bed.log.push(line) },
        now: () => bed.now,
      });
    },
    call: (name, input, workspace = "default") => perform({ engine: bed.engine }, name, workspace, input, OWNER),
    deliver: (delivery) => evaluate(workspaceOf(bed.engine, delivery.workspace), delivery),
    tick: (name, time?) => tick(workspaceOf(bed.engine, "default"), { name, time }),
    sweep: () => sweep(bed.engine),
    history: (automationId?) => wholeHistory({ call: bed.call }, { automationId }),
    emit: (label, extra = {}) => bed.call("emit", { type: "LabelAdd", data: { label }, ...extra }),

    /** Makes the workspace hold exactly these automations, given as in the file, with ids. */
    async save(automations, settings = {}, workspace = "default") {
      const hello = { runner: "laptop", timezone: "UTC", seen: 0, has: -1 };
      const { instance, shared } = await bed.call("sync", { ...hello, changes: [] }, workspace);
      const next = new Map([["$settings", { event: "settings", entry: settings }]]);
      for (const [event, entries] of Object.entries(automations))
        for (const entry of entries) next.set(entry.id, { event, entry: { actions: echo, ...entry } });
      const old = new Map(shared.items.map((item) => [item.id, versionOf(item)]));
      const changes = [...new Set([...old.keys(), ...next.keys()])].map((id) => ({
        id,
        bases: old.has(id) ? [old.get(id)] : [],
        next: next.get(id) ?? null,
      }));
      await bed.call("sync", { ...hello, instance, changes }, workspace);
    },

    offers: async (caller = CALLER) => (await bed.call("poll", { ...caller, awaitingTrust: [] })).offers,
    claim: async (id, caller = CALLER) => (await bed.call("claim", { ...caller, ids: [id] }))[0],
    finish: (id, status = "succeeded", caller = CALLER) =>
      bed.call("report", {
        ...caller,
        results: [{ id, outcome: { status, error: status === "failed" ? "boom" : undefined, steps: [] } }],
      }),

    /** Acts as a runner until nothing is on offer, and gives the claims that were granted. */
    async work(status = "succeeded") {
      const granted = [];
      for (let offers = await bed.offers(); offers.length; offers = await bed.offers()) {
        for (const { id } of offers) {
          const claim = await bed.claim(id);
          if (claim.result !== "granted") continue;
          granted.push(claim);
          await bed.finish(id, status);
        }
      }
      return granted;
    },

    async [Symbol.asyncDispose]() {
      await embedded.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  bed.restart();
  return bed;
}
