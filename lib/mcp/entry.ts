import { SCHEDULE_KEYS } from "../config/check-entry.ts";
import { entrySchema } from "../config/schema.ts";
import { isObject } from "../protocol/digest.ts";
import { Refusal } from "../protocol/refusal.ts";
import { quote, suggest } from "../protocol/suggest.ts";
import { type Call, taskFields } from "./input.ts";

type Entry = Record<string, unknown>;

const ENTRY_KEYS = Object.keys(entrySchema.shape);
const refuse = (message: string) => new Refusal("usage", `Nothing was saved. ${message}`);

function checkKeys({ automation = {}, remove = [] }: Call, old: Entry) {
  const isKnown = (key: string) => ENTRY_KEYS.includes(key) || Object.hasOwn(old, key);
  // In the file an unknown key is only ignored; from a model it is a wish that would silently not come true.
  const stray = Object.keys(automation).find((key) => !isKnown(key));
  if (stray !== undefined) {
    const hint = stray in taskFields.shape || stray === "event" ? "Give it beside it." : suggest(stray, ENTRY_KEYS);
    throw refuse(`"automation" has no key ${quote(stray)}. ${hint}`);
  }
  const unknown = remove.find((key) => !isKnown(key) && !(key in taskFields.shape));
  if (unknown !== undefined) throw refuse(`There is no ${quote(unknown)} to remove. ${suggest(unknown, ENTRY_KEYS)}`);
}

/** The keys that the call sets as they are. `scheduleType` decides where a call brings both kinds of schedule. */
function keysGiven(call: Call): Entry {
  const { name, cron, rrule, scheduledAt, validFrom, validUntil, timezone, cwds, scheduleType, automation } = call;
  const recurring = scheduleType === "once" && scheduledAt ? {} : { cron, rrule };
  const once = scheduleType === "recurring" && (cron || rrule) ? {} : { scheduledAt };
  const fields = Object.entries({ name, ...recurring, ...once, validFrom, validUntil, timezone, cwds });
  return { ...Object.fromEntries(fields.filter(([, value]) => value !== undefined)), ...automation };
}

function withPrompt(actions: unknown, { prompt, modelId, remove = [] }: Call) {
  const dropsModel = remove.includes("modelId");
  if (actions === undefined && prompt) return [{ type: "prompt", prompt, ...(modelId && { model: modelId }) }];
  const list = Array.isArray(actions) ? actions : [];
  const [only, other] = list.filter((action) => isObject(action) && action.type === "prompt");
  if (!only || other) {
    if (!prompt && !modelId) return actions;
    throw refuse('"prompt" and "modelId" need exactly one prompt action. Give all the actions in automation.actions.');
  }
  const model = modelId ?? (dropsModel ? undefined : only.model);
  return list.map((action) => (action === only ? { ...only, prompt: prompt ?? only.prompt, model } : action));
}

/** `old` with what the call gives, and with nothing else changed. A new schedule takes the place of the old one. */
export function entryAfter(old: Entry, call: Call): Entry {
  checkKeys(call, old);
  const given = keysGiven(call);
  const reschedules = SCHEDULE_KEYS.some((key) => key in given);
  const gone = new Set([...(call.remove ?? []), ...(reschedules ? SCHEDULE_KEYS : [])]);
  const entry = { ...Object.fromEntries(Object.entries(old).filter(([key]) => !gone.has(key))), ...given };
  entry.actions = withPrompt(entry.actions, call);
  if (call.status === "PAUSED") entry.enabled = false;
  else if (call.status === "ACTIVE" && "enabled" in entry) entry.enabled = true;
  if (call.scheduleType === "once" && !entry.scheduledAt) throw refuse('scheduleType "once" needs scheduledAt.');
  if (call.scheduleType === "recurring" && !entry.rrule && !entry.cron)
    throw refuse('scheduleType "recurring" needs rrule.');
  return JSON.parse(JSON.stringify(entry));
}
