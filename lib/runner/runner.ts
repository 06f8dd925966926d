import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { DAY, MINUTE } from "../protocol/limits.ts";
import type { Log } from "../protocol/log.ts";
import type { Ring } from "../protocol/work.ts";
import { asksOf } from "./asks.ts";
import { Chore } from "./chore.ts";
import { Dispatcher } from "./dispatcher.ts";
import { Follower } from "./follower.ts";
import { identityOf } from "./identity.ts";
import { Journal } from "./journal.ts";
import type { Link } from "./link.ts";
import { Mirror } from "./mirror.ts";
import { emptyOutbox, outboxOf } from "./outbox.ts";
import type { Place } from "./place.ts";
import { makePrivateFolder } from "./private-files.ts";
import { watchPaths } from "./watch.ts";

/** With the doorbell working, a poll only shows presence and catches a ring that was lost. */
const IDLE_POLL_MS = 5 * MINUTE;
/** The index that a poll reads can lag behind a run that was stored just before the socket opened. */
const SECOND_LOOK_MS = 3000;
/** Less than this is the request's own delay, not a wrong clock. */
const SKEW_MS = 30_000;

export interface RunnerOptions {
  /** How often to poll while there is no doorbell. 0 polls only on connecting. */
  pollMs: number;
}

export interface Runner {
  /** Resolves once the file has been read and the service has been asked once, whatever it answered. */
  ready: Promise<void>;
  heartbeat(): Promise<void>;
  stop(): Promise<void>;
}

/** Serves one workspace on this machine. */
export function startRunner(place: Place, link: Link, log: Log, { pollMs }: RunnerOptions): Runner {
  const stopping = new AbortController();
  const stop = stopping.signal;
  setMaxListeners(0, stop);
  for (const folder of [outboxOf(place), asksOf(place)]) makePrivateFolder(folder);
  const { client } = link;
  const journal = new Journal(place);
  const mirror = new Mirror(place, client, log, stop);
  const dispatcher: Dispatcher = new Dispatcher(
    { place, identity: identityOf(place), client, journal, mirror, log, stop },
    (revision) => follower.catchUp(revision),
  );
  const { caller } = dispatcher.active;
  let [mirroredAt, announced] = [0, ""];
  let [isListening, isConnected] = [false, false];
  let nextPoll: NodeJS.Timeout | undefined;

  const pollIn = (ms: number) => {
    clearTimeout(nextPoll);
    if (!stop.aborted) nextPoll = setTimeout(polling.request, ms);
  };
  const ring = (message: Ring) => {
    if (message.revision !== undefined) follower.catchUp(message.revision);
    if (message.ended) mirror.refresh(message.ended.length);
    if (message.offers?.some(({ target }) => target && target !== caller.runner)) mirror.outdated = true;
    dispatcher.hear(message);
  };
  const connected = (now: boolean) => {
    const hasChanged = now !== isConnected;
    isConnected = now;
    if (hasChanged && now) void polling.request().then(() => pollIn(SECOND_LOOK_MS));
    else if (hasChanged && pollMs) pollIn(pollMs);
  };
  const poll = async () => {
    const [askedAt, news] = [performance.now(), follower.news()];
    const { offers, revision, now, doorbellUrl } = await client.call("poll", { ...caller, ...news });
    announced = JSON.stringify(news);
    dispatcher.skewMs = Math.abs(now - Date.now()) > SKEW_MS + performance.now() - askedAt ? now - Date.now() : 0;
    follower.catchUp(revision);
    dispatcher.hearAll(offers, askedAt);
    if (mirror.outdated || Date.now() - mirroredAt > (isConnected ? DAY : MINUTE)) {
      mirroredAt = Date.now();
      mirror.refresh();
    }
    if (pollMs) pollIn(isConnected ? IDLE_POLL_MS : pollMs);
    if (isListening) return;
    isListening = true;
    link.listen(doorbellUrl, { ring, connected }, stop);
    void sending.request();
  };

  const polling: Chore = new Chore("polling the service", poll, log, stop);
  const send = async () => {
    // An event must not reach the service before the automation that it matched here.
    await follower.pushed();
    if (isListening && !stop.aborted) await emptyOutbox(place, { client, caller, skewMs: dispatcher.skewMs, log });
  };
  const sending = new Chore("sending agent events", send, log, stop);
  const follower: Follower = new Follower(place, link, log, stop, (knowledge) => {
    dispatcher.know(knowledge);
    if (isListening && JSON.stringify(follower.news()) !== announced) void polling.request();
  });
  watchPaths(outboxOf(place), [outboxOf(place)], sending.request, stop);
  watchPaths(asksOf(place), [asksOf(place)], dispatcher.reconsider, stop);

  return {
    ready: follower.sync.request().then(polling.request),
    heartbeat: dispatcher.active.heartbeat.request,
    async stop() {
      await dispatcher.close();
      stopping.abort();
      clearTimeout(nextPoll);
      const farewell = client.call("poll", { ...caller, ...follower.news(), leaving: true });
      await Promise.race([Promise.allSettled([farewell, follower.sync.idle()]), sleep(400, undefined, { ref: false })]);
      mirror.flush();
      journal.close();
    },
  };
}
