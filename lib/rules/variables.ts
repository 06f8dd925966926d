import type { AutomationEvent } from "../protocol/event.ts";
import { type EventType, kindOf, SESSION_KEYS } from "../protocol/event-types.ts";

const PREFIX = "XIANTONG_";
const LONGEST_KEY = 128;
export const SECRET_PREFIX = `${PREFIX}WH_`;

/** What the product sets for a step. */
const STEP_NAMES = ["EVENT", "EVENT_DATA", "WORKSPACE_ID", "RUN_ID", "OUTPUT", "DEPTH", "HOME"];
/** What `xta` reads from its environment: a command that calls it must not be steered by an event. */
const SETTING_NAMES = ["TOKEN", "URL", "RUNNER", "PORT", "LOG_LEVEL"];
const RESERVED = new Set([...STEP_NAMES, ...SETTING_NAMES, "SESSION_ID", "SESSION_NAME"]);

const REFERENCE = /\$(?:\{(XIANTONG_[A-Z0-9_]+)\}|(XIANTONG_[A-Z0-9_]+))/g;

/**
 * The variable that carries a key of an event's data: `oldMode` is in `XIANTONG_OLD_MODE`. A key that would take one
 * of the product's own names moves aside, so `output` is in `XIANTONG_DATA_OUTPUT`.
 */
export function variableName(key: string): string {
  const name = key
    .replace(/(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|\W/g, "_")
    .replace(/_+/g, "_")
    .toUpperCase();
  const taken = (RESERVED.has(name) || name.startsWith("WH_")) && key !== "sessionId" && key !== "sessionName";
  return `${PREFIX}${taken ? "DATA_" : ""}${name}`;
}

const documentedKeys = (type: EventType) => [...SESSION_KEYS, ...Object.keys(kindOf(type).sample)];

function textOf(value: unknown) {
  if (value === null || value === undefined) return "";
  return typeof value === "string" ? value.replaceAll("\0", "") : JSON.stringify(value);
}

export function eventVariables(input: {
  event: AutomationEvent;
  workspace: string;
  runId: string;
  output: string;
}): Record<string, string> {
  const { type, data, depth = 0 } = input.event;
  const variables: Record<string, string> = { XIANTONG_SESSION_ID: "", XIANTONG_SESSION_NAME: "" };
  const documented = documentedKeys(type);
  const keys = Object.keys(data).filter((key) => key.length <= LONGEST_KEY && /[a-z0-9]/i.test(key));
  // Documented keys go last, so that `LABEL` cannot replace the `label` that the matcher tested.
  for (const key of keys.sort((a, b) => Number(documented.includes(a)) - Number(documented.includes(b)))) {
    variables[variableName(key)] = textOf(data[key]);
  }
  variables.XIANTONG_EVENT = type;
  variables.XIANTONG_EVENT_DATA = JSON.stringify(data);
  variables.XIANTONG_WORKSPACE_ID = input.workspace;
  variables.XIANTONG_RUN_ID = input.runId;
  variables.XIANTONG_OUTPUT = textOf(input.output);
  variables.XIANTONG_DEPTH = String(depth + 1);
  return variables;
}

/** Replaces each `$XIANTONG_…` and `${XIANTONG_…}` in one pass. `offset` is the reference's place in the template. */
export function substitute(template: string, replacement: (name: string, offset: number) => string): string {
  return template.replace(REFERENCE, (_, braced, bare, offset) => replacement(braced ?? bare, offset));
}

/** As in a shell, a variable that is not set is empty. */
export function expand(template: string, variables: Record<string, string>, encode = (value: string) => value): string {
  return substitute(template, (name) => encode(variables[name] ?? ""));
}

export function referencedVariables(template: string): string[] {
  return [...new Set(Array.from(template.matchAll(REFERENCE), ([, braced, bare]) => (braced ?? bare) as string))];
}

const knownNames = new Map<EventType, Set<string>>();

/** The variables that a template names, without their `$`, and that events of this type are not known to set. */
export function unknownVariables(template: string, type: EventType, inWebhook: boolean): string[] {
  if (!template.includes(PREFIX)) return [];
  const known =
    knownNames.get(type) ??
    new Set([...STEP_NAMES.map((name) => PREFIX + name), ...documentedKeys(type).map(variableName)]);
  knownNames.set(type, known);
  return referencedVariables(template).filter(
    (name) => !known.has(name) && !(inWebhook && name.startsWith(SECRET_PREFIX)),
  );
}
