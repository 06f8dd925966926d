import { Refusal } from "../protocol/refusal.ts";
import type { Editor } from "../runner/tasks/editor.ts";
import type { Language } from "../share/warnings.ts";
import type { Call } from "./input.ts";

/** What one call of a tool has to work with. */
export interface Context {
  editor: Editor;
  /** The folder that the agent started the server in, which is its project. */
  cwd: string;
  language: Language;
}

/** Well under what agents let a tool return. */
const PAGE_BYTES = 24_000;

/** The rows from `offset` that fit a reply, and how to get the rest. Only those are made. */
export function page<T, Row>(
  items: T[],
  { offset = 0, limit = items.length }: Pick<Call, "offset" | "limit">,
  rowOf: (item: T, index: number) => Row,
) {
  const rows: Row[] = [];
  let bytes = 0;
  for (const [index, item] of items.slice(offset, offset + limit).entries()) {
    const row = rowOf(item, offset + index);
    bytes += Buffer.byteLength(JSON.stringify(row));
    if (bytes > PAGE_BYTES && rows.length) break;
    rows.push(row);
  }
  const end = offset + rows.length;
  return { rows, total: items.length, nextOffset: end < items.length ? end : undefined };
}

export const keysOf = ({ id, ids = [] }: Call) => [...(id ? [id] : []), ...ids];

export function neededKeys(call: Call) {
  const keys = keysOf(call);
  if (keys.length) return keys as [string, ...string[]];
  throw new Refusal("usage", `Mode "${call.mode}" needs "id": an automation's id or name. Mode "list" gives them.`);
}
