import { setTimeout as sleep } from "node:timers/promises";
import type { Bus, Delivery } from "../engine/engine.ts";
import { Refusal } from "../protocol/refusal.ts";
import { finishAll, lazy } from "./client.ts";
import { jsonBytes, pack } from "./pack.ts";
import { BUS_EVENT, type Settings } from "./settings.ts";

const FORMAT = 1;
/** EventBridge bills an entry by the 64 KB, so the events of one request share entries. */
const ENTRY_BYTES = 62_000;
/** Bounds the work of one invocation of `evaluate`. */
const RUNS_AN_ENTRY = 200;
const REQUEST = { entries: 10, bytes: 950_000 };
const ATTEMPTS = 5;

/** The deliveries are one string, so that the bus never parses, reorders or refuses users' data. */
export interface Detail {
  format: number;
  deliveries: string;
}

export function deliveriesIn({ format, deliveries }: Detail): Delivery[] {
  if (format !== FORMAT) throw new Error(`The bus event has format ${format}, and this function reads ${FORMAT}.`);
  return JSON.parse(deliveries);
}

export function eventBridgeBus(settings: Settings): Bus {
  const sdk = lazy(() => import("./sdk/eventbridge.ts").then(({ connect }) => connect()));

  /** PutEvents answers 200 whatever it has refused. Only an entry that was given an id has been taken. */
  async function put(details: string[]) {
    const common = { EventBusName: settings("XTA_BUS"), Source: BUS_EVENT.source, DetailType: BUS_EVENT.detailType };
    let left = details;
    for (let attempt = 1; ; attempt++) {
      const { Entries = [] } = await (await sdk()).putEvents({
        Entries: left.map((Detail) => ({ ...common, Detail })),
      });
      left = left.filter((_, index) => !Entries[index]?.EventId);
      if (!left.length) return;
      if (attempt === ATTEMPTS) {
        const code = Entries.find(({ ErrorCode }) => ErrorCode)?.ErrorCode ?? "no answer";
        throw new Refusal("unavailable", `EventBridge did not take every event (${code}). Send them again.`);
      }
      await sleep(Math.random() * 25 * 2 ** attempt);
    }
  }

  return {
    async publish(deliveries) {
      const details = pack(
        deliveries,
        [ENTRY_BYTES, (delivery) => jsonBytes(JSON.stringify(delivery))],
        [RUNS_AN_ENTRY, ({ matches }) => matches.length],
      ).map((group) => JSON.stringify({ format: FORMAT, deliveries: JSON.stringify(group) } satisfies Detail));
      await finishAll(pack(details, [REQUEST.entries, () => 1], [REQUEST.bytes, Buffer.byteLength]).map(put));
    },
  };
}
