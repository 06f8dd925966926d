import { findingText, schemaFindings } from "../config/finding.ts";
import { type AutomationEvent, eventInputSchema } from "../protocol/event.ts";
import { EVENT_TYPES, eventTypeOf } from "../protocol/event-types.ts";
import { Refusal } from "../protocol/refusal.ts";
import { quote, suggest } from "../protocol/suggest.ts";
import { fitEvent } from "./event-size.ts";

/** A posted event, checked, completed and cut to size. Its id is left to whoever accepts it. */
export function readEvent(
  raw: unknown,
  now: number,
  label = "The event",
): Omit<AutomationEvent, "id"> & { id?: string } {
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
  return fitEvent({
    id: id ?? undefined,
    type,
    data: data ?? {},
    time: new Date(time ?? now).toISOString(),
    runner: runner ?? undefined,
    depth: depth ?? undefined,
    ...rest,
  });
}
