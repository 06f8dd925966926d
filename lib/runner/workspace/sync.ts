import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Client } from "../../client/client.ts";
import type { Automation } from "../../config/automation.ts";
import { withId } from "../../config/edit-file.ts";
import { type Base, type Copy, confirmPush, type Known, planPull, planPush, versionOf } from "../../config/merge.ts";
import { dependsOnZone, foreignAuthor, trustKey } from "../../config/trust.ts";
import { digest, fingerprint } from "../../protocol/digest.ts";
import type { Output } from "../../protocol/messages.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { type Login, loginFile, readLogin } from "../connection.ts";
import { identityOf } from "../identity.ts";
import type { Place } from "../place.ts";
import { readRecord, writeRecord } from "../private-files.ts";
import { commit, reload, withRecords } from "./commit.ts";
import { withLock } from "./lock.ts";
import { fileProblem, machineZone, type View } from "./view.ts";

/** What this machine last agreed with one service. */
interface Agreement {
  /** The highest revision heard of, and the one held whole. */
  seen: number;
  has: number;
  /** Of the revision `seen`. */
  tag?: string;
  base: [id: string, Known][];
  catalogue?: string;
}

interface SyncState {
  current?: string;
  /** By the service's instance, so that moving between services merges against the right past. */
  services: Record<string, Agreement>;
}

export interface Synced {
  view: View;
  revision: number;
  /** Whether the file now holds all that the service has. */
  complete: boolean;
  /** Ids whose local edit was set aside in a conflict. */
  conflicts: string[];
}

const stateFile = (place: Place) => join(place.stateDir, "sync.json");
const STRANGERS: Agreement = { seen: 0, has: -1, base: [] };
const versions = new WeakMap<Automation, string>();

function copyOf({ file, compiled }: View): Copy {
  const flawed = new Set(
    file.entries
      .filter(({ id, flaws, entry }) => flaws.length || (compiled.byId.has(id) && entry.id !== id))
      .map(({ id }) => id),
  );
  const items = file.entries.map(({ id, event, entry }) => {
    const automation = compiled.byId.get(id);
    const version = (automation && versions.get(automation)) ?? versionOf({ event, entry });
    if (automation) versions.set(automation, version);
    return [id, { event, entry, version }] as const;
  });
  const present = new Map(items);
  return {
    items: present,
    isUnreadable: (id, event) => flawed.has(id) || (!present.has(id) && file.unreadable.includes(event)),
  };
}

/**
 * One two-way exchange between the file and the service. It can be cut off at any step: what is sent is
 * noted first, the service takes a repeat, and the file is written before the agreement is.
 * `login` is the one that `client` was made from, if any.
 */
export const syncWorkspace = (place: Place, client: Client, login: Pick<Login, "url"> | undefined, previous?: View) =>
  withLock(place, "sync", async (): Promise<Synced> => {
    const stored = readLogin(place);
    if (stored?.url !== login?.url)
      throw new Refusal("unavailable", "The workspace has just moved to another service.");
    const conflicts: string[] = [];
    let view = previous;
    // A service that the machine has just turned to may be given one-offs that another has already fired.
    const isFirstEver = !existsSync(stateFile(place));
    let isSameService = true;
    for (let round = 1; ; round++) {
      const result = await exchange(place, client, stored, view, isSameService || isFirstEver);
      isSameService &&= result.applied;
      conflicts.push(...result.conflicts);
      view = result.view;
      if (!result.again || round === 5) return { ...result, conflicts };
    }
  });

