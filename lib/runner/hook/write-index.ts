import { hasUsableMatcher } from "../../config/automation.ts";
import type { Finding } from "../../config/finding.ts";
import type { Item } from "../../protocol/configuration.ts";
import { type EventType, eventTypeOf, isAgentEvent, kindOf } from "../../protocol/event-types.ts";
import { patternNeedles } from "../../rules/pattern.ts";
import type { Place } from "../place.ts";
import { writeRecord } from "../private-files.ts";
import type { View } from "../workspace/view.ts";
import { type HookIndex, hookIndexFile } from "./hook-index.ts";

const known = new WeakMap<object, string[]>();

export function writeHookIndex(place: Place, { stamp, compiled, records }: View) {
  const needles: HookIndex["needles"] = {};
  const guarded = new Set<EventType>();
  const live: (Item & { findings?: Finding[] })[] = [
    ...compiled.automations.filter(({ enabled, rule, entry }) => enabled && (rule || entry.blocking === true)),
    ...records.trust.guards,
  ];
  for (const { id, event, entry, findings = [] } of live) {
    const type = eventTypeOf(event);
    if (!type || !isAgentEvent(type)) continue;
    const { matcher, blocking, onError } = entry;
    const own =
      known.get(entry) ??
      ((kindOf(type).subject &&
        hasUsableMatcher(findings) &&
        typeof matcher === "string" &&
        matcher &&
        patternNeedles(matcher)) || [""]);
    known.set(entry, own);
    needles[type] ??= [];
    needles[type].push([id, own]);
    if (blocking && onError !== "allow") guarded.add(type);
  }
  const index: HookIndex = {
    stamp,
    needles,
    guarded: [...guarded],
  };
  writeRecord(hookIndexFile(place), index, { flush: false });
}
