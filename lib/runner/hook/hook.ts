import { readFileSync } from "node:fs";
import { kindOf } from "../../protocol/event-types.ts";
import { messageOf } from "../../protocol/refusal.ts";
import { subjectsOf } from "../../rules/subjects.ts";
import { cacheCompiledCode } from "../code-cache.ts";
import { type Place, recordsFile } from "../place.ts";
import { ifExists, readRecord, stampOf } from "../private-files.ts";
import { type HookIndex, hookIndexFile } from "./hook-index.ts";
import { eventOf, type Payload } from "./payload.ts";

function readPayload(): { text: string; payload?: Payload & { hook_event_name: string } } {
  try {
    const text = new TextDecoder().decode(readFileSync(0));
    const payload = JSON.parse(text);
    return { text, payload: typeof payload.hook_event_name === "string" ? payload : undefined };
  } catch {
    return { text: "" };
  }
}

/** For when no index can be had: false only if neither the file nor the machine's records can hold a guard. */
function mentionsGuards(place: Place) {
  try {
    return [place.file, recordsFile(place)].some((path) =>
      ifExists(() => readFileSync(path, "utf8"))?.includes('"blocking"'),
    );
  } catch {
    return true;
  }
}

function loadMatched(place: Place) {
  cacheCompiledCode(place);
  return import("./matched.ts");
}

function readIndex(place: Place) {
  try {
    return readRecord<HookIndex>(hookIndexFile(place));
  } catch {
    return undefined;
  }
}

/**
 * `xta hook`. It runs on every tool call, so this file decides that nothing matches with almost nothing loaded.
 * Gives the reason for a denial, or undefined to let the agent go on.
 */
export async function hook(place: Place): Promise<string | undefined> {
  const stamp = stampOf(place.file);
  let index = readIndex(place);
  const { text, payload } = readPayload();
  const event = payload && eventOf(payload.hook_event_name, payload);
  if ((payload && !event) || (!index && stamp === "missing")) return undefined;

  const mayBeGuarded = () =>
    index ? index.guarded.some((type) => type === (event?.type ?? type)) : mentionsGuards(place);
  try {
    if (index?.stamp !== stamp)
      index = await (await loadMatched(place)).refreshIndex(place).then(
        () => readIndex(place),
        () => undefined,
      );
    const needsSubject = event && ["toolName", "prompt"].includes(kindOf(event.type).subject ?? "");
    if (!event || (needsSubject && typeof event.data[kindOf(event.type).subject as string] !== "string")) {
      return mayBeGuarded() ? "xta could not read the hook's payload, and a guard may apply to it." : undefined;
    }
    const subjects = subjectsOf(event.type, event.data) ?? [""];
    const occurs = (needle: string) => subjects.some((subject) => subject.includes(needle));
    const candidates =
      index && (index.needles[event.type] ?? []).filter(([, needles]) => needles.some(occurs)).map(([id]) => id);
    if (candidates?.length === 0) return undefined;
    return await (await loadMatched(place)).handleEvent(place, event, text, candidates);
  } catch (error) {
    if (mayBeGuarded()) return `xta could not check its guards: ${messageOf(error)}`;
    process.stderr.write(`xta could not pass this event on: ${messageOf(error)}\n`);
    return undefined;
  }
}
