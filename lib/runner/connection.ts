import { join } from "node:path";
import type { Client, Connection } from "../client/client.ts";
import { nodeClient } from "../client/node-http.ts";
import type { Handover } from "../protocol/configuration.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { Place } from "./place.ts";
import { readRecord } from "./private-files.ts";

/** What `xta login` stores for a workspace. */
export interface Login {
  url: string;
  token: string;
  /** Where the doorbell is, if not where the service says; `off` for polling alone. */
  doorbell?: string;
  /** Schedules that the local service has stopped, until the new one has taken them over. */
  handover?: Handover;
}

/** What a running `xta up` or `xta runner` leaves for other commands to find it by. */
export interface Host {
  pid: number;
  command: "up" | "runner";
  url?: string;
  /** Opens every workspace of this `xta up`. Each start makes a new one. */
  key?: string;
}

export const loginFile = (place: Place) => join(place.stateDir, "login.json");
export const hostFile = (place: Place) => join(place.privateDir, "host.json");
export const readLogin = (place: Place) => readRecord<Login>(loginFile(place));

export function runningHost(place: Place): Host | undefined {
  const host = readRecord<Host>(hostFile(place));
  try {
    return host && process.kill(host.pid, 0) ? host : undefined;
  } catch {
    return undefined;
  }
}

export function localConnection(place: Place): Connection | undefined {
  const { url, key } = runningHost(place) ?? {};
  return url && key ? { url, token: key, workspace: place.workspace } : undefined;
}

/** The service that a workspace is logged in to, else this home's `xta up`. */
export function findService(place: Place): Connection {
  const login = readLogin(place);
  const connection = login
    ? { url: login.url, token: login.token, workspace: place.workspace }
    : localConnection(place);
  if (connection) return connection;
  throw new Refusal(
    "unavailable",
    "No service is running for this home. Start one with `xta up`, or use a deployed one with `xta login`.",
  );
}

export const clientFor = (place: Place): Client => nodeClient(findService(place));
