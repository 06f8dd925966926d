import pMap from "p-map";
import type { Automation } from "../config/automation.ts";
import type { Handover } from "../protocol/configuration.ts";
import { HOUR } from "../protocol/limits.ts";
import type { Input } from "../protocol/messages.ts";
import type { Schedule } from "../schedule/schedule.ts";
import { type Configuration, HEAD } from "./configuration.ts";
import { CURSOR, type Cursor, revisionOf, schedulePrefix } from "./cursor.ts";
import type { Workspace } from "./engine.ts";
import { saveConfiguration } from "./save-configuration.ts";
import { retire } from "./tick.ts";

/** One failure does not keep the other schedules waiting. */
const EACH = { concurrency: 16, stopOnError: false };

interface Wanted {
  automation: Automation;
  schedule: Schedule;
  anchor: number;
  since: number;
}

/** The schedules that a configuration calls for, by name. */
export function timingsOf({ contents, byId }: Configuration): Map<string, Wanted> {
  return new Map(
    contents.items.flatMap(({ id, timing, anchor }) => {
      const automation = byId.get(id);
      const schedule = automation?.rule?.schedule;
      return timing && automation && schedule
        ? [[timing.name, { automation, schedule, anchor, since: timing.since }] as const]
        : [];
    }),
  );
}

/**
 * Makes the scheduler and the cursors agree with a configuration. Given the one before it, which they agreed
 * with, only the difference is applied; otherwise both are read, and whatever is missing or orphaned is repaired.
 */
export async function reconcileSchedules(workspace: Workspace, configuration: Configuration, before?: Configuration) {
  const { store, scheduler, id } = workspace;
  const { revision, movedTo } = configuration.head;
  const wanted = movedTo ? new Map<string, Wanted>() : timingsOf(configuration);
  const cursors = before ? new Map<string, Cursor>() : await store.list(CURSOR, id);
  const registered = new Set(before ? timingsOf(before).keys() : await scheduler.list(schedulePrefix(id)));

  const start = async ([name, { automation, schedule, since }]: [string, Wanted]) => {
    if (before && registered.has(name)) return;
    let cursor = cursors.get(name);
    const now = workspace.now();
    const after = (through: number) => {
      const first = schedule.next(through);
      return { through, dueAt: first === undefined ? undefined : first + scheduler.graceMs };
    };
    if (!cursor) {
      // The cursor comes first: with it, the sweeper fires the slots even if the scheduler never does.
      cursor = await store.create(CURSOR, id, name, {
        automationId: automation.id,
        automationName: automation.name,
        timing: schedule.timing,
        ...after(since),
      });
    }
    // A clock that was wrong has carried it into the future. Slots that did run then are known by their runs.
    const isAhead = (found: Cursor) => !found.pending && !found.retiredAt && found.through > now + HOUR;
    if (isAhead(cursor)) {
      const rewind = (current?: Cursor) =>
        current && isAhead(current) ? { ...current, ...after(now), tally: undefined, lastRun: undefined } : undefined;
      cursor = (await store.update(CURSOR, id, name, rewind)) as Cursor;
    }
    const isNeeded = cursor.retiredAt === undefined && schedule.next(Math.max(cursor.through, now)) !== undefined;
    if (isNeeded && !registered.has(name)) await scheduler.create({ workspace: id, name }, schedule);
    else if (cursor.dueAt === undefined && registered.has(name)) await scheduler.remove(name);
  };
  const live = [...cursors].filter(([, cursor]) => cursor.retiredAt === undefined).map(([name]) => name);
  // A name from a later revision belongs to a save that has overtaken this one.
  const unwanted = [...new Set([...registered, ...live])].filter(
    (name) => !wanted.has(name) && !(revisionOf(name) > revision),
  );
  const jobs: (() => Promise<unknown>)[] = [
    ...unwanted.map((name) => () => retire(workspace, configuration, name)),
    ...[...wanted].map((timing) => () => start(timing)),
  ];
  await pMap(jobs, (job) => job(), EACH);
  await store.update(HEAD, id, "head", (head) =>
    head?.revision === revision && head.untidy ? { ...head, untidy: undefined } : undefined,
  );
}

/** Stops a workspace's schedules for good, and says where each stopped. Asking again gives the same answer. */
export async function handOver(workspace: Workspace, { to }: Input<"handOver">): Promise<Handover> {
  const { current } = await saveConfiguration(workspace, ({ head, contents }) =>
    head.movedTo === to || !head.instance ? undefined : { shared: contents, movedTo: to },
  );
  const stop = async ([name, { automation, anchor, since }]: [string, Wanted]) => {
    const cursor = await retire(workspace, current, name);
    return [automation.id, { id: automation.id, anchor, through: cursor?.through ?? since }] as const;
  };
  const stopped = new Map(await pMap(timingsOf(current), stop, EACH));
  // One that is disabled has no slots to carry on, but keeps its anchor.
  return current.contents.items.map(
    ({ id, anchor }) => stopped.get(id) ?? { id, anchor, through: current.head.savedAt },
  );
}
