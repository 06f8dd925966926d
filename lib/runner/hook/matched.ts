import { randomUUID } from "node:crypto";
import type { FileEntry } from "../../config/file.ts";
import { SETTINGS_ID } from "../../protocol/configuration.ts";
import type { AutomationEvent } from "../../protocol/event.ts";
import { messageOf } from "../../protocol/refusal.ts";
import { fires, matcherResult, occasionOf } from "../../rules/evaluate.ts";
import { fitEvent } from "../../rules/event-size.ts";
import { fromThisMachine } from "../identity.ts";
import { leaveInOutbox } from "../outbox.ts";
import type { Place } from "../place.ts";
import { readView } from "../workspace/view.ts";
import type { eventOf } from "./payload.ts";

export async function refreshIndex(place: Place) {
  const [{ withLock }, { reload }] = await Promise.all([
    import("../workspace/lock.ts"),
    import("../workspace/commit.ts"),
  ]);
  await withLock(place, "file", () => reload(place));
}

/**
 * Runs an agent event's guards, and leaves the event for the runner if any other automation matches it.
 * Where the index has named `candidates`, no other automation is compiled, unless it is a guard.
 */
export async function handleEvent(
  place: Place,
  facts: NonNullable<ReturnType<typeof eventOf>>,
  stdin: string,
  candidates?: string[],
) {
  const whole: AutomationEvent = fromThisMachine(place, {
    ...facts,
    id: randomUUID(),
    time: new Date().toISOString(),
    guarded: true,
  });
  const event = fitEvent(whole);
  const uncut = occasionOf(whole);
  const concerns = ({ id, event: name, entry }: FileEntry) =>
    name === facts.type && (entry.blocking === true || (candidates?.includes(id) ?? true));
  const view = readView(place, undefined, (entry) => entry.id === SETTINGS_ID || concerns(entry));
  const { automations } = view.compiled;
  const ordinary = automations.filter(({ enabled, entry }) => enabled && !entry.blocking);
  const matched = ordinary.filter((automation) => fires(automation, uncut)).map(({ id }) => id);
  const isWanted = matched.length > 0 || ordinary.some(({ rule }) => rule && matcherResult(rule, uncut) === "timeout");
  const hasGuards =
    automations.some(({ entry }) => entry.blocking) ||
    view.records.trust.guards.some((guard) => guard.event === facts.type);
  const { denial, guardRuns } = hasGuards
    ? await (await import("./guards.ts")).runGuards(place, view, event, uncut, stdin)
    : { denial: undefined, guardRuns: [] };
  try {
    if (isWanted || guardRuns.length)
      leaveInOutbox(place, {
        event: isWanted ? event : undefined,
        matched: event.truncated ? matched : undefined,
        guardRuns,
      });
  } catch (error) {
    // The guards have given their answer, and that stands.
    process.stderr.write(`xta could not store this event: ${messageOf(error)}\n`);
  }
  return denial;
}
