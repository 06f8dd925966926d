import type { Automation } from "../config/automation.ts";
import { exceedsSafe, foreignAuthor } from "../config/trust.ts";
import type { Content } from "../protocol/configuration.ts";
import { eventTypeOf } from "../protocol/event-types.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { View } from "../runner/workspace/view.ts";

// An approval covers what an automation runs, and not what it is fed. These are the ways around that.

const hasApprovedRights = ({ records }: View, automation: Automation) =>
  exceedsSafe(automation) && !foreignAuthor(records.trust, automation);

export function checkChange(view: View, old: Automation, next: Content | null) {
  // Such a guard denies, but has no approved version that could stay in force.
  if (old.enabled && old.entry.blocking === true && foreignAuthor(view.records.trust, old) === "sync") {
    throw new Refusal(
      "forbidden",
      `Nothing was saved. "${old.name}" is a guard from another machine. The user must first approve it with \`xta trust ${old.id}\`, or delete it.`,
    );
  }
  if (next && eventTypeOf(next.event) !== old.type && hasApprovedRights(view, old)) {
    throw new Refusal(
      "forbidden",
      `Nothing was saved. "${old.name}" has more than safe rights, which were granted for ${old.event}. Create a new automation for ${next.event}, which the user can approve, and delete this one.`,
    );
  }
}

export function checkTestData(automation: Automation, data: object = {}) {
  if (!Object.keys(data).length || !exceedsSafe(automation)) return;
  throw new Refusal(
    "forbidden",
    `"${automation.name}" has more than safe rights, so an agent cannot choose its event. Leave out "data", or let the user run \`xta test ${automation.id} --data JSON\`.`,
  );
}
