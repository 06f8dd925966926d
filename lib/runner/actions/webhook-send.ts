import type { IncomingHttpHeaders } from "node:http";
import type { WebhookRequest } from "../../rules/webhook.ts";

const MOST_RESPONSE_BYTES = 256 * 1024;

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  body: string;
  /** Why the body is not whole: `too long`, `timeout`, `aborted` or an error's code. */
  cut?: string;
}

export interface NoAnswer {
  /** `timeout`, `aborted` or an error's code. Never its message, which can quote a secret address. */
  failure: string;
  /** The connection was an idle one, which the receiver may have closed just then. */
  reused: boolean;
}

/** One attempt, over Node's shared keep-alive connections. */
export function send(request: WebhookRequest, timeoutMs: number, signal: AbortSignal): Promise<Answer | NoAnswer> {
  const { url, method, headers, body } = request;
  // Asked for here, so that a runner which sends no HTTPS never loads TLS.
  const client = process.getBuiltinModule(url.protocol === "https:" ? "node:https" : "node:http");
  return new Promise((resolve) => {
    const outgoing = client.request(url, { method, headers });
    const chunks: Buffer[] = [];
    let head: Pick<Answer, "status" | "headers"> | undefined;
    let size = 0;

    function finish(cut?: string) {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
      if (head) resolve({ ...head, body: Buffer.concat(chunks).toString(), cut });
      else resolve({ failure: cut ?? "ECONNRESET", reused: outgoing.reusedSocket });
      if (cut) outgoing.destroy();
    }
    const abort = () => finish("aborted");
    const fail = (error: NodeJS.ErrnoException) => finish(error.code ?? "ECONNRESET");
    const timer = setTimeout(finish, timeoutMs, "timeout");

    signal.addEventListener("abort", abort);
    outgoing.on("error", fail).on("response", (response) => {
      head = { status: response.statusCode ?? 0, headers: response.headers };
      response.on("error", fail).on("end", finish);
      response.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (size > MOST_RESPONSE_BYTES) finish("too long");
      });
    });
    outgoing.end(body);
  });
}
