import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { closeSync } from "node:fs";
import type { Socket } from "node:net";
import type { Readable } from "node:stream";
import type { CommandAction } from "../../config/schema.ts";
import { messageOf, Refusal } from "../../protocol/refusal.ts";
import type { ActionResult } from "../../protocol/run.ts";
import { clip, collectOutput } from "../../rules/output.ts";
import type { Place } from "../place.ts";
import { openLogs } from "./command-logs.ts";
import { judge, type Plan, planCommand, SYSTEM_PATH } from "./command-plan.ts";
import type { ActionContext } from "./context.ts";
import { endProcessGroup, signalGroup, spawnGroup } from "./process.ts";
import { findProgram } from "./sandbox.ts";

const DEFAULT_TIMEOUT_MS = 60_000;
/** How long output is still read after the shell has exited, if a background child keeps the streams open. */
const DRAIN_MS = 200;
const QUOTED_BYTES = 500;

/** Node's pipes are sockets, which Linux refuses to open by a name such as /dev/stderr. These are real pipes. */
const REAL_PIPES = "exec < <(exec cat 2>/dev/null) > >(trap '' TERM; exec cat) 2> >(trap '' TERM; exec cat >&2); ";
const NAMES_A_STREAM = /\/dev\/(std(in|out|err)|fd\/[012])/;

let bash: string | undefined;

function start(plan: Plan, context: ActionContext) {
  bash ??= findProgram("bash", SYSTEM_PATH) ?? "bash";
  const script = NAMES_A_STREAM.test(plan.script) ? REAL_PIPES + plan.script : plan.script;
  const [program, ...args] = [...plan.prefix, bash, "--noprofile", "--norc", "-c", "--", script, "bash"];
  const files = openLogs(plan.logs);
  try {
    return spawnGroup(program as string, args, { cwd: context.cwd, env: { ...plan.env, ...context.variables }, files });
  } finally {
    files.forEach(closeSync);
  }
}

/** Collects a stream until the function that is returned is called. */
function capture(stream: Readable) {
  const collector = collectOutput();
  stream.setEncoding("utf8").on("data", collector.add);
  return () => {
    // Closing the stream would kill, by SIGPIPE, a background child that the command meant to leave running.
    if (!stream.destroyed) (stream as Socket).off("data", collector.add).resume().unref();
    return collector.text();
  };
}

/** Waits for the shell to exit, and ends its group first at the timeout or on `signal`. */
async function supervise(child: ChildProcessWithoutNullStreams, timeoutMs: number, signal: AbortSignal) {
  const closed = new Promise((resolve) => child.once("close", resolve));
  let stopped: { by: "timeout" | "signal"; ended: Promise<void> } | undefined;
  const stop = (by: "timeout" | "signal") => {
    stopped ??= { by, ended: endProcessGroup(child.pid as number) };
  };
  const abort = () => stop("signal");
  let timer = setTimeout(stop, timeoutMs, "timeout");
  signal.addEventListener("abort", abort);
  await new Promise((resolve) => child.once("exit", resolve));
  clearTimeout(timer);
  signal.removeEventListener("abort", abort);
  await stopped?.ended;
  // The immediate lets output that has already arrived be read, however late the timer fires.
  await Promise.race([closed, new Promise((resolve) => (timer = setTimeout(setImmediate, DRAIN_MS, resolve)))]);
  clearTimeout(timer);
  return stopped?.by;
}

async function execute(action: CommandAction, plan: Plan, context: ActionContext): Promise<ActionResult> {
  const child = start(plan, context);
  if (child.pid === undefined) throw (await once(child, "error"))[0];
  const timeoutMs = action.timeout ?? DEFAULT_TIMEOUT_MS;
  const [readOutput, readErrors] = [capture(child.stdout), capture(child.stderr)];
  const supervised = supervise(child, timeoutMs, context.signal);
  try {
    context.onProcessGroup(child.pid);
  } catch (error) {
    // A group that is not on record would outlive a crash.
    await endProcessGroup(child.pid);
    throw error;
  }
  child.stdin.end(context.stdin);
  const stoppedBy = await supervised;
  // A sandbox's right to write ends with its action. Its first process is in the group, and takes the rest with it.
  if (action.sandbox && !stoppedBy) signalGroup(child.pid, "SIGKILL");

  const stderr = readErrors();
  const seen = { output: readOutput(), ...(stderr && { stderr }), protection: plan.protection };
  const { exitCode, signalCode } = child;
  if (stoppedBy === "signal") return { ...seen, status: "cancelled", error: messageOf(context.signal.reason) };
  if (stoppedBy === "timeout")
    return { ...seen, status: "failed", error: `The command timed out after ${timeoutMs} ms.` };
  if (exitCode === null) return { ...seen, status: "failed", error: `The command was ended by ${signalCode}.` };
  if (exitCode === 0) return { ...seen, status: "succeeded", exitCode };
  const said = stderr.trim() ? `: ${clip(stderr.trim(), QUOTED_BYTES)}` : ".";
  if (plan.prefix.length > 0 && /^(bwrap|sandbox-exec): /.test(stderr)) {
    return { ...seen, status: "failed", error: `The sandbox could not start${said}` };
  }
  const error = `The ${action.gate ? "gate" : "command"} exited with status ${exitCode}${said}`;
  return { ...seen, status: action.gate ? "skipped" : "failed", exitCode, error };
}

export async function runCommand(action: CommandAction, context: ActionContext): Promise<ActionResult> {
  try {
    const plan = await planCommand(action, context);
    if (context.signal.aborted) return { status: "cancelled", output: "", error: messageOf(context.signal.reason) };
    if ("blocked" in plan) return { status: "blocked", output: "", error: plan.blocked };
    return await execute(action, plan, context);
  } catch (error) {
    const tooLong = (error as NodeJS.ErrnoException).code === "E2BIG";
    const cause = tooLong ? "it, or one of its variables, is longer than the system allows." : messageOf(error);
    return {
      status: "failed",
      output: "",
      error: error instanceof Refusal ? cause : `The command could not start: ${cause}`,
    };
  }
}

/** What `safe` has against the action in this folder, and so what `ask` needs an approval for. */
export function commandObjection(action: CommandAction, place: Place, cwd: string): string | undefined {
  try {
    return action.sandbox ? undefined : judge(action.command, place, cwd).blocked;
  } catch {
    // A log's folder cannot be read. No approval would help, and `runCommand` reports it.
    return undefined;
  }
}
