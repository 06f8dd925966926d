import { join } from "node:path";
import { lock } from "proper-lockfile";
import { Refusal } from "../../protocol/refusal.ts";
import type { Place } from "../place.ts";
import { makePrivateFolder } from "../private-files.ts";

/**
 * Takes turns with the other xta processes of this home. `file` is held for moments, around changes of the
 * workspace's files; `sync` for a whole exchange with the service, so that changes reach it in order.
 */
export async function withLock<T>(place: Place, name: "file" | "sync", work: () => T | Promise<T>): Promise<T> {
  makePrivateFolder(place.stateDir);
  const path = join(place.stateDir, name);
  const retries = { retries: name === "file" ? 300 : 1500, factor: 1.5, minTimeout: 2, maxTimeout: 40 };
  // A lock whose holder was killed is free again after `stale`.
  const release = await lock(path, { realpath: false, stale: 4000, retries, onCompromised: () => {} }).catch(
    (error) => {
      throw error.code === "ELOCKED"
        ? new Refusal("unavailable", "Another xta process has been busy with this workspace for too long.")
        : error;
    },
  );
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
