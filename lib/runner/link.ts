import type { Client } from "../client/client.ts";
import { nodeClient } from "../client/node-http.ts";
import type { Log } from "../protocol/log.ts";
import { MESSAGES } from "../protocol/messages.ts";
import type { Ring } from "../protocol/work.ts";
import type { Login } from "./connection.ts";

export interface Listener {
  ring(ring: Ring): void;
  /** The doorbell has started or stopped working. */
  connected(isConnected: boolean): void;
}

/** A runner's way to one workspace of one service. */
export interface Link {
  client: Client;
  login?: Login;
  /** Listens to the doorbell until `stop`. `url` is where the service says that it is. */
  listen(url: string | undefined, listener: Listener, stop: AbortSignal): void;
}

export function remoteLink(login: Login, workspace: string, log: Log): Link {
  const plain = nodeClient({ ...login, workspace });
  return {
    login,
    // The runner acts on these replies, so it takes only well-formed ones.
    client: { call: async (name, input) => MESSAGES[name].output.parse(await plain.call(name, input)) as never },
    listen(advertised, listener, stop) {
      const address = login.doorbell ?? advertised;
      if (!address || address === "off") return;
      const url = new URL(address, login.url);
      url.searchParams.set("workspace", workspace);
      void import("./doorbell-socket.ts").then(({ keepListening }) =>
        keepListening(url, login.token, listener, log, stop),
      );
    },
  };
}
