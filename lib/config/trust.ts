import type { Content, Item } from "../protocol/configuration.ts";
import { fingerprint, isObject } from "../protocol/digest.ts";
import { eventTypeOf, isAgentEvent } from "../protocol/event-types.ts";
import { DAY } from "../protocol/limits.ts";
import type { Automation } from "./automation.ts";
import type { Compiled } from "./validate.ts";

/** Who made an edit: a person on this machine, an agent through MCP, or another machine or console through sync. */
export type Author = "user" | "agent" | "sync";

/** A blocking automation as it is in force, which is not always as the file has it. */
export interface Guard extends Item {
  zone: string | undefined;
  /** Who changed or removed it in the file. It stays in force as it was until that is approved. */
  heldAgainst?: Author;
}

/**
 * One machine's records for one workspace. What is in the file is trusted unless it is listed as foreign,
 * and whoever writes something foreign into the file lists it first.
 */
export interface Trust {
  /** By `trustKey`. */
  foreign: Record<string, { by: Author; goneAt?: number }>;
  guards: Guard[];
  /** Keys of this machine's own edits that lost a sync conflict. They are trusted if they come back. */
  setAside: string[];
  /** This machine trusts whatever sync brings. */
  wholeWorkspace?: boolean;
}

export const NO_RECORDS: Trust = { foreign: {}, guards: [], setAside: [] };

/** Exactly what an approval covers: the actions, the mode and the folders. */
export function whatRuns({ event, entry }: Content) {
  const type = eventTypeOf(event);
  const hasFolders = Array.isArray(entry.cwds) ? entry.cwds.length > 0 : entry.cwds !== undefined;
  const cwds = hasFolders ? entry.cwds : type && isAgentEvent(type) ? "the agent's folder" : "the workspace's folder";
  return { actions: entry.actions, permissionMode: entry.permissionMode ?? "safe", cwds };
}

const keys = new WeakMap<Item, string>();

export function trustKey(item: Item) {
  if (!keys.has(item)) keys.set(item, `${fingerprint(whatRuns(item))} ${item.id}`);
  return keys.get(item) as string;
}

const contentOf = (key: string) => key.slice(0, key.indexOf(" "));
export const idOfTrustKey = (key: string) => key.slice(key.indexOf(" ") + 1);

/** Who wrote an automation, if it still needs approval on this machine. */
export const foreignAuthor = (trust: Trust, item: Item) => trust.foreign[trustKey(item)]?.by;

export const untrustedReason = (by: Author, id: string) =>
  `It ${by === "agent" ? "was set up by an agent with more than safe rights" : "was written on another machine"}, and needs approval here: run \`xta trust ${id}\`.`;

export function exceedsSafe({ entry }: Content) {
  const isMore = (action: unknown) => isObject(action) && (action.type === "webhook" || action.sandbox !== undefined);
  return (entry.permissionMode ?? "safe") !== "safe" || !Array.isArray(entry.actions) || entry.actions.some(isMore);
}

const isGuard = (automation: Automation | undefined): automation is Automation =>
  Boolean(automation?.enabled && automation.rule?.entry.blocking);

export const dependsOnZone = ({ entry }: Content) => Boolean(entry.conditions ?? entry.validFrom ?? entry.validUntil);

/** All that decides when a guard applies and what it does. */
function guardPrint({ event, entry }: Content, zone: string | undefined) {
  const { name: _name, enabled: _enabled, ...rest } = entry;
  return fingerprint([event, rest, dependsOnZone({ event, entry }) ? zone : undefined]);
}

function standsUnchanged(guard: Guard, { byId, zone }: Compiled) {
  const automation = byId.get(guard.id);
  return isGuard(automation) && guardPrint(automation, zone) === guardPrint(guard, guard.zone);
}

