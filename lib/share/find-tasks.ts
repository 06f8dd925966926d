import { parse as parseToml, TomlError } from "smol-toml";
import { isObject } from "../protocol/digest.ts";
import { Refusal } from "../protocol/refusal.ts";
import { findJson } from "./pasted-json.ts";
import { plainKey, printable } from "./read-task.ts";

const TASK_KEYS = ["prompt", "scheduletype", "rrule", "scheduledat"];
const WRAPPERS = ["tasks", "task", "automations", "automation", "data"];
const MENTIONS_TASK = /\b(?:prompt|rrule|schedule_?type|scheduled_?at)["“”']?\s*[:：]/i;
const TOML_LINE = /^[ \t\u00a0]*(?:prompt|rrule)[ \t\u00a0]*=/m;
const TOML_KEY = /^[ \t\u00a0]*\w+[ \t\u00a0]*=[ \t\u00a0]*/gm;

const refuse = (message: string) => new Refusal("invalid", printable(message));
const has = (value: unknown, keys: string[]) =>
  isObject(value) && Object.keys(value).some((key) => keys.includes(plainKey(key)));

/** One task in an array makes all of it a batch, so that a bad item is reported and not passed over. */
function tasksIn(value: unknown, keys: string[]): unknown[] {
  if (Array.isArray(value)) return value.some((item) => has(item, keys)) ? value : [];
  if (has(value, keys)) return [value];
  return isObject(value) ? WRAPPERS.flatMap((key) => tasksIn(value[key], keys)) : [];
}

/** A Codex automation.toml, alone or in a code fence. It has no scheduleType, since it always holds a rule. */
function readToml(pasted: string) {
  // Text copied from a web page has no-break spaces, which TOML does not take for spaces.
  const text = pasted.replace(TOML_KEY, (key) => key.replaceAll("\u00a0", " "));
  const fences = [...text.matchAll(/^[ \t]*```.*$/gm)];
  const [open, close] = [fences[0], fences.at(-1)];
  const fenced = open && close && open !== close && open.index < text.search(TOML_KEY);
  try {
    const table = parseToml(fenced ? text.slice(open.index + open[0].length + 1, close.index) : text);
    const typed = has(table, ["scheduletype"]);
    return { ...(typed ? {} : { scheduleType: "recurring" }), ...table };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split("\n", 1)[0]?.replace("Invalid TOML document: ", "");
    throw refuse(`The TOML cannot be read at line ${error.line}, column ${error.column}: ${cause}.`);
  }
}

/** The items that the text offers as tasks, unchecked. */
export function findTasks(pasted: string): unknown[] {
  const text = pasted.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  // A prompt in either format can quote the other, so the one that starts first is the real one.
  const toml = text.search(TOML_LINE);
  const values: unknown[] = [];
  const batches: unknown[][] = [];
  for (const found of findJson(text)) {
    if (toml >= 0 && toml < found.start && !batches.length) break;
    if ("value" in found) {
      const batch = tasksIn(found.value, TASK_KEYS);
      if (batch.length) batches.push(batch);
      else values.push(found.value);
    } else if (MENTIONS_TASK.test(found.text) || (found.cutOff && toml < 0 && /\bname\b/.test(found.text))) {
      const line = text.slice(0, found.start).split("\n").length;
      throw refuse(`The JSON that starts on line ${line} cannot be read: ${found.fault}`);
    }
  }
  if (batches.length) return batches.flat();
  if (toml >= 0) return [readToml(text)];
  const named = values.flatMap((value) => tasksIn(value, ["name"]));
  if (named.length) return named;
  if (values.some((value) => isObject(value) && isObject(value.automations))) {
    throw refuse(
      "This is an automations.json, which holds no task to import. Its owner can share one with `xta export`.",
    );
  }
  if (text.includes("\0")) throw refuse("The text holds no task that can be read. Save the file as UTF-8.");
  throw refuse(
    "The text holds no task. A task is a JSON object with name, prompt, scheduleType and rrule or scheduledAt, or a Codex automation.toml.",
  );
}
