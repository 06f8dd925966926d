import type { Change, Conflict, Content, Item } from "../protocol/configuration.ts";
import { digest, fingerprint } from "../protocol/digest.ts";
import { Refusal } from "../protocol/refusal.ts";
import { quote } from "../protocol/suggest.ts";

/** Identifies one version of an entry. */
export const versionOf = (content: Content | null | undefined) =>
  content ? fingerprint([content.event, content.entry]) : ABSENT;
export const ABSENT = "-";
const REMEMBERED_DELETIONS = 5000;

export interface Versioned extends Item {
  version: string;
  /** Its first version. A machine that joins with just that has edited nothing. */
  origin: string;
  /** The revision that gave it this version, and the machine that did. */
  revision: number;
  machine?: string;
}

/** The configuration that all machines of a workspace share. */
export interface Shared {
  items: Versioned[];
  /** A machine deletes only what is listed here, never what a service merely lacks. */
  deleted: string[];
  conflicts: Conflict[];
}

/** Who makes changes and when, the revision that they make, and the last one that their maker has heard of. */
interface Stamp {
  /** The runner's name, and an id that no other machine shares. */
  from?: string;
  machine?: string;
  at: string;
  revision: number;
  seen?: number;
}

/**
 * The service's half of the three-way merge. A change applies where its base is the version in force.
 * Otherwise that version stays and the change is kept in a conflict, except that an edit outlives a deletion.
 * Applying the same changes again alters nothing.
 */
export function applyChanges(shared: Shared, changes: Change[], by: Stamp) {
  const items = new Map(shared.items.map((item) => [item.id, item]));
  const deleted = new Set(shared.deleted);
  const conflicts = new Map(shared.conflicts.map((conflict) => [conflict.id, conflict]));
  const clashed: string[] = [];
  let changed = false;
  const keep = (automationId: string, other: Content | null, from?: string) => {
    const id = digest(automationId, versionOf(other)).slice(0, 8);
    changed ||= !conflicts.has(id);
    if (!conflicts.has(id)) conflicts.set(id, { id, automationId, other, from, at: by.at });
    clashed.push(automationId);
  };
  for (const { id, bases, next } of changes) {
    const current = items.get(id);
    const version = versionOf(next);
    if (version === (current?.version ?? ABSENT)) continue;
    // A repeat still names the version that it first replaced, and someone else may since have gone back to that.
    const isUndone =
      bases.length > 1 &&
      current?.version === bases[0] &&
      current?.machine !== by.machine &&
      (current?.revision ?? 0) > (by.seen ?? by.revision);
    if (current && (isUndone || !bases.includes(current.version))) {
      const isNewcomer = bases.every((base) => base === ABSENT || base === version) && version === current.origin;
      if (!isNewcomer) keep(id, next, by.from);
      continue;
    }
    changed = true;
    if (!next) {
      items.delete(id);
      deleted.add(id);
      continue;
    }
    if (deleted.delete(id) && bases.length && !bases.includes(ABSENT)) keep(id, null);
    items.set(id, {
      id,
      event: next.event,
      entry: next.entry,
      version,
      origin: current?.origin ?? version,
      revision: by.revision,
      machine: by.machine,
    });
  }
  // A conflict whose other side has since been put in force needs no settling.
  const open = [...conflicts.values()].filter(
    ({ automationId, other }) => versionOf(other) !== (items.get(automationId)?.version ?? ABSENT),
  );
  const merged: Shared = {
    items: [...items.values()],
    deleted: [...deleted].slice(-REMEMBERED_DELETIONS),
    conflicts: open,
  };
  return { merged, changed, clashed };
}

/** Refuses changes that were made on a version which is no longer the one in force. */
export function refuseStale(changes: Change[], inForce: (id: string) => string) {
  const stale = changes.find(({ id, bases }) => !(bases.length ? bases : [ABSENT]).includes(inForce(id)));
  if (stale)
    throw new Refusal(
      "conflict",
      `${quote(stale.id)} has been changed by someone else in the meantime. Nothing was saved.`,
    );
}

/** The versions of an entry that the service may hold: one, or several while a change is unconfirmed. */
export interface Known {
  event: string;
  versions: string[];
}

export type Base = Map<string, Known>;

/** A machine's file, as far as sync cares. */
export interface Copy {
  items: Map<string, Content & { version: string }>;
  /** Whether the file's text leaves this entry's state unknown, so that sync must leave it alone. */
  isUnreadable(id: string, event: string): boolean;
}

/** What a machine has to send, and the base to store *before* it does, since the reply may be lost. */
export function planPush(copy: Copy, base: Base) {
  const changes: Change[] = [];
  const pending: Base = new Map(base);
  for (const id of new Set([...copy.items.keys(), ...base.keys()])) {
    const [local, known] = [copy.items.get(id), base.get(id)];
    const [version, event] = [local?.version ?? ABSENT, (local ?? known)?.event ?? ""];
    const bases = known?.versions ?? [ABSENT];
    if (copy.isUnreadable(id, event) || (bases.length === 1 && bases[0] === version)) continue;
    changes.push({ id, bases, next: local ? { event, entry: local.entry } : null });
    // The oldest is the last one confirmed, and always stays.
    const versions = [...new Set([...bases, version])];
    pending.set(id, { event, versions: versions.toSpliced(1, Math.max(0, versions.length - 64)) });
  }
  return { changes, pending };
}

/** The base once the service has taken all that was planned from `sent`, and has nothing else that is new. */
export function confirmPush(sent: Copy, pending: Base): Base {
  const base: Base = new Map();
  for (const [id, known] of pending) {
    const item = sent.items.get(id);
    if (sent.isUnreadable(id, (item ?? known).event)) base.set(id, known);
    else if (item) base.set(id, { event: item.event, versions: [item.version] });
  }
  return base;
}

/**
 * What to write into a machine's file after the service has merged what was planned from `sent`.
 * Whatever the user has edited since then is left for the next round, and `complete` is then false.
 */
export function planPull(sent: Copy, now: Copy, base: Base, remote: { items: Item[]; deleted: string[] }) {
  const items = new Map(remote.items.map((item) => [item.id, item]));
  const deleted = new Set(remote.deleted);
  const edits: { id: string; next: Content | null }[] = [];
  const next: Base = new Map(base);
  let complete = true;
  for (const id of new Set([...items.keys(), ...sent.items.keys(), ...base.keys()])) {
    const [theirs, mine] = [items.get(id), sent.items.get(id)];
    const [version, sentVersion] = [versionOf(theirs), mine?.version ?? ABSENT];
    const events = [theirs, mine, base.get(id)].flatMap((side) => side?.event ?? []);
    const unreadable = events.some((event) => sent.isUnreadable(id, event) || now.isUnreadable(id, event));
    const editedMeanwhile = (now.items.get(id)?.version ?? ABSENT) !== sentVersion;
    if (version !== sentVersion && (unreadable || editedMeanwhile)) {
      complete = false;
      continue;
    }
    if (theirs) next.set(id, { event: theirs.event, versions: [version] });
    else next.delete(id);
    if (version === sentVersion) continue;
    if (theirs || deleted.has(id)) edits.push({ id, next: theirs ?? null });
    else complete = false;
  }
  return { edits, base: next, complete };
}
