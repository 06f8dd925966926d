import type { Input, Output } from "../protocol/messages.ts";
import { messageOf, Refusal } from "../protocol/refusal.ts";
import { ROUTES, type RouteName, workspacePath } from "../protocol/routes.ts";
import type { Run } from "../protocol/run.ts";

export interface Connection {
  /** The service's base URL. */
  url: string;
  workspace: string;
  token: string;
}

/** One workspace of one service. A call that is refused, or gets no answer, throws a `Refusal`. */
export interface Client {
  call<N extends RouteName>(name: N, input: Input<N>): Promise<Output<N>>;
}

export interface HttpRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

export type Send = (request: HttpRequest) => Promise<{ status: number; text: string }>;

/** API Gateway's own limit. */
const TIMEOUT_MS = 30_000;

const sendWithFetch: Send = async ({ url, ...init }) => {
  const reply = await fetch(url, { ...init, redirect: "error" });
  return { status: reply.status, text: await reply.text() };
};

function requestOf(name: RouteName, input: object) {
  const { method, path: template } = ROUTES[name];
  const rest: Record<string, unknown> = { ...input };
  const path = template.replace(/:(\w+)/g, (_, key: string) => {
    const value = encodeURIComponent(String(rest[key]));
    delete rest[key];
    return value;
  });
  if (method === "POST") return { method, path, body: JSON.stringify(Array.isArray(input) ? input : rest) };
  const query = new URLSearchParams(
    Object.entries(rest).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]])),
  );
  return { method, path: query.size ? `${path}?${query}` : path };
}

/** Works in browsers and in Node. */
export function createClient({ url, workspace, token }: Connection, send = sendWithFetch): Client {
  const base = url.replace(/\/+$/, "") + workspacePath(workspace);
  return {
    async call(name, input) {
      const { method, path, body } = requestOf(name, input);
      const headers = { authorization: `Bearer ${token}`, ...(body && { "content-type": "application/json" }) };
      const { status, text } = await send({
        url: base + path,
        method,
        headers,
        body,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      }).catch((error) => {
        throw new Refusal(
          "unavailable",
          `The service at ${url} cannot be reached: ${messageOf(error.cause ?? error) || error.code}`,
        );
      });
      let reply: { error?: { message?: string } };
      try {
        reply = JSON.parse(text);
      } catch {
        // A proxy or a captive portal, not the service: nothing has been refused for good.
        throw new Refusal("unavailable", `${url} answered ${status} with something that is not from an xta service.`);
      }
      if (status < 300) return reply as never;
      const message = reply?.error?.message;
      throw message
        ? Refusal.fromHttp(status, message)
        : new Refusal("unavailable", `${url} answered ${status}: ${text.slice(0, 200)}`);
    },
  };
}

/** History with all of its pages. */
export async function wholeHistory(client: Client, query: Omit<Input<"history">, "offset"> = {}): Promise<Run[]> {
  const runs = new Map<string, Run>();
  for (let offset: number | undefined = 0; offset !== undefined; ) {
    const page: Output<"history"> = await client.call("history", { ...query, offset });
    for (const run of page.runs) runs.set(run.id, run);
    offset = page.nextOffset;
  }
  return [...runs.values()];
}
