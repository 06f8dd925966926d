import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { createApp } from "../api/app.ts";
import { messageOf, Refusal } from "../protocol/refusal.ts";
import type { LocalService } from "./service.ts";

const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;
/** An inbound hook comes through a tunnel under another name, and its URL is its secret. */
const INBOUND = /^\/v1\/workspaces\/[^/.?][^/?]*\/hooks\/[\w][\w.-]*\/[\w-]+(\?|$)/;

/** Whether a web page of another site, or one whose name was pointed at this machine, could have sent it. */
function isForeign({ headers: { host = "", origin }, url = "" }: IncomingMessage) {
  return (!LOOPBACK.test(host) || (origin !== undefined && origin !== `http://${host}`)) && !INBOUND.test(url);
}

const FORBIDDEN = JSON.stringify({
  error: {
    code: "forbidden",
    message: "This service answers only to 127.0.0.1 and localhost, and not to other sites' pages.",
  },
});

/** Serves the API on loopback. Requests wait for `ready`, so none is matched against a file that has not been read yet. */
export async function serve(service: LocalService, port: number, consoleFolder: string, ready: Promise<void>) {
  const answer = getRequestListener(createApp(service, consoleFolder).fetch);
  let isReady = false;
  void ready.then(() => (isReady = true));
  const server = createServer((request, response) => {
    if (isForeign(request)) response.writeHead(403, { "content-type": "application/json" }).end(FORBIDDEN);
    else if (isReady) void answer(request, response);
    else void ready.then(() => answer(request, response));
  });
  // Longer than clients keep an idle connection, so that none sends into one that is just closing.
  server.keepAliveTimeout = 65_000;
  server.on("upgrade", (request, socket, head) =>
    isForeign(request) ? socket.destroy() : service.bell.upgrade(service, request, socket, head),
  );
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error) => {
    const why = error.code === "EADDRINUSE" ? "another program has it" : messageOf(error);
    throw new Refusal("conflict", `Cannot listen on port ${port}: ${why}. Choose another with --port.`);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
