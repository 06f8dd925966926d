import type { APIGatewayProxyEvent } from "aws-lambda";
import { authorise } from "../api/authorise.ts";
import type { Engine } from "../engine/engine.ts";
import { HOUR, MINUTE } from "../protocol/limits.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { Kind } from "../store/item.ts";

/** API Gateway ends every connection after two hours. */
export const CONNECTION_MS = 2 * HOUR + MINUTE;

/** A runner's socket. `$disconnect` is best effort, so the record goes when a ring finds it gone, or by its TTL. */
export const CONNECTION: Kind<{ since: number }> = {
  name: "connection",
  listed: true,
  expires: ({ since }) => since + CONNECTION_MS,
};

export type ConnectEvent = Pick<APIGatewayProxyEvent, "headers" | "queryStringParameters"> & {
  requestContext: { connectionId: string };
};

/** Answers `$connect`. Anything but a 200 refuses the handshake. */
export async function acceptConnection(engine: Engine, event: ConnectEvent) {
  const workspace = event.queryStringParameters?.workspace ?? "";
  // Here, unlike in the HTTP API, header names keep their case.
  const header = Object.entries(event.headers ?? {}).find(([name]) => name.toLowerCase() === "authorization")?.[1];
  try {
    await authorise({ engine }, workspace, header, "runner");
  } catch (error) {
    if (error instanceof Refusal) return { statusCode: error.httpStatus, body: error.message };
    throw error;
  }
  await engine.store.create(CONNECTION, workspace, event.requestContext.connectionId, { since: engine.now() });
  return { statusCode: 200 };
}
