import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { Place } from "../place.ts";

const KILL_AFTER_MS = 5000;
const POLL_MS = 20;

/**
 * Starts a program as the leader of a new process group, whose id is the child's `pid`, with its three standard
 * streams piped. `files` are open descriptors, which it gets as 3, 4 and so on.
 */
export function spawnGroup(
  program: string,
  args: string[],
  options: { cwd: string; env: Record<string, string | undefined>; files?: number[] },
): ChildProcessWithoutNullStreams {
  const { cwd, env, files = [] } = options;
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ["pipe", "pipe", "pipe", ...files] });
  // A program is free to exit without reading its input.
  child.stdin?.on("error", () => {});
  return child as ChildProcessWithoutNullStreams;
}

/** Whether the group still had a process that this user may signal. */
export function signalGroup(pid: number, signal: NodeJS.Signals | 0) {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}

/** Sends SIGTERM to a process group, and SIGKILL 5 s later if anything is left of it. */
export async function endProcessGroup(pid: number): Promise<void> {
  // To kill(2), 0 and -1 mean the caller's own group and every process.
  if (!Number.isInteger(pid) || pid <= 1 || !signalGroup(pid, "SIGTERM")) return;
  for (const end = performance.now() + KILL_AFTER_MS; performance.now() < end; ) {
    await sleep(POLL_MS);
    if (!signalGroup(pid, 0)) return;
  }
  signalGroup(pid, "SIGKILL");
}

/** The user's environment without the product's token, webhook secrets, and the variables of any earlier event. */
export function userEnvironment(place: Place): Record<string, string> {
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(place.env)) {
    if (value !== undefined && !name.startsWith("XIANTONG_")) env[name] = value;
  }
  env.XIANTONG_HOME = place.home;
  return env;
}
