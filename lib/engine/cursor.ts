import { digest } from "../protocol/digest.ts";
import { DAY } from "../protocol/limits.ts";
import type { Timing } from "../schedule/schedule.ts";
import type { Kind } from "../store/item.ts";
import type { RunRecord } from "./run-record.ts";

/** Slots in a row that did not run for one kind of reason, and so share one record. */
export interface Tally {
  status: "missed" | "skipped";
  first: number;
  last: number;
  count: number;
  why: string;
}

/** How far one schedule has been accounted for. Each slot up to `through` is a run, or in a tally. */
export interface Cursor {
  automationId: string;
  automationName: string;
  timing: Timing;
  through: number;
  /** When the sweeper steps in if no tick has. Absent once there is nothing left to do. */
  dueAt?: number;
  /** The run of the latest slot that got one, until a later slot has looked whether a runner took it. */
  lastRun?: { id: string; slot: number };
  /** The tally that the next slot joins if it does not run either. */
  tally?: Tally;
  /** What the last advance decided, until it is all stored. A crash cannot then make it decide otherwise. */
  pending?: { tallies: Tally[]; run?: RunRecord };
  /** When its timing ended. The item stays a while, so that a slow reconciliation cannot bring it back. */
  retiredAt?: number;
}

export const SCHEDULES_LANE = "schedules";

export const CURSOR: Kind<Cursor> = {
  name: "cursor",
  listed: true,
  due: ({ dueAt }) => (dueAt === undefined ? undefined : { lane: SCHEDULES_LANE, at: dueAt }),
  expires: ({ retiredAt, pending }) => (retiredAt === undefined || pending ? undefined : retiredAt + 7 * DAY),
};

export const schedulePrefix = (workspace: string) => `${digest(workspace).slice(0, 12)}-`;

/** Legal on EventBridge Scheduler. It carries the revision at which its timing began, so a name is never used twice. */
export const scheduleName = (workspace: string, automationId: string, timingKey: string, revision: number) =>
  `${schedulePrefix(workspace)}${digest(automationId, timingKey)}-r${revision}`;

export const revisionOf = (name: string) => Number(name.split("-r")[1]);
