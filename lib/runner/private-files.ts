import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, Refusal } from "../protocol/refusal.ts";

/** Stamped on each of the machine's own files. A later format gets a migration in `readRecord`. */
export const MACHINE_FORMAT = 1;

/** What `read` gives, or undefined where its file or folder does not exist. */
export function ifExists<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

/** Changes whenever the file does. */
export function stampOf(path: string) {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "missing";
}

export const makePrivateFolder = (path: string) => void mkdirSync(path, { recursive: true, mode: 0o700 });

interface Replacing {
  mode?: number;
  /** Waits for the disk, so that a power cut leaves the old file or the new one. */
  flush?: boolean;
  /** Asked at the last moment; the file is left as it is on a no. */
  mayReplace?(): boolean;
}

/** Replaces a file in one step: a reader sees all of the old one or all of the new one. */
export function replaceFile(path: string, text: string, { mode = 0o600, flush = false, mayReplace }: Replacing = {}) {
  const temporary = `${path}.${process.pid}.tmp`;
  makePrivateFolder(dirname(path));
  try {
    writeFileSync(temporary, text, { mode, flush });
    if (mayReplace?.() === false) return false;
    renameSync(temporary, path);
    return true;
  } finally {
    rmSync(temporary, { force: true });
  }
}

export const writeRecord = (path: string, record: object, options?: Replacing) =>
  replaceFile(path, JSON.stringify({ format: MACHINE_FORMAT, ...record }), { flush: true, ...options });

export function readRecord<T>(path: string): T | undefined {
  const text = ifExists(() => readFileSync(path, "utf8"));
  if (text === undefined) return undefined;
  try {
    const { format, ...record } = JSON.parse(text);
    if (format === MACHINE_FORMAT) return record;
    throw new Error(`it has format ${format}, and this xta reads format ${MACHINE_FORMAT}`);
  } catch (error) {
    throw new Refusal("internal", `Cannot read ${path}: ${messageOf(error)}`);
  }
}
