import type { Content } from "../../protocol/configuration.ts";
import type { AutomationView } from "../../protocol/messages.ts";
import type { Refusal } from "../../protocol/refusal.ts";
import { sameJson } from "../entry.ts";
import { client } from "../session.ts";

export interface Draft extends Content {
  id: string;
  /** The version that the edit began from; none for a new automation. */
  base?: string;
  /** The JSON view's text, while that view is open. */
  json?: string;
}

/** A save met someone else's edit. `theirs` is null where that was a deletion. */
export interface Clash {
  theirs: AutomationView | null;
}

export async function saveDraft({ id, base, event, entry }: Draft): Promise<Clash | undefined> {
  try {
    await client.call("edit", { changes: [{ id, bases: base ? [base] : [], next: { event, entry } }] });
    return undefined;
  } catch (error) {
    if ((error as Refusal).code !== "conflict") throw error;
    const theirs = await client.call("getAutomation", { id }).catch((refusal: Refusal) => {
      if (refusal.code === "not_found") return null;
      throw refusal;
    });
    // The conflict is another one, such as a workspace that has moved.
    if (theirs?.version === base) throw error;
    // An earlier try got through, and only its answer was lost.
    return theirs?.event === event && sameJson(theirs.entry, { id, ...entry }) ? undefined : { theirs };
  }
}
