import type { Edit } from "../../config/edit-file.ts";
import { type Author, approve, type Pending, pendingApprovals } from "../../config/trust.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { quote } from "../../protocol/suggest.ts";
import { clientFor, readLogin } from "../connection.ts";
import type { Place } from "../place.ts";
import { editWorkspace, reload, settle, withRecords } from "./commit.ts";
import { withLock } from "./lock.ts";
import { syncWorkspace } from "./sync.ts";
import type { View } from "./view.ts";

export interface Saved {
  view: View;
  /** Why the service does not have the edit yet. The file does, and the runner sends it when it can. */
  unsynced?: string;
  /** Ids whose edit met another machine's, and is kept in a conflict. */
  conflicts: string[];
}

/** Brings the file and the workspace's service together, where the service can be reached. */
export async function syncIfPossible(place: Place, view?: View): Promise<Partial<Saved> & Pick<Saved, "conflicts">> {
  try {
    return await syncWorkspace(place, clientFor(place), readLogin(place), view);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { unsynced: error.message, conflicts: [] };
  }
}

/**
 * An edit by the CLI or by MCP: it changes `automations.json` as a hand would, and is in force when this resolves.
 * Pass the last view as `previous` to save compiling unchanged entries again.
 */
export async function saveEdits(
  place: Place,
  author: Exclude<Author, "sync">,
  plan: (view: View) => Edit[],
  previous?: View,
): Promise<Saved> {
  const view = await editWorkspace(place, author, plan, previous);
  return { view, ...(await syncIfPossible(place, view)) };
}

/** Approves exactly what was shown. If any of it has changed since, nothing is approved. */
export const approveShown = (place: Place, shown: Pending[], wholeWorkspace?: boolean) =>
  withLock(place, "file", () => {
    const view = reload(place);
    const { trust } = view.records;
    const seals = new Set(pendingApprovals(trust, view.compiled).map(({ id, seal }) => `${seal} ${id}`));
    const changed = shown.find(({ id, seal }) => !seals.has(`${seal} ${id}`));
    if (changed)
      throw new Refusal("conflict", `${quote(changed.id)} has changed since it was shown. Nothing was approved.`);
    const next = { ...approve(trust, shown), wholeWorkspace: wholeWorkspace ?? trust.wholeWorkspace };
    settle(place, withRecords(place, view, { ...view.records, trust: next }));
  });
