import type { PermissionMode } from "../../config/schema.ts";
import type { AutomationEvent } from "../../protocol/event.ts";
import type { Place } from "../place.ts";

/** All that one action needs in order to run once, in one folder. */
export interface ActionContext {
  place: Place;
  runId: string;
  /** The same for every attempt at this action in this folder, and for nothing else. */
  stepKey: string;
  automation: { id: string; name: string; permissionMode: PermissionMode; labels: string[] };
  event: AutomationEvent;
  /** What a command reads on standard input. */
  stdin: string;
  /** Absolute, and known to exist. */
  cwd: string;
  /** Every `XIANTONG_…` variable of this step, from `eventVariables`. */
  variables: Record<string, string>;
  /** The user has approved this run's commands, so in `ask` mode they run unchecked. */
  approved: boolean;
  /** Aborts when the run is cancelled or the runner stops; its reason is the text for the run. */
  signal: AbortSignal;
  /** To be called with each process group that the action starts, so that it can be ended after a crash. */
  onProcessGroup(pid: number): void;
  /** Shows the run as `waiting` until the user approves. False when the run's deadline or `signal` comes first. */
  ask(question: string): Promise<boolean>;
}
