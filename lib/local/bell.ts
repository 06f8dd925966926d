import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { authorise } from "../api/authorise.ts";
import type { Service } from "../api/operations.ts";
import type { Doorbell } from "../engine/engine.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { Ring } from "../protocol/work.ts";

type Listener = (ring: Ring) => void;

/** The doorbell of `xta up`: a call for its own runner, and a WebSocket for the runners of other homes. */
export class Bell implements Doorbell {
  readonly url = "/v1/doorbell";
  readonly #listeners = new Map<string, Set<Listener>>();

  async ring(workspace: string, ring: Ring) {
    for (const listener of this.#listeners.get(workspace) ?? []) listener(ring);
  }

  /** Gives the function that ends the listening. */
  listen(workspace: string, listener: Listener) {
    const listeners = this.#listeners.get(workspace) ?? new Set();
    this.#listeners.set(workspace, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  async upgrade(service: Service, request: IncomingMessage, socket: Duplex, head: Buffer) {
    socket.on("error", () => socket.destroy());
    try {
      const { pathname, searchParams } = new URL(request.url ?? "", "http://localhost");
      if (pathname !== this.url) throw new Refusal("not_found", "There is no socket at this path.");
      const workspace = searchParams.get("workspace") ?? "";
      await authorise(service, workspace, request.headers.authorization, "runner");
      const { WebSocketServer } = await import("ws");
      new WebSocketServer({ noServer: true, maxPayload: 1024 }).handleUpgrade(request, socket, head, (runner) => {
        runner.on("error", () => runner.terminate());
        runner.on(
          "close",
          this.listen(workspace, (ring) => runner.send(JSON.stringify(ring))),
        );
      });
    } catch (error) {
      socket.end(`HTTP/1.1 ${error instanceof Refusal ? error.httpStatus : 503} Refused\r\nconnection: close\r\n\r\n`);
    }
  }
}
