import type { Doorbell } from "../engine/engine.ts";
import type { Ring } from "../protocol/work.ts";
import type { Store } from "../store/store.ts";
import { finishAll, lazy, unless } from "./client.ts";
import { CONNECTION, CONNECTION_MS } from "./connections.ts";
import { jsonBytes, pack } from "./pack.ts";
import type { Settings } from "./settings.ts";

/** API Gateway's frames, and the unit that it bills, are 32 KB. */
const FRAME_BYTES = 31_000;
/** A connection is also "gone" until its handshake is over. Its runner polls then, so the ring is not missed. */
const HANDSHAKE_MS = 30_000;
const LISTS = ["offers", "cancel", "ended", "released"] as const satisfies (keyof Ring)[];

/** Says all that the rings say, in as few frames as it takes. */
export function framesOf(rings: Ring[]): string[] {
  const revision = rings.findLast((ring) => ring.revision !== undefined)?.revision;
  const items = LISTS.flatMap((list) => rings.flatMap((ring) => (ring[list] ?? []).map((item) => ({ list, item }))));
  const groups = pack(items, [FRAME_BYTES, ({ item }) => jsonBytes(item) + 1]);
  return (groups.length ? groups : [[]]).map((group) => {
    const frame: Partial<Record<(typeof LISTS)[number], unknown[]>> = {};
    for (const { list, item } of group) frame[list] = [...(frame[list] ?? []), item];
    return JSON.stringify({ revision, ...frame });
  });
}

export function webSocketDoorbell(settings: Settings, store: Store, now: () => number): Doorbell {
  const url = () => settings("XTA_DOORBELL_URL");
  const sdk = lazy(() => import("./sdk/connections.ts").then(({ connect }) => connect(url().replace(/^ws/, "http"))));
  const gathering = new Map<string, { rings: Ring[]; sent: Promise<void> }>();

  async function post(workspace: string, id: string, since: number, frames: string[]) {
    try {
      for (const frame of frames) await (await sdk()).post(id, frame);
    } catch (error) {
      unless("GoneException")(error as Error);
      if (now() - since > HANDSHAKE_MS) await store.remove(CONNECTION, workspace, id);
    }
  }

  async function send(workspace: string, rings: Ring[]) {
    const connections = await store.list(CONNECTION, workspace).finally(() => gathering.delete(workspace));
    const frames = framesOf(rings);
    const live = [...connections].filter(([, { since }]) => now() - since < CONNECTION_MS);
    await finishAll(live.map(([id, { since }]) => post(workspace, id, since, frames)));
  }

  return {
    get url() {
      return url();
    },
    /** Rings that come while the connections are being read share their messages. */
    ring(workspace, ring) {
      const rings: Ring[] = [];
      const batch = gathering.get(workspace) ?? { rings, sent: send(workspace, rings) };
      gathering.set(workspace, batch);
      batch.rings.push(ring);
      return batch.sent;
    },
  };
}
