import type { WebhookAction } from "../config/schema.ts";
import type { AutomationEvent } from "../protocol/event.ts";
import { Refusal } from "../protocol/refusal.ts";
import { referencedVariables, SECRET_PREFIX, substitute } from "./variables.ts";
import { webhookBody } from "./webhook-body.ts";
import { type Lookup, webhookUrl } from "./webhook-url.ts";

export interface WebhookRequest {
  url: URL;
  method: string;
  /** Names are in lower case, and each character of a value is one byte. */
  headers: Record<string, string>;
  body?: Buffer;
}

/** One line of UTF-8, so that a value cannot end its header and start another. */
function headerValue(text: string) {
  if (/^[ -~]*$/.test(text)) return text.trim();
  return Buffer.from(text.replace(/(?!\t)\p{Cc}+/gu, " ").trim()).toString("latin1");
}

function header(name: string, template: string, lookup: Lookup) {
  if (!/^[\w!#%&'*+.^`|~-]+$/.test(name)) {
    throw new Refusal("invalid", `${JSON.stringify(name)} is not a header's name: use letters, digits and "-".`);
  }
  if (/^(content-length|transfer-encoding)$/i.test(name)) {
    throw new Refusal("invalid", `The ${name} header is set from the body. Leave it out.`);
  }
  if (/^host$/i.test(name) && referencedVariables(template).some((used) => !used.startsWith(SECRET_PREFIX))) {
    throw new Refusal("invalid", "A variable in the Host header would let an event choose the webhook's host.");
  }
  return headerValue(substitute(template, lookup));
}

function authorization(auth: NonNullable<WebhookAction["auth"]>, lookup: Lookup) {
  if (auth.type === "bearer") return `Bearer ${headerValue(substitute(auth.token, lookup))}`;
  const login = `${substitute(auth.username, lookup)}:${substitute(auth.password, lookup)}`;
  return `Basic ${Buffer.from(login).toString("base64")}`;
}

/** The request that an action stands for, each value encoded for its place. Throws a `Refusal` if there is none. */
export function webhookRequest(
  action: WebhookAction,
  lookup: Lookup,
  event: AutomationEvent,
  idempotencyKey: string,
): WebhookRequest {
  const url = webhookUrl(action.url, lookup);
  const headers: Record<string, string> = {
    "user-agent": "xta",
    "idempotency-key": headerValue(idempotencyKey),
    // An inbound hook continues the chain from this, so a loop through HTTP stops too.
    "x-xiantong-depth": lookup("XIANTONG_DEPTH"),
  };
  for (const [name, value] of Object.entries(action.headers ?? {}))
    headers[name.toLowerCase()] = header(name, value, lookup);
  if (action.auth) headers.authorization = authorization(action.auth, lookup);
  const method = action.method ?? "POST";
  const content = webhookBody(action, headers["content-type"], lookup, event);
  if (!content) return { url, method, headers };
  const body = Buffer.from(content.text);
  headers["content-type"] ??= content.type;
  headers["content-length"] = String(body.length);
  return { url, method, headers, body };
}

const SAMPLE_EVENT: AutomationEvent = { id: "", type: "Stop", time: "", data: {} };

/** What would stop the action for any event. `field` is `url`, `body`, or `headers.` and a header's name. */
export function checkWebhook(action: WebhookAction): { field: string; message: string; fix?: string }[] {
  const issues: { field: string; message: string; fix?: string }[] = [];
  const attempt = (field: string, build: () => unknown) => {
    try {
      build();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      issues.push({ field, message: error.message });
    }
  };
  // "1" is valid as a host, a port and a path. A URL that starts with a secret can be judged only on the runner.
  const sample: Lookup = () => "1";
  if (!/^\s*\$\{?XIANTONG_WH_/.test(action.url)) attempt("url", () => webhookUrl(action.url, sample));
  const headers = Object.entries(action.headers ?? {});
  for (const [name, value] of headers) attempt(`headers.${name}`, () => header(name, value, sample));
  const declaredType = headers.find(([name]) => name.toLowerCase() === "content-type")?.[1];
  attempt("body", () => webhookBody(action, declaredType, sample, SAMPLE_EVENT));
  return issues;
}
