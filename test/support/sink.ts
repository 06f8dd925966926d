import { once } from "node:events";
import { Agent, createServer, request } from "node:http";

/** A receiver for webhook actions. A request for `/NAME` counts as an arrival of NAME. */
export async function sink() {
  const arrivals = new Map<string, number>();
  const waiting = new Map();
  const server = createServer((incoming, reply) => {
    const name = incoming.url.slice(1);
    arrivals.set(name, (arrivals.get(name) ?? 0) + 1);
    incoming.resume();
    reply.end("{}");
    waiting.get(name)?.();
    waiting.delete(name);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    arrivals,
    action: (name = "${XIANTONG_LABEL}") => ({ type: "webhook", url: `${url}/${name}` }),
    arrival: (name) => new Promise((resolve) => waiting.set(name, resolve)),
    [Symbol.dispose]() {
      server.close();
      server.closeAllConnections();
    },
  };
}

const agent = new Agent({ keepAlive: true });

/** Posts JSON with as little overhead as Node allows, and gives the status. */
export const post = (url, body, token?) =>
  new Promise<number>((resolve, reject) => {
    const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
    request(url, { method: "POST", agent, headers }, (reply) =>
      reply
        .resume()
        .on("error", reject)
        .on("end", () => resolve(reply.statusCode)),
    )
      .on("error", reject)
      .end(typeof body === "string" ? body : JSON.stringify(body));
  });
