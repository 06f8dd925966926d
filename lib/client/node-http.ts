import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { type Connection, createClient, type Send } from "./client.ts";

const send: Send = async ({ url, body, ...options }) => {
  const { request } = process.getBuiltinModule(
    url.startsWith("https:") ? "node:https" : "node:http",
  ) as typeof import("node:http");
  const reply = await new Promise<IncomingMessage>((resolve, reject) =>
    request(url, options, resolve).on("error", reject).end(body),
  );
  return { status: reply.statusCode ?? 0, text: await text(reply) };
};

/** The client on node:http, which a short-lived command loads much sooner than `fetch`. */
export const nodeClient = (connection: Connection) => createClient(connection, send);
