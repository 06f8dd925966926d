import { setTimeout as sleep } from "node:timers/promises";
import type { WebhookAction } from "../../config/schema.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { messageOf, Refusal } from "../../protocol/refusal.ts";
import type { ActionResult } from "../../protocol/run.ts";
import { clip } from "../../rules/output.ts";
import { SECRET_PREFIX } from "../../rules/variables.ts";
import { type WebhookRequest, webhookRequest } from "../../rules/webhook.ts";
import type { ActionContext } from "./context.ts";
import { redact } from "./webhook-secrets.ts";
import { type Answer, type NoAnswer, send } from "./webhook-send.ts";

const DEFAULT_TIMEOUT_MS = 60_000;
const RETRY_AFTER_MS = [250, 1000, 2000, 4000];
const QUOTED_BYTES = 500;
/** Failures of a connection that may pass. A bad certificate, or an answer that is not HTTP, will not. */
const PASSING = /^E(CONN|NOTFOUND|AI_|TIMEDOUT|PIPE|HOST|NET|ADDRNOTAVAIL|MFILE)/;

/** How long to wait before the next attempt; undefined if there is to be none. */
function pauseAfter(reply: Answer | NoAnswer, attempts: number) {
  const backoff = RETRY_AFTER_MS[attempts - 1];
  if (backoff === undefined) return undefined;
  const jittered = backoff * (0.75 + Math.random() / 4);
  if ("failure" in reply)
    return PASSING.test(reply.failure) ? (reply.reused && attempts === 1 ? 0 : jittered) : undefined;
  if (reply.status !== 429 && reply.status < 500) return undefined;
  const asked = reply.headers["retry-after"] ?? "";
  return Math.max(jittered, (/^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now()) || 0);
}

async function deliver(request: WebhookRequest, timeoutMs: number, signal: AbortSignal) {
  const deadline = performance.now() + timeoutMs;
  for (let attempts = 1; !signal.aborted; attempts++) {
    const reply = await send(request, Math.max(1, deadline - performance.now()), signal);
    const pause = pauseAfter(reply, attempts);
    if (pause === undefined || performance.now() + pause >= deadline) return { reply, attempts };
    await sleep(pause, undefined, { signal }).catch(() => {});
  }
  return undefined;
}

function bodyOf({ body, cut }: Answer, secrets: Set<string>) {
  if (secrets.size === 0) return body;
  // A body that was cut may end in the first half of a secret, which would not be recognised.
  return cut ? redact(body, secrets).slice(0, -LIMITS.outputBytes) : redact(body, secrets);
}

function resultOf(action: WebhookAction, answer: Answer, attempts: string, secrets: Set<string>): ActionResult {
  const { status, headers, cut } = answer;
  const accepted = status >= 200 && status < 300;
  const body = action.captureResponse || !accepted ? bodyOf(answer, secrets) : "";
  const output = action.captureResponse ? clip(body, LIMITS.outputBytes) : "";
  const answered = `The webhook answered ${status}${attempts}`;
  if (accepted) {
    if (!cut || !action.captureResponse) return { status: "succeeded", output, notes: [`${answered}.`] };
    if (cut === "too long")
      return { status: "succeeded", output, notes: [`${answered}; only the start of its response was read.`] };
    return { status: "failed", output, error: `${answered}, but its response broke off (${cut}).` };
  }
  if (status >= 300 && status < 400 && headers.location) {
    const target = clip(redact(headers.location, secrets), QUOTED_BYTES);
    return {
      status: "failed",
      output,
      error: `${answered}, a redirect to ${target}. Redirects are not followed: put the final address in "url".`,
    };
  }
  const said = clip(body.replace(/\s+/g, " ").trim(), QUOTED_BYTES);
  return { status: "failed", output, error: said ? `${answered}: ${said}` : `${answered}.` };
}

export async function runWebhook(action: WebhookAction, context: ActionContext): Promise<ActionResult> {
  const { place, variables, signal } = context;
  const secrets = new Set<string>();
  function lookup(name: string) {
    if (!name.startsWith(SECRET_PREFIX)) return variables[name] ?? "";
    const secret = place.env[name];
    if (!secret?.trim()) throw new Refusal("invalid", `The secret ${name} is not set in the runner's environment.`);
    secrets.add(secret);
    return secret;
  }

  const timeoutMs = action.timeout ?? DEFAULT_TIMEOUT_MS;
  try {
    const request = webhookRequest(action, lookup, context.event, context.stepKey);
    const delivery = await deliver(request, timeoutMs, signal);
    if (!delivery || signal.aborted) return { status: "cancelled", output: "", error: messageOf(signal.reason) };
    const { reply } = delivery;
    const attempts = delivery.attempts > 1 ? ` after ${delivery.attempts} attempts` : "";
    if (!("failure" in reply)) return resultOf(action, reply, attempts, secrets);
    const host = action.url.includes(request.url.hostname) ? ` to ${request.url.hostname}` : "";
    const why =
      reply.failure === "timeout" ? `timed out after ${timeoutMs} ms` : `failed${attempts} (${reply.failure})`;
    return { status: "failed", output: "", error: `The webhook${host} ${why}.` };
  } catch (error) {
    return {
      status: "failed",
      output: "",
      error: error instanceof Refusal ? error.message : redact(messageOf(error), secrets),
    };
  }
}
