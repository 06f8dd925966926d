import { randomUUID } from "node:crypto";
import { digest } from "../protocol/digest.ts";
import type { AutomationEvent } from "../protocol/event.ts";
import { LIMITS } from "../protocol/limits.ts";
import { Refusal } from "../protocol/refusal.ts";
import { fires, judge, matcherResult, occasionOf, reasonsText } from "../rules/evaluate.ts";
import { fitEvent } from "../rules/event-size.ts";
import { readEvent } from "../rules/read-event.ts";
import type { Kind } from "../store/item.ts";
import { type Configuration, loadConfiguration } from "./configuration.ts";
import type { Delivery, Workspace } from "./engine.ts";
import { DEDUPE_MS } from "./run-record.ts";
import { refuseMoved } from "./sync.ts";

/** The first decision about an event whose sender gave it an id. A resend follows it, whatever has changed since. */
interface Marker
  extends Pick<Delivery, "matches" | "unanswered" | "revision" | "receivedAt" | "seq">,
    Pick<AutomationEvent, "type" | "time"> {
  until: number;
  /** The rate limit dropped it. */
  dropped?: boolean;
}

export const MARKER: Kind<Marker> = { name: "event", expires: ({ until }) => until };

type Incoming = ReturnType<typeof readEvent>;

/** Takes the body of a request: all of its events or, if one is bad, none. */
export async function ingest(workspace: Workspace, body: unknown) {
  const inputs: unknown[] = Array.isArray(body) ? body : [body];
  if (inputs.length > LIMITS.eventsPerRequest) {
    throw new Refusal("too_large", `The request has ${inputs.length} events; the limit is ${LIMITS.eventsPerRequest}.`);
  }
  const now = workspace.now();
  const events = inputs.map((input, index) =>
    readEvent(input, now, inputs.length > 1 ? `Event ${index + 1}` : undefined),
  );
  if (events.some(({ type }) => type === "SchedulerTick")) {
    throw new Refusal(
      "invalid",
      "SchedulerTick cannot be posted: schedules fire it. To try an automation, use `xta test`.",
    );
  }
  const configuration = await loadConfiguration(workspace);
  refuseMoved(configuration);
  return { ids: await accept(workspace, configuration, events) };
}

/** Matches events and hands those that matched to the bus. Once this resolves, each match runs or leaves a record. */
export async function accept(workspace: Workspace, configuration: Configuration, events: Incoming[]) {
  const receivedAt = workspace.now();
  const decide = async ({ matched: matchedUncut, ...incoming }: Incoming, seq: number): Promise<Delivery> => {
    const whole = { ...incoming, id: incoming.id ?? randomUUID() };
    const { matched, unanswered } = match(workspace, configuration, whole, whole.truncated ? matchedUncut : undefined);
    const event = fitEvent(whole);
    const decision = {
      matches: matched.map(({ id }) => id),
      unanswered,
      revision: configuration.head.revision,
      receivedAt,
      seq,
    };
    if (incoming.id === undefined) return { workspace: workspace.id, event, marked: false, ...decision };

    const lateness = (configuration.byType.get(event.type) ?? []).map(({ rule }) => rule?.maxLateMs ?? 0);
    const span = Math.max(DEDUPE_MS, ...(matched.length ? matched.map(({ rule }) => rule?.maxLateMs ?? 0) : lateness));
    const fresh: Marker = { ...decision, type: event.type, time: event.time, until: receivedAt + span };
    // An item can stay readable for days past its TTL.
    const keepFirst = (first?: Marker) => (first && first.until > receivedAt ? undefined : fresh);
    const marker = (await workspace.store.update(MARKER, workspace.id, digest(event.id), keepFirst, "new")) ?? fresh;
    const { type, time, dropped, until: _, ...first } = marker;
    // A resend is still delivered: the earlier attempt may have died before its runs were stored.
    const matches = dropped || type !== event.type ? [] : first.matches;
    return {
      workspace: workspace.id,
      event: { ...event, time },
      marked: true,
      resent: marker !== fresh,
      ...first,
      matches,
    };
  };
  const deliveries = await Promise.all(events.map(decide));
  const matching = deliveries.filter(({ matches }) => matches.length);
  if (matching.length) await workspace.bus.publish(matching);
  return deliveries.map(({ event }) => event.id);
}

function match({ log }: Workspace, configuration: Configuration, event: AutomationEvent, matchedUncut?: string[]) {
  const occasion = occasionOf(event);
  const unanswered: string[] = [];
  const matched = (configuration.byType.get(event.type) ?? []).filter((automation) => {
    const { rule, enabled, name } = automation;
    if (!rule || !enabled || (event.guarded && rule.entry.blocking)) return false;
    if (matchedUncut?.includes(automation.id)) return true;
    const result = matcherResult(rule, occasion);
    // A pattern that gave no answer goes on, so that it leaves a record.
    if (result === "timeout") unanswered.push(automation.id);
    if (result !== true) return result === "timeout";
    if (fires(automation, { ...occasion, subjects: undefined })) return true;
    log.info(`${event.type} ${event.id} does not fire "${name}": ${reasonsText(judge(automation, occasion).reasons)}`);
    return false;
  });
  return { matched, unanswered: unanswered.length ? unanswered : undefined };
}
