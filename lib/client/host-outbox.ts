import type { EventInput } from "../protocol/event.ts";
import { LIMITS } from "../protocol/limits.ts";
import { Refusal } from "../protocol/refusal.ts";

const CAPACITY = 10_000;
const RETRY_MS = 5000;

interface Item {
  event: EventInput;
  bytes: number;
  sent?: true;
  refusal?: unknown;
}

const isHopeless = (error: unknown) => error instanceof Refusal && ["invalid", "too_large"].includes(error.code);

/**
 * Events on their way to the service, in order. Each keeps its id and time across attempts, so one whose reply was
 * lost starts nothing twice.
 */
export function createOutbox(post: (events: EventInput[]) => Promise<unknown>) {
  const pending: Item[] = [];
  let sending: Promise<void> | undefined;
  let retry: NodeJS.Timeout | undefined;
  let closed = false;

  function nextBatch(most: number) {
    let bytes = 1;
    return pending.slice(0, most).filter((item, index) => {
      bytes += item.bytes + 1;
      return index === 0 || bytes <= LIMITS.requestBytes;
    });
  }

  async function drain() {
    clearTimeout(retry);
    for (let most: number = LIMITS.eventsPerRequest; pending.length > 0; ) {
      const batch = nextBatch(most);
      try {
        await post(batch.map(({ event }) => event));
        for (const item of batch) item.sent = true;
      } catch (error) {
        if (!isHopeless(error)) {
          if (!closed) retry = setTimeout(() => flush().catch(() => {}), RETRY_MS).unref();
          sending = undefined;
          throw error;
        }
        // One bad event refuses its whole batch, and must not take the others with it.
        most = 1;
        if (batch.length > 1) continue;
        for (const item of batch) item.refusal = error;
      }
      pending.splice(0, batch.length);
    }
    sending = undefined;
  }

  function flush() {
    sending ??= Promise.resolve().then(drain);
    return sending;
  }

  return {
    /** Takes all of the events or, throwing at once, none. The promise tells how these events fared. */
    send(events: EventInput[]): Promise<void> {
      if (pending.length + events.length > CAPACITY) {
        throw new Refusal("throttled", `${CAPACITY} events are already waiting for the service.`);
      }
      const items = events
        .map((event) => JSON.stringify(event))
        .map((text): Item => ({ event: JSON.parse(text), bytes: Buffer.byteLength(text) }));
      pending.push(...items);
      const settle = (error?: unknown) => {
        const unsent = items.find(({ sent }) => !sent);
        if (unsent) throw unsent.refusal ?? error;
      };
      return flush().then(settle, settle);
    },
    flush,
    close() {
      closed = true;
      return flush();
    },
  };
}
