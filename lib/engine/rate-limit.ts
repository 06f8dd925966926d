import { digest } from "../protocol/digest.ts";
import { MINUTE } from "../protocol/limits.ts";
import type { Kind } from "../store/item.ts";
import type { Delivery, Workspace } from "./engine.ts";
import { DEDUPE_MS } from "./run-record.ts";

/** One minute of one event type, by the events' own time. */
interface Window {
  passed: number;
  dropped: number;
  /** A short hash of each of the last events, after "+" or "!" for its verdict, so that a repeat counts once. */
  recent: string;
  until: number;
}

const WINDOW: Kind<Window> = { name: "window", expires: ({ until }) => until };
/** Short enough that a full window stays within one write unit. */
const MARK_LENGTH = 6;
/** A whole request's worth. An older repeat is known by its runs, or by its marker. */
const REMEMBERED = 100;

export const eventKey = ({ event, receivedAt }: Delivery) => digest(event.id, receivedAt);
export const windowOf = ({ event }: Delivery) => `${event.type}@${Math.floor(Date.parse(event.time) / MINUTE)}`;

/**
 * Counts an event against its window. `hasRun` says whether an earlier delivery of it got through;
 * it is asked only before a drop.
 */
export async function admit(workspace: Workspace, delivery: Delivery, limit: number, hasRun: () => Promise<boolean>) {
  const mark = Buffer.from(eventKey(delivery), "hex").toString("base64url").slice(0, MARK_LENGTH);
  const blank = { passed: 0, dropped: 0, recent: "", until: workspace.now() + DEDUPE_MS };
  const count = async (mayDrop: boolean) => {
    const window = await workspace.store.update(WINDOW, workspace.id, windowOf(delivery), (current = blank) => {
      const passes = current.passed < limit;
      if (current.recent.includes(mark) || !(passes || mayDrop)) return undefined;
      const recent = `${current.recent}${passes ? "+" : "!"}${mark}`.slice(-REMEMBERED * (MARK_LENGTH + 1));
      return {
        ...current,
        recent,
        passed: current.passed + Number(passes),
        dropped: current.dropped + Number(!passes),
      };
    });
    return { passes: window?.recent.includes(`+${mark}`) ?? false, dropped: window?.dropped ?? 0 };
  };
  // A resent event that this window has forgotten must not use up the allowance again.
  if (delivery.resent && (await hasRun())) return { passes: true, dropped: 0 };
  const first = await count(false);
  return first.passes || (await hasRun()) ? { ...first, passes: true } : count(true);
}
