import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { hashOf, matchesHash } from "../lib/engine/tokens.ts";

/** One call of an AWS SDK, with what its path and query say put into `input`. */
export interface Call {
  operation: string;
  // biome-ignore lint/suspicious/noExplicitAny: each operation has a shape of its own, which the SDK has checked
  input: any;
}

const STATUS: Record<string, number> = {
  AccessDeniedException: 403,
  ResourceNotFoundException: 404,
  ConflictException: 409,
  GoneException: 410,
  LimitExceededException: 429,
  InternalServerError: 500,
};

export const awsError = (name: string, message = name) => Object.assign(new Error(message), { name });

async function callOf(request: IncomingMessage): Promise<Call> {
  const { pathname, searchParams } = new URL(request.url ?? "", "http://localhost");
  const path = decodeURIComponent(pathname);
  const [body, last] = [await text(request), path.split("/").at(-1)];
  const target = request.headers["x-amz-target"];
  if (target) return { operation: String(target).split(".")[1] ?? "", input: JSON.parse(body) };
  if (path.includes("/@connections/")) return { operation: "PostToConnection", input: { id: last, path, body } };
  if (path.endsWith("/invocations"))
    return { operation: "Invoke", input: { name: path.split("/")[3], payload: JSON.parse(body) } };
  if (request.method === "POST") return { operation: "CreateSchedule", input: { ...JSON.parse(body), Name: last } };
  if (request.method === "DELETE")
    return { operation: "DeleteSchedule", input: { Name: last, GroupName: searchParams.get("groupName") } };
  return { operation: "ListSchedules", input: Object.fromEntries(searchParams) };
}

/**
 * An endpoint for the AWS SDKs. Other users, containers and web pages can reach its port, and the store
 * behind it checks no credentials, so it answers only calls made with `accessKey`, which must be a secret.
 */
export async function serveAws(host: string, accessKey: string, answer: (call: Call) => Promise<unknown>) {
  const server = createServer(async (request, response) => {
    response.sendDate = false;
    response.setHeader("content-type", "application/json");
    try {
      const given = /Credential=(\w+)\//.exec(request.headers.authorization ?? "")?.[1] ?? "";
      if (!matchesHash(given, hashOf(accessKey))) throw awsError("AccessDeniedException", "The access key is wrong.");
      const call = await callOf(request);
      const reply = (await answer(call)) as { errorMessage?: string } | undefined;
      if (call.operation === "Invoke" && reply?.errorMessage) response.setHeader("x-amz-function-error", "Unhandled");
      response.end(JSON.stringify(reply ?? {}));
    } catch (error) {
      const { name, message } = error as Error;
      response.writeHead(STATUS[name] ?? 400, { "x-amzn-errortype": name });
      response.end(JSON.stringify({ __type: name, message }));
    }
  });
  await once(server.listen(0, host), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
