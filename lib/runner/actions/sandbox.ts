import { execFile } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute } from "node:path";
import { promisify } from "node:util";
import { MINUTE } from "../../protocol/limits.ts";
import type { Place } from "../place.ts";
import { isWithin, type Layer, outermost, realPath } from "./sandbox-paths.ts";

export type SandboxKind = "bubblewrap" | "sandbox-exec";

export interface Sandbox {
  kind: SandboxKind;
  program: string;
}

/** What a command may do besides reading. Paths are real ones. */
export interface Confinement {
  cwd: string;
  hidden: string[];
  layers: Layer[];
  network: boolean;
  /** Files that it gets as open descriptors. */
  logs: string[];
  /**
   * Set for a command that has not passed the allowlist, and so could ask a service to act for it. It loses the folders
   * in which services keep their sockets, apart from these paths.
   */
  keep?: string[];
}

const SOCKET_FOLDERS = ["/tmp", "/var/tmp", "/run"];

function bubblewrapArguments({ cwd, hidden, layers, network, keep }: Confinement): string[] {
  // Without --die-with-parent, which would turn a timeout's SIGTERM into an immediate SIGKILL.
  const args = ["--unshare-all", "--cap-drop", "ALL", "--ro-bind", "/", "/"];
  if (network) args.push("--share-net");
  if (keep) {
    const emptied = SOCKET_FOLDERS.filter((folder) => existsSync(folder)).map(realPath);
    for (const folder of emptied) args.push("--tmpfs", folder);
    const needed = [...new Set([cwd, ...keep, ...(network ? [realPath("/etc/resolv.conf")] : [])])];
    const lost = needed.filter((path) => emptied.some((folder) => isWithin(path, folder)));
    for (const path of outermost(lost)) args.push("--ro-bind-try", path, path);
  }
  for (const { path, writable } of layers) args.push(writable ? "--bind" : "--ro-bind", path, path);
  args.push("--dev", "/dev", "--proc", "/proc");
  for (const path of hidden) {
    args.push(
      ...(statSync(path).isDirectory() ? ["--tmpfs", path, "--remount-ro", path] : ["--ro-bind", "/dev/null", path]),
    );
  }
  return [...args, "--chdir", cwd, "--"];
}

/** In a Seatbelt profile the last rule that matches decides. */
function seatbeltProfile({ hidden, layers, network, logs, keep }: Confinement): string {
  const rule = (text: string, filter: string) => (path: string) => `(${text} (${filter} ${JSON.stringify(path)}))`;
  return [
    "(version 1) (allow default) (deny file-write*)",
    '(allow file-write-data (literal "/dev/null") (subpath "/dev/fd"))',
    "(deny process-info* (target others)) (deny signal (target others)) (allow process-info* signal (target same-sandbox))",
    "(deny network*)",
    ...(network ? ['(allow network* (local ip) (remote ip) (literal "/private/var/run/mDNSResponder"))'] : []),
    ...(keep
      ? ["(deny appleevent-send lsopen job-creation)", rule("allow file-write*", "subpath")(realPath(tmpdir()))]
      : []),
    ...layers.map(({ path, writable }) => rule(`${writable ? "allow" : "deny"} file-write*`, "subpath")(path)),
    ...layers.map(({ path }) => rule("deny file-write-unlink", "literal")(path)),
    ...logs.map(rule("allow file-write-data", "literal")),
    ...hidden.map(rule("deny file-read* file-write*", "subpath")),
  ].join("\n");
}

/** The words that go before a program to run it confined. */
export function sandboxPrefix({ kind, program }: Sandbox, confinement: Confinement): [string, ...string[]] {
  return kind === "bubblewrap"
    ? [program, ...bubblewrapArguments(confinement)]
    : [program, "-p", seatbeltProfile(confinement)];
}

/** The first program of that name in a PATH. Relative entries are passed over: they depend on the current folder. */
export function findProgram(name: string, path: string): string | undefined {
  const candidates = path
    .split(":")
    .filter((folder) => isAbsolute(folder))
    .map((folder) => `${folder}/${name}`);
  return candidates.find((candidate) => existsSync(candidate));
}

/** Containers and some distributions have bubblewrap but forbid the namespaces that it needs, so it is tried. */
async function probe(path: string): Promise<Sandbox | undefined> {
  const kind = process.platform === "darwin" ? "sandbox-exec" : "bubblewrap";
  const program = kind === "bubblewrap" ? findProgram("bwrap", path) : "/usr/bin/sandbox-exec";
  if (!program) return undefined;
  const sandbox = { kind, program } as const;
  const [, ...args] = sandboxPrefix(sandbox, { cwd: "/", hidden: [], layers: [], logs: [], network: false });
  return promisify(execFile)(program, [...args, "/bin/sh", "-c", ":"], { env: {}, timeout: 10_000 }).then(
    () => sandbox,
    () => undefined,
  );
}

const probes = new Map<string, Promise<Sandbox | undefined>>();

export function findSandbox(env: Place["env"]): Promise<Sandbox | undefined> {
  const path = env.PATH ?? "/usr/bin:/bin";
  const known = probes.get(path);
  if (known) return known;
  const probing = probe(path);
  probes.set(path, probing);
  // One failure must not leave a runner unconfined for the rest of its life.
  probing.then((sandbox) => sandbox ?? setTimeout(() => probes.delete(path), MINUTE).unref());
  return probing;
}

/** The OS sandbox that works on this machine, if any. */
export const sandboxKind = async (env: Place["env"]) => (await findSandbox(env))?.kind;
