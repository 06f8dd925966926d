import type { Content } from "../../protocol/configuration.ts";
import { type EventType, eventTypeOf, isAgentEvent, kindOf } from "../../protocol/event-types.ts";
import { patternNeedles } from "../../rules/pattern.ts";
import type { Place } from "../place.ts";
import { writeRecord } from "../private-files.ts";
import type { View } from "../workspace/view.ts";
import { type HookIndex, hookIndexFile } from "./hook-index.ts";

const known = new WeakMap<object, string[]>();

export function writeHookIndex(place: Place, { stamp, compiled, records }: View) {
  const needles = new Map<EventType, Set<string>>();
  const guarded = new Set<EventType>();
  const live: Content[] = [
    ...compiled.automations.filter(({ enabled, rule }) => enabled && rule),
    ...records.trust.guards,
  ];
  for (const { event, entry } of live) {
    const type = eventTypeOf(event);
    if (!type || !isAgentEvent(type)) continue;
    const { matcher, blocking, onError } = entry;
    const own =
      known.get(entry) ??
      ((kindOf(type).subject && typeof matcher === "string" && matcher && patternNeedles(matcher)) || [""]);
    known.set(entry, own);
    const all = needles.get(type) ?? new Set();
    for (const needle of own) all.add(needle);
    needles.set(type, all);
    if (blocking && onError !== "allow") guarded.add(type);
  }
  const index: HookIndex = {
    stamp,
    needles: Object.fromEntries([...needles].map(([type, all]) => [type, [...all]])),
    guarded: [...guarded],
  };
  writeRecord(hookIndexFile(place), index, { flush: false });
}
