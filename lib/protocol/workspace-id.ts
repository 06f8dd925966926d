import { Refusal } from "./refusal.ts";

const UNICODE_ID = String.raw`^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,63}$`;

/** An id is a folder's name on a machine and part of a key in the store. */
export const isWorkspaceId = (id: string) =>
  // Unicode classes are slow to compile, and `xta hook` comes here on every tool call.
  /^\w[\w.-]{0,63}$/.test(id) || new RegExp(UNICODE_ID, "u").test(id);

export function checkWorkspaceId(id: string) {
  if (isWorkspaceId(id)) return;
  throw new Refusal(
    "usage",
    `${JSON.stringify(id.slice(0, 80))} is not a workspace id: use up to 64 letters, digits, "_", "." and "-".`,
  );
}
