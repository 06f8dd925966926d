import { join } from "node:path";
import type { EventType } from "../../protocol/event-types.ts";
import type { Place } from "../place.ts";

/** The little that `xta hook` reads to find that an event concerns no automation. It is only a cache. */
export interface HookIndex {
  /** Of the `automations.json` that it was made from. */
  stamp: string;
  /** By type, each automation with texts of which a subject must contain one. An empty text is in every subject. */
  needles: Partial<Record<EventType, [id: string, needles: string[]][]>>;
  /** The types with a guard that denies when it cannot do its job. */
  guarded: EventType[];
}

export const hookIndexFile = (place: Place) => join(place.stateDir, "hook-index.json");
