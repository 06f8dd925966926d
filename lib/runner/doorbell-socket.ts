import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import type { Log } from "../protocol/log.ts";
import { messageOf } from "../protocol/refusal.ts";
import { ringSchema } from "../protocol/work.ts";
import type { Listener } from "./link.ts";

/** Well inside API Gateway's ten idle minutes. A ping with no answer by the next one ends the connection. */
const PING_MS = 30_000;

/** Resolves when the connection has ended, with why. */
function listenOnce(url: URL, token: string, listener: Listener, stop: AbortSignal, pingMs: number) {
  return new Promise<string>((resolve) => {
    const socket = new WebSocket(url, {
      headers: { authorization: `Bearer ${token}` },
      handshakeTimeout: 10_000,
      maxPayload: 1 << 20,
    });
    const end = () => socket.terminate();
    let [why, answered] = ["it was closed", true];
    const pings = setInterval(() => {
      if (socket.readyState !== WebSocket.OPEN) return;
      if (answered) socket.ping();
      else {
        why = "it went silent";
        end();
      }
      answered = false;
    }, pingMs);
    stop.addEventListener("abort", end);
    socket.on("open", () => listener.connected(true));
    socket.on("pong", () => (answered = true));
    socket.on("message", (data) => {
      answered = true;
      try {
        listener.ring(ringSchema.parse(JSON.parse(String(data))));
      } catch {
        // API Gateway sends notices of its own on the socket.
      }
    });
    socket.on("error", (error) => (why = messageOf(error)));
    socket.on("close", () => {
      clearInterval(pings);
      stop.removeEventListener("abort", end);
      resolve(why);
    });
  });
}

/** Keeps a socket to the doorbell open, across API Gateway's two-hour limit and any outage. */
export async function keepListening(
  url: URL,
  token: string,
  listener: Listener,
  log: Log,
  stop: AbortSignal,
  pingMs = PING_MS,
) {
  for (let failures = 0; !stop.aborted; ) {
    const began = performance.now();
    const why = await listenOnce(url, token, listener, stop, pingMs).catch(messageOf);
    if (stop.aborted) return;
    listener.connected(false);
    failures = performance.now() - began > 60_000 ? 0 : failures + 1;
    if (failures === 2) log.warn(`the doorbell cannot be had (${why}); polling until it can`);
    await sleep(Math.min(60_000, 200 * 2 ** failures) * (0.5 + Math.random() / 2), undefined, { signal: stop }).catch(
      () => {},
    );
  }
}