async function exchange(
  place: Place,
  client: Client,
  login: Login | undefined,
  previous: View | undefined,
  tellsAge: boolean,
): Promise<Synced & { again: boolean; applied: boolean }> {
  const path = stateFile(place);
  const state = readRecord<SyncState>(path) ?? { services: {} };
  const agree = (instance: string, agreement: Agreement) =>
    writeRecord(path, { current: instance, services: { ...state.services, [instance]: agreement } });
  const agreement = state.services[state.current ?? ""] ?? STRANGERS;

  const before = await withLock(place, "file", () => reload(place, previous));
  const sent = copyOf(before);
  // With neither a file nor a last good text, the machine knows nothing: that is not "delete everything".
  const isBlank = before.onDisk !== before.file && before.file.text === "{}";
  const { changes, pending } = planPush(sent, new Map(isBlank ? [] : agreement.base));
  if (changes.length && state.current) agree(state.current, { ...agreement, base: [...pending] });
  const catalogue = fingerprint(before.catalogue);
  const hasCatalogue =
    Object.values(before.catalogue).some((names) => names?.length) || agreement.catalogue !== undefined;
  const { name, secret } = identityOf(place);
  const reply = await client.call("sync", {
    runner: name,
    machine: digest("machine", secret),
    timezone: machineZone(),
    instance: state.current,
    seen: agreement.seen,
    tag: agreement.tag,
    has: isBlank ? -1 : agreement.has,
    changes: state.current ? changes : [],
    catalogue: catalogue !== agreement.catalogue && hasCatalogue ? before.catalogue : undefined,
    handover: login?.handover,
    savedAgoMs: tellsAge ? Math.max(0, Math.floor(Date.now() - before.savedAt)) : undefined,
  });
  const { instance, revision, conflicts } = reply;
  if (!reply.applied) {
    // A service that disowns its own past has been restored from a backup, and the old agreement says nothing of it.
    agree(instance, (instance !== state.current && state.services[instance]) || STRANGERS);
    return { view: before, revision, complete: false, conflicts, again: true, applied: false };
  }
  if (login?.handover) writeRecord(loginFile(place), { ...login, handover: undefined });

  const pulled = await withLock(place, "file", () => pull(place, before, sent, pending, reply));
  const next = {
    seen: revision,
    tag: reply.tag,
    has: pulled.complete ? revision : -1,
    base: [...pulled.base],
    catalogue: hasCatalogue ? catalogue : undefined,
  };
  if (JSON.stringify(next) !== JSON.stringify(agreement) || changes.length) agree(instance, next);
  return {
    view: pulled.view,
    revision,
    complete: pulled.complete,
    conflicts,
    again: !pulled.complete && pulled.again,
    applied: true,
  };
}

function pull(
  place: Place,
  before: View,
  sent: Copy,
  pending: Base,
  { shared, timezone, anchors, conflicts }: Output<"sync">,
) {
  // Whatever is written below must start from the files as they are now, not as they were before the request.
  const hasNewAnchors = !isDeepStrictEqual(anchors, before.records.anchors ?? {});
  const mayWrite = shared || hasNewAnchors || conflicts.length || !before.onDisk || timezone !== before.records.zone;
  let view = mayWrite ? reload(place, before) : before;
  const { trust } = view.records;
  const own = conflicts
    .flatMap((id) => before.compiled.byId.get(id) ?? [])
    .filter((automation) => !foreignAuthor(trust, automation));
  const setAside = [...new Set([...trust.setAside, ...own.map(trustKey)])].slice(-200);
  // While a guard has hours, the zone stays, or a service could move them by naming another.
  const zone = trust.guards.some(dependsOnZone) ? (view.records.zone ?? machineZone()) : timezone;
  const isNewZone = zone !== view.records.zone;
  if (mayWrite) view = withRecords(place, view, { zone, anchors, trust: { ...trust, setAside } });
  if (isNewZone || hasNewAnchors) view = reload(place, view);

  const items = shared?.items.map((item) => ({ id: item.id, ...withId(item.id, item) }));
  const plan = items && planPull(sent, copyOf(view), pending, { items, deleted: shared?.deleted ?? [] });
  const { edits = [], base = confirmPush(sent, pending), complete = true } = plan ?? {};
  const mustRestore = !view.onDisk && view.file.entries.length > 0;
  if (!edits.length && !mustRestore)
    return {
      view,
      base,
      complete,
      again: !view.file.unreadable.length && !view.file.entries.some(({ flaws }) => flaws.length),
    };
  const written = fileProblem(view) ? undefined : commit(place, view, "sync", edits);
  return written
    ? { view: written, base, complete, again: true }
    : { view, base: pending, complete: false, again: !fileProblem(view) };
}
