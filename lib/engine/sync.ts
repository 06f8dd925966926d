import { isDeepStrictEqual } from "node:util";
import { nameOf } from "../config/automation.ts";
import { withId } from "../config/edit-file.ts";
import { ABSENT, applyChanges, refuseStale } from "../config/merge.ts";
import { idSchema } from "../config/schema.ts";
import { anchorKey } from "../config/validate.ts";
import { type Change, SETTINGS_ID } from "../protocol/configuration.ts";
import { LIMITS } from "../protocol/limits.ts";
import type { Input, Output } from "../protocol/messages.ts";
import { Refusal } from "../protocol/refusal.ts";
import { quote } from "../protocol/suggest.ts";
import { nestsDeeperThan } from "../rules/event-size.ts";
import { checkZone } from "../schedule/zone.ts";
import type { Configuration } from "./configuration.ts";
import type { Workspace } from "./engine.ts";
import { authorOf, saveConfiguration } from "./save-configuration.ts";

/** Changes in a form that every machine can write into its file. */
export function checkChanges(changes: Change[]): Change[] {
  return changes.map(({ id, bases, next }) => {
    if (!idSchema.safeParse(id).success)
      throw new Refusal("invalid", `${quote(id)} cannot be an id: use 1 to 128 printable characters.`);
    if (nestsDeeperThan(next, LIMITS.jsonDepth - 2))
      throw new Refusal("too_large", `${quote(id)} nests more than ${LIMITS.jsonDepth} levels deep.`);
    return { id, bases, next: next && withId(id, id === SETTINGS_ID ? { ...next, event: "settings" } : next) };
  });
}

/** Merges a machine's edits, and answers with what it lacks. */
export async function sync(workspace: Workspace, input: Input<"sync">): Promise<Output<"sync">> {
  const changes = checkChanges(input.changes);
  const zone = checkZone(input.timezone) ? undefined : input.timezone;
  let [applied, clashed, wholly] = [false, [] as string[], false];
  const { previous, current } = await saveConfiguration(workspace, ({ head, contents }) => {
    const tag = contents.tags[head.revision - input.seen];
    applied =
      head.instance === input.instance && input.seen <= head.revision && (!tag || !input.tag || tag === input.tag);
    const result = applyChanges(contents, applied ? changes : [], {
      ...authorOf(workspace, head),
      from: input.runner,
      machine: input.machine,
      seen: input.seen,
    });
    clashed = result.clashed;
    const versions = new Map(contents.items.map(({ id, version }) => [id, version]));
    wholly = changes.every(({ id, bases }) => bases.includes(versions.get(id) ?? ABSENT));
    const catalogue = isDeepStrictEqual(input.catalogue, contents.catalogue) ? undefined : input.catalogue;
    const isNews = result.changed || catalogue || (zone && !head.zone) || !head.instance || head.movedTo;
    return isNews
      ? { shared: result.merged, zone, catalogue, handover: input.handover, savedAgoMs: input.savedAgoMs }
      : undefined;
  });
  const { instance, revision } = current.head;
  const anchors = current.contents.items.flatMap((item) => (item.entry.rrule ? [[anchorKey(item), item.anchor]] : []));
  const lacksNothing = applied && wholly && !clashed.length && input.has === previous.head.revision;
  const items = () => current.contents.items.map(({ id, event, entry }) => ({ id, event, entry }));
  const shared = lacksNothing ? undefined : { items: items(), deleted: current.contents.deleted };
  return {
    instance,
    revision,
    tag: current.contents.tags[0],
    timezone: current.head.zone,
    anchors: Object.fromEntries(anchors),
    applied,
    shared,
    conflicts: clashed,
  };
}

/** An edit made on the service itself. Machines get it by sync, and run it once they trust it. */
export async function edit(workspace: Workspace, input: Input<"edit">) {
  const changes = checkChanges(input.changes);
  await saveConfiguration(workspace, (configuration) => {
    refuseMoved(configuration);
    refuseStale(changes, (id) => configuration.saved.get(id)?.version ?? ABSENT);
    const { merged, changed } = applyChanges(configuration.contents, changes, authorOf(workspace, configuration.head));
    return changed ? { shared: merged } : undefined;
  });
}

export async function settleConflict(workspace: Workspace, { id, keep }: Input<"settleConflict">) {
  await saveConfiguration(workspace, (configuration) => {
    refuseMoved(configuration);
    const { contents, saved } = configuration;
    const conflict = contents.conflicts.find((candidate) => candidate.id === id);
    if (!conflict) throw new Refusal("not_found", `There is no conflict ${quote(id)}; it may have been settled.`);
    const { automationId, other } = conflict;
    const changes =
      keep === "other" ? [{ id: automationId, bases: [saved.get(automationId)?.version ?? ABSENT], next: other }] : [];
    const rest = { ...contents, conflicts: contents.conflicts.filter((candidate) => candidate !== conflict) };
    return { shared: applyChanges(rest, changes, authorOf(workspace, configuration.head)).merged };
  });
  return {};
}

export function conflictsIn({ contents, saved }: Configuration) {
  return contents.conflicts.map((conflict) => {
    const item = saved.get(conflict.automationId);
    const name = conflict.automationId === SETTINGS_ID ? "settings" : nameOf((item ?? conflict.other)?.entry ?? {});
    return { ...conflict, name, current: item ? { event: item.event, entry: item.entry } : null };
  });
}

export function refuseMoved({ head }: Configuration) {
  if (head.movedTo) throw new Refusal("conflict", `This workspace has moved to ${head.movedTo}.`);
}
