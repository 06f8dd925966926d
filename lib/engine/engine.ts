import type { AutomationEvent } from "../protocol/event.ts";
import { type Log, workspaceLog } from "../protocol/log.ts";
import { messageOf } from "../protocol/refusal.ts";
import type { Ring } from "../protocol/work.ts";
import type { Schedule } from "../schedule/schedule.ts";
import type { Store } from "../store/store.ts";
import type { Configuration } from "./configuration.ts";

/** An accepted event with its first decision, on its way to becoming runs. Delivering one twice is harmless. */
export interface Delivery {
  workspace: string;
  event: AutomationEvent;
  /** Ids of the automations that it matched, in the configuration of `revision`. */
  matches: string[];
  /** Those among them whose matcher took too long to say. */
  unanswered?: string[];
  revision: number;
  receivedAt: number;
  /** Its place in the request that brought it. */
  seq: number;
  /** Whether its sender gave its id, so that there is a marker for it. */
  marked: boolean;
  /** Whether that marker was there before. */
  resent?: boolean;
}

export interface Bus {
  /** Once this resolves, each delivery reaches `evaluate` at least once. */
  publish(deliveries: Delivery[]): Promise<void>;
}

export interface Tick {
  workspace: string;
  name: string;
  /** The time that the scheduler fired for, where it says. */
  time?: number;
}

export interface Scheduler {
  /** How late a tick can be before the sweeper takes it as lost. */
  graceMs: number;
  /** Sends a tick at each slot, or more often. A name that exists is left as it is. */
  create(tick: Omit<Tick, "time">, schedule: Schedule): Promise<void>;
  /** A name that does not exist is no error. */
  remove(name: string): Promise<void>;
  list(prefix: string): Promise<string[]>;
}

export interface Doorbell {
  /** Where runners connect; a path where that is on the API's own host. */
  url?: string;
  ring(workspace: string, ring: Ring): Promise<void>;
}

export interface Ports {
  store: Store;
  bus: Bus;
  scheduler: Scheduler;
  doorbell: Doorbell;
  log: Log;
  now(): number;
}

export interface Engine extends Ports {
  /** The latest configuration that this process has compiled, by workspace. */
  configurations: Map<string, Configuration>;
}

/** The engine, bound to one workspace. Use cases take this, and so cannot reach another workspace's records. */
export interface Workspace extends Engine {
  id: string;
}

export const createEngine = (ports: Ports): Engine => ({ ...ports, configurations: new Map() });

export const workspaceOf = (engine: Engine, id: string): Workspace => ({
  ...engine,
  id,
  log: workspaceLog(engine.log, id),
});

/** A ring that fails only delays: the sweeper rings again, and runners poll. */
export async function ring(workspace: Workspace, message: Ring) {
  try {
    await workspace.doorbell.ring(workspace.id, message);
  } catch (error) {
    workspace.log.warn(`could not ring the runners: ${messageOf(error)}`);
  }
}

export const iso = (at: number) => new Date(at).toISOString();