/** The records after `author` has changed the automations `ids`. They must be stored before the file is. */
export function recordEdits(trust: Trust, author: Author, ids: string[], before: Compiled, after: Compiled): Trust {
  const foreign = { ...trust.foreign };
  const believed = author === "user" || (author === "sync" && trust.wholeWorkspace);
  const current = Object.entries(trust.foreign).filter(([, { goneAt }]) => !goneAt);
  const awaiting = new Map(current.map(([key, record]) => [contentOf(key), record]));
  // Not just `ids`: an entry whose id is unusable turns up under another.
  for (const next of after.automations) {
    const old = before.byId.get(next.id);
    if (old === next || (old && trustKey(old) === trustKey(next))) continue;
    const key = trustKey(next);
    let by: Author | undefined;
    if (author === "sync") by = believed || trust.setAside.includes(key) ? undefined : author;
    else {
      // Neither a copy nor an agent's small change makes foreign content the machine's own.
      by = awaiting.get(contentOf(key))?.by;
      if (author === "agent") by ??= (old && foreignAuthor(trust, old)) || (exceedsSafe(next) ? author : undefined);
    }
    if (by) foreign[key] = { by };
    else if (author !== "agent") delete foreign[key];
  }
  const guards = trust.guards.map((guard) => {
    // Enabling or renaming what a foreign edit left behind is no approval of it. Deleting it leaves nothing to approve.
    if (author === "user")
      return ids.includes(guard.id) && !after.byId.has(guard.id) ? { ...guard, heldAgainst: undefined } : guard;
    const isTouched = ids.includes(guard.id) || before.zone !== after.zone;
    return believed || !isTouched || standsUnchanged(guard, after)
      ? guard
      : { ...guard, heldAgainst: guard.heldAgainst ?? author };
  });
  return { ...trust, foreign, guards };
}

/** The records brought up to date with the file. `isUnreadable` says where a guard may only seem to be gone. */
export function observe(trust: Trust, compiled: Compiled, isUnreadable: (guard: Guard) => boolean, now: number): Trust {
  const guards = new Map<string, Guard>();
  for (const guard of trust.guards) {
    const automation = compiled.byId.get(guard.id);
    const isBroken = automation ? !automation.rule : isUnreadable(guard);
    if (standsUnchanged(guard, compiled)) guards.set(guard.id, { ...guard, heldAgainst: undefined });
    else if (guard.heldAgainst || isBroken) guards.set(guard.id, guard);
  }
  for (const automation of compiled.automations.filter(isGuard)) {
    const { id, event, entry } = automation;
    if (!guards.has(id) && !foreignAuthor(trust, automation)) guards.set(id, { id, event, entry, zone: compiled.zone });
  }
  // A record outlives its entry for a day, since an editor may still hold that text and save it again.
  const isCurrent = (key: string) => {
    const automation = compiled.byId.get(idOfTrustKey(key));
    return automation !== undefined && trustKey(automation) === key;
  };
  const foreign = Object.entries(trust.foreign).flatMap(([key, { by, goneAt = now }]) => {
    if (isCurrent(key)) return [[key, { by }] as const];
    return now - goneAt < DAY ? [[key, { by, goneAt }] as const] : [];
  });
  return { ...trust, foreign: Object.fromEntries(foreign), guards: [...guards.values()] };
}

/** One thing that `xta trust` can approve. `seal` identifies it exactly as it was shown. */
export interface Pending {
  id: string;
  by: Author;
  /** As the file has it now; absent where a guard was deleted. */
  automation?: Automation;
  /** Whether what it runs is what needs approval. */
  untrusted: boolean;
  /** The guard that stays in force until then. */
  held?: Guard;
  seal: string;
}

export function pendingApprovals(trust: Trust, { automations, byId, zone }: Compiled): Pending[] {
  const held = new Map(trust.guards.filter((guard) => guard.heldAgainst).map((guard) => [guard.id, guard]));
  const untrusted = Object.keys(trust.foreign).length
    ? automations.filter((automation) => foreignAuthor(trust, automation))
    : [];
  return [...new Set([...untrusted.map(({ id }) => id), ...held.keys()])].map((id) => {
    const [automation, guard] = [byId.get(id), held.get(id)];
    const author = automation && foreignAuthor(trust, automation);
    const seal = fingerprint([automation?.event, automation?.entry, guard, zone]);
    return {
      id,
      by: (author ?? guard?.heldAgainst) as Author,
      automation,
      untrusted: Boolean(author),
      held: guard,
      seal,
    };
  });
}

export function approve(trust: Trust, approved: Pending[]): Trust {
  const foreign = { ...trust.foreign };
  for (const { automation } of approved) if (automation) delete foreign[trustKey(automation)];
  const lifted = new Set(approved.filter(({ held }) => held).map(({ id }) => id));
  return { ...trust, foreign, guards: trust.guards.filter(({ id }) => !lifted.has(id)) };
}
