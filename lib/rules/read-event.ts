import { findingText, schemaFindings } from "../config/finding.ts";
import { type AutomationEvent, eventInputSchema } from "../protocol/event.ts";
import { EVENT_TYPES, eventTypeOf } from "../protocol/event-types.ts";
import { LIMITS } from "../protocol/limits.ts";
import { Refusal } from "../protocol/refusal.ts";
import { quote, suggest } from "../protocol/suggest.ts";
import { fitEvent, nestsDeeperThan } from "./event-size.ts";

/** A posted event, checked and completed. Whoever accepts it gives it an id, and cuts it to size after matching. */
export function readEvent(
  raw: unknown,
  now: number,
  label = "The event",
): Omit<AutomationEvent, "id"> & { id?: string; matched?: string[] } {
  const parsed = eventInputSchema.safeParse(raw);
  if (parsed.error) {
    throw new Refusal(
      "invalid",
      `${label} is not valid. ${schemaFindings(parsed.error.issues, raw).map(findingText).join(" ")}`,
    );
  }
  const { id, type: name, data, time, runner, depth, ...rest } = parsed.data;
  const type = eventTypeOf(name);
  if (!type)
    throw new Refusal("invalid", `${label} has the unknown type ${quote(name)}. ${suggest(name, EVENT_TYPES)}`);
  const event = {
    id: id ?? undefined,
    type,
    data: data ?? {},
    time: new Date(time ?? now).toISOString(),
    runner: runner ?? undefined,
    depth: depth ?? undefined,
    ...rest,
  };
  // Nothing could walk it otherwise.
  return nestsDeeperThan(event, LIMITS.jsonDepth) ? fitEvent(event) : event;
}
