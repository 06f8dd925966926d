import { createHmac, randomBytes } from "node:crypto";
import { linkSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import type { AutomationEvent } from "../protocol/event.ts";
import type { Place } from "./place.ts";
import { readRecord, writeRecord } from "./private-files.ts";

export interface Identity {
  /** The runner's name. It is stored, because a laptop's host name changes with its network. */
  name: string;
  /** Never leaves the machine. */
  secret: string;
}

const fileOf = (place: Place) => join(place.privateDir, "machine.json");

export function identityOf(place: Place): Identity {
  const file = fileOf(place);
  const known = readRecord<Identity>(file);
  if (known) return known;
  const draft = `${file}.${process.pid}`;
  writeRecord(draft, { name: hostname().replace(/\.local$/, ""), secret: randomBytes(32).toString("base64url") });
  try {
    // Unlike a rename, this fails if another process has just made one.
    linkSync(draft, file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    rmSync(draft);
  }
  return identityOf(place);
}

export const renameRunner = (place: Place, name: string) =>
  void writeRecord(fileOf(place), { ...identityOf(place), name });

type Provable = Pick<AutomationEvent, "id" | "data"> & { type: string };

const proofOf = ({ secret }: Identity, { id, type, data }: Provable) =>
  createHmac("sha256", secret)
    .update(JSON.stringify([id, type, data.cwd]))
    .digest("base64url")
    .slice(0, 32);

/** Marks an event as this machine's, and as the next link of a chain if a run is sending it. */
export function fromThisMachine<T extends Provable>(place: Place, event: T) {
  const identity = identityOf(place);
  const depth = Math.abs(Number.parseInt(place.env.XIANTONG_DEPTH ?? "", 10)) || undefined;
  return {
    ...event,
    runner: identity.name,
    depth,
    proof: event.data.cwd === undefined ? undefined : proofOf(identity, event),
  };
}

/** Whether this machine itself gave the event its `cwd`. Nobody who lacks the secret can make that true. */
export const isOwnFolder = (identity: Identity, event: AutomationEvent) => event.proof === proofOf(identity, event);
