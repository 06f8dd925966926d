import { writeSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import type { Log } from "../protocol/log.ts";
import { Refusal } from "../protocol/refusal.ts";
import { type Host, hostFile } from "../runner/connection.ts";
import { hasLogins, occupyHome, serveWorkspaces } from "../runner/home.ts";
import { renameRunner } from "../runner/identity.ts";
import { writeRecord } from "../runner/private-files.ts";
import type { Cli } from "./cli.ts";

export interface HostOptions {
  poll: number;
  name?: string;
}

function write(line: string) {
  try {
    writeSync(2, `${new Date().toISOString()} ${line}\n`);
  } catch {
    // Runs go on when nobody reads the log, or its disk is full.
  }
}

export const log: Log = { info: write, warn: (message) => write(`WARNING ${message}`) };

/** Keeps a host going until a signal stops it. A second signal ends it at once. */
export async function stayUp(start: () => Promise<{ stop(): Promise<void> }>) {
  // On a machine with much memory, V8 lets a busy process's heap grow to twice what this keeps it at, for a tenth more speed.
  for (const flag of ["--semi-space-growth-factor=1", "--heap-growing-percent=100"]) setFlagsFromString(flag);
  const signalled = Promise.withResolvers<void>();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, signalled.resolve);
  const host = await start();
  await signalled.promise;
  await host.stop();
  process.exit(0);
}

export const runner = ({ place }: Cli, { poll, name }: HostOptions) =>
  stayUp(async () => {
    if (!hasLogins(place))
      throw new Refusal(
        "invalid",
        "No workspace here is logged in to a service. Run `xta login URL` first, or use `xta up`.",
      );
    const leave = await occupyHome(place);
    if (name) renameRunner(place, name);
    writeRecord(hostFile(place), { pid: process.pid, command: "runner" } satisfies Host);
    const workspaces = serveWorkspaces(place, log, { pollMs: poll * 1000 });
    return { stop: () => workspaces.stop().then(leave) };
  });
