import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import type { EventType } from "../protocol/event-types.ts";
import { Refusal } from "../protocol/refusal.ts";
import { findService } from "../runner/connection.ts";
import { fromThisMachine } from "../runner/identity.ts";
import { locate } from "../runner/place.ts";
import { createOutbox } from "./host-outbox.ts";
import { listenForPrompts, type PromptHandler } from "./host-prompts.ts";
import { hostSocket } from "./host-protocol.ts";
import { merged, type SessionChange, type SessionSnapshot, sessionChanges } from "./host-sessions.ts";
import { nodeClient } from "./node-http.ts";

export interface HostOptions {
  /** With `token`, the service to use. By default: the one that `xta login` named, else this machine's `xta up`. */
  url?: string;
  /** The `emit` scope is enough. */
  token?: string;
  /** `$XIANTONG_WORKSPACE_ID`, else `default`. */
  workspace?: string;
  /** `$XIANTONG_HOME`, else `~/.xiantong`. */
  home?: string;
}

export interface Cause {
  /** A prompt's `depth`, where its conversation caused the event, so that a loop of automations stops. */
  depth?: number;
}

/** An event that cannot be delivered rejects its call, but stays in memory and is sent again, under the same id. */
export interface HostClient {
  /** Resolves with the event's id. An `id` that the service has seen before starts nothing. */
  emit(
    type: Exclude<EventType, "SchedulerTick">,
    data?: Record<string, unknown>,
    options?: Cause & { id?: string },
  ): Promise<string>;
  /** Sends the events for what has changed since the session's last snapshot. The first is only a baseline. */
  syncSession(id: string, snapshot: SessionSnapshot, options?: Cause): Promise<void>;
  /** Forgets a session, so that its next snapshot is a baseline again. */
  removeSession(id: string): void;
  /** Takes the prompts of this machine's runner, in place of an agent. Resolves with a function that stops that. */
  onPrompt(handler: PromptHandler): Promise<() => Promise<void>>;
  /** Sends the events that are waiting. */
  flush(): Promise<void>;
  /** Stops taking prompts, and makes a last attempt to send the events that are waiting. */
  close(): Promise<void>;
}

export function createHostClient({ url, token, workspace, home }: HostOptions = {}): HostClient {
  if (Boolean(url) !== Boolean(token)) throw new Refusal("usage", "Give both `url` and `token`, or neither.");
  const place = locate({ ...process.env, ...(home && { XIANTONG_HOME: home }) }, workspace);
  // Looked up for each request, since `xta up` has a new key after a restart.
  const service = () => (url && token ? { url, token, workspace: place.workspace } : findService(place));
  const outbox = createOutbox(async (events) => nodeClient(service()).call("emit", events));
  const sessions = new Map<string, SessionSnapshot>();
  let stopPrompts: (() => Promise<void>) | undefined;

  function eventOf(change: SessionChange, { id = randomUUID(), depth }: Cause & { id?: string }) {
    const event = { ...change, id, time: new Date().toISOString() };
    // A server that only reports events has no runner, and gets no files.
    const marked = url && !existsSync(place.privateDir) ? event : fromThisMachine(place, event);
    return depth === undefined ? marked : { ...marked, depth };
  }

  return {
    async emit(type, data = {}, options = {}) {
      const event = eventOf({ type, data }, options);
      await outbox.send([event]);
      return event.id;
    },
    async syncSession(id, snapshot, { depth } = {}) {
      const before = sessions.get(id);
      const after = merged(before, snapshot);
      const changes = before ? sessionChanges(id, before, after) : [];
      const sent = outbox.send(changes.map((change) => eventOf(change, { depth })));
      sessions.set(id, after);
      await sent;
    },
    removeSession: (id) => void sessions.delete(id),
    async onPrompt(handler) {
      stopPrompts = await listenForPrompts(hostSocket(place), handler);
      return stopPrompts;
    },
    flush: outbox.flush,
    async close() {
      await stopPrompts?.();
      await outbox.close();
    },
  };
}
