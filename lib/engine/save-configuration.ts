import { randomUUID } from "node:crypto";
import { SCHEDULE_KEYS } from "../config/check-entry.ts";
import type { Shared, Versioned } from "../config/merge.ts";
import type { CatalogueNames } from "../protocol/catalogue.ts";
import type { Content, Handover } from "../protocol/configuration.ts";
import { digest, fingerprint } from "../protocol/digest.ts";
import { HOUR, LIMITS } from "../protocol/limits.ts";
import { messageOf, Refusal } from "../protocol/refusal.ts";
import {
  type Configuration,
  compileConfiguration,
  type Head,
  loadConfiguration,
  type Saved,
  swapConfiguration,
} from "./configuration.ts";
import { scheduleName } from "./cursor.ts";
import { iso, ring, type Workspace } from "./engine.ts";
import { reconcileSchedules } from "./reconcile-schedules.ts";

/** The file's limit, with room for what the service adds and for unsettled conflicts. */
const MOST_LENGTH = 2.5 * LIMITS.fileBytes;

/** The file's limit, with room for ids that could not be written back. */
const MOST_ENTRY_BYTES = LIMITS.fileBytes + 20 * LIMITS.automations;
const REMEMBERED_TAGS = 500;

const entryBytes = ({ contents }: Configuration) =>
  Buffer.byteLength(JSON.stringify(contents.items.map(({ entry }) => entry)));

export interface Revision {
  shared: Shared;
  zone?: string;
  catalogue?: CatalogueNames;
  handover?: Handover;
  savedAgoMs?: number;
  movedTo?: string;
  paused?: { id: string; reason: string };
}

/** The stamp of a change that the service itself makes on top of `head`. */
export const authorOf = (workspace: Workspace, head: Head) => ({
  at: iso(workspace.now()),
  revision: head.revision + 1,
});

/** The stored anchor, where an edit leaves the schedule's rule as it was. */
export function keptAnchor(old: Saved | undefined, next: Content) {
  const ruleOf = ({ entry }: Content) => JSON.stringify(SCHEDULE_KEYS.map((key) => entry[key]));
  return old && ruleOf(old) === ruleOf(next) ? old.anchor : undefined;
}

/** The one way in which a configuration changes. `revise` gives undefined for no change, and is asked again after a lost race. */
export async function saveConfiguration(
  workspace: Workspace,
  revise: (current: Configuration) => Revision | undefined,
) {
  for (let attempt = 0; attempt < 10; attempt++) {
    const previous = await loadConfiguration(workspace);
    const revision = revise(previous);
    if (!revision) return { previous, current: previous };
    const next = build(workspace, previous, revision);
    const text = JSON.stringify(next.contents);
    if (next.automations.length > LIMITS.automations) {
      throw new Refusal(
        "too_large",
        `The workspace would have ${next.automations.length} automations; the limit is ${LIMITS.automations}.`,
      );
    }
    // Each machine must be able to hold the merged whole in its file.
    const outgrowsFile =
      text.length > LIMITS.fileBytes / 3 && entryBytes(next) > Math.max(MOST_ENTRY_BYTES, entryBytes(previous));
    if (outgrowsFile || text.length > MOST_LENGTH)
      throw new Refusal("too_large", "The workspace's automations would be larger than the limit of 1 MiB.");
    const current = await swapConfiguration(workspace, previous.head, next, text);
    if (!current) continue;
    await ring(workspace, { revision: current.head.revision });
    if (current.head.untidy) {
      await reconcileSchedules(workspace, current, previous.head.untidy ? undefined : previous).catch((error) =>
        workspace.log.warn(`the sweeper will finish updating the schedules: ${messageOf(error)}`),
      );
    }
    return { previous, current };
  }
  throw new Refusal("unavailable", "Too many edits are arriving at once. Try again.");
}

function build(workspace: Workspace, previous: Configuration, revision: Revision): Configuration {
  const now = workspace.now();
  const handed = new Map(revision.handover?.map((schedule) => [schedule.id, schedule]));
  // A one-off whose time came between its saving and this sync still gets its run or its record.
  const savedAt = ({ entry }: Versioned) => now - (entry.scheduledAt ? (revision.savedAgoMs ?? 0) : 0);
  const items = revision.shared.items.map((item): Saved => {
    const old = previous.saved.get(item.id);
    if (old?.version === item.version) return { ...old };
    const anchor = keptAnchor(old, item) ?? handed.get(item.id)?.anchor ?? savedAt(item);
    const reason = revision.paused?.id === item.id ? revision.paused.reason : old?.pausedReason;
    const pausedReason = item.entry.enabled === false ? reason : undefined;
    return { ...item, createdAt: old?.createdAt ?? now, updatedAt: now, anchor, timing: old?.timing, pausedReason };
  });
  const head = {
    ...previous.head,
    instance: previous.head.instance || randomUUID(),
    revision: previous.head.revision + 1,
    savedAt: now,
    zone: previous.head.zone ?? revision.zone,
    movedTo: revision.movedTo,
    auditAt: previous.head.auditAt || now + HOUR,
  };
  const tags = [randomUUID().slice(0, 8), ...previous.contents.tags].slice(0, REMEMBERED_TAGS);
  const catalogue = revision.catalogue ?? previous.contents.catalogue;
  const next = compileConfiguration(head, { ...revision.shared, items, catalogue, tags }, previous);

  // A timing keeps its schedule for as long as it is unchanged; any other gets a new one, under a new name.
  const returning = previous.head.movedTo !== undefined && revision.movedTo === undefined;
  for (const item of items) {
    const automation = next.byId.get(item.id);
    const schedule = automation?.enabled ? automation.rule?.schedule : undefined;
    if (schedule && item.timing && !returning && schedule === previous.byId.get(item.id)?.rule?.schedule) continue;
    const key = schedule && digest(fingerprint(schedule.timing));
    if (key === item.timing?.key && !returning) continue;
    const since = Math.min(
      now,
      handed.get(item.id)?.through ?? (previous.saved.get(item.id)?.anchor === item.anchor ? now : savedAt(item)),
    );
    item.timing = key ? { key, since, name: scheduleName(workspace.id, item.id, key, head.revision) } : undefined;
    head.untidy = true;
  }
  if (previous.contents.items.some(({ id, timing }) => timing && !next.saved.has(id))) head.untidy = true;
  return next;
}
