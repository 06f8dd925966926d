import { closeSync, constants, existsSync, fstatSync, lstatSync, openSync, type Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf, Refusal } from "../../protocol/refusal.ts";
import { blockedMessage } from "../../rules/safe/objection.ts";
import type { Place } from "../place.ts";
import { isWithin, realPath } from "./sandbox-paths.ts";

const { O_APPEND, O_CREAT, O_NOFOLLOW, O_NONBLOCK, O_WRONLY } = constants;

/** Where bash would append. The path is not normalised first, since `..` after a link leaves the link's target. */
export function logPath(log: string, place: Place, cwd: string): string {
  const path = log.startsWith("~/") ? place.userHome + log.slice(1) : log.startsWith("/") ? log : `${cwd}/${log}`;
  return join(realPath(dirname(path)), basename(path));
}

const isPlainFile = (stats: Stats) => stats.isFile() && stats.nlink <= 1;

/** Why `safe` may not append to this log, which is at `path`. */
export function logObjection(log: string, path: string, place: Place, hidden: string[]): string | undefined {
  if ([realPath(place.privateDir), ...hidden].some((folder) => isWithin(path, folder))) {
    return blockedMessage(`>> ${log}`, "writes among credentials or xta's own files", "Choose another folder");
  }
  const stats = existsSync(`${dirname(path)}/`) ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
  if (stats && !isPlainFile(stats)) {
    return blockedMessage(`>> ${log}`, "writes to a link, or to something that is not a file", "Name a plain file");
  }
  return undefined;
}

/**
 * Opens logs for a command to inherit. The sandbox then needs no writable path at all, and a link that appears after
 * the check is not followed.
 */
export function openLogs(paths: string[]): number[] {
  const files: number[] = [];
  try {
    for (const path of paths) {
      const file = openSync(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK);
      files.push(file);
      if (!isPlainFile(fstatSync(file))) throw new Error(`${path} is not a plain file`);
    }
    return files;
  } catch (error) {
    files.forEach(closeSync);
    throw new Refusal("invalid", `The log cannot be opened: ${messageOf(error)}`);
  }
}
