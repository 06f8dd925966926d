import type { WebhookAction } from "../config/schema.ts";
import type { AutomationEvent } from "../protocol/event.ts";
import { messageOf, Refusal } from "../protocol/refusal.ts";
import { substitute, variableName } from "./variables.ts";
import { encodeComponent, type Lookup } from "./webhook-url.ts";

const JSON_TYPE = "application/json";
const FORM_TYPE = "application/x-www-form-urlencoded";

function jsonError(text: string) {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

const expandedJson = (body: unknown, lookup: Lookup) =>
  JSON.stringify(body, (_key, value) => (typeof value === "string" ? substitute(value, lookup) : value));

/** Fills JSON text, in which a variable stands either inside a string or as a whole value. */
function fillJson(template: string, inString: Lookup, asValue: Lookup) {
  const fillToken = (token: string) => substitute(token, token.startsWith('"') ? inString : asValue);
  return template.replace(/"(?:[^"\\]|\\.)*"?|[^"]+/gs, fillToken);
}

function jsonText(template: string, lookup: Lookup, data: AutomationEvent["data"]) {
  const error = jsonError(
    fillJson(
      template,
      () => "x",
      () => "null",
    ),
  );
  if (error && !/^\s*(\{|\[\s*["{[])/.test(template)) return expandedJson(template, lookup);
  if (error) throw new Refusal("invalid", `The webhook's body is not valid JSON: ${error}. Write it as an object.`);
  // What the event sent as text stays text, even if it reads as JSON.
  const sentAsText = (name: string) =>
    Object.entries(data).some(([key, value]) => typeof value === "string" && variableName(key) === name);
  return fillJson(
    template,
    (name) => JSON.stringify(lookup(name)).slice(1, -1),
    (name) => (sentAsText(name) || jsonError(lookup(name)) ? JSON.stringify(lookup(name)) : lookup(name)),
  );
}

function formText(body: unknown, lookup: Lookup) {
  if (typeof body === "string") return substitute(body, (name) => encodeComponent(lookup(name)));
  if (typeof body !== "object" || body === null || Array.isArray(body)) {
    throw new Refusal("invalid", "A form's body must be an object of fields, or a string such as a=1&b=2.");
  }
  const form = new URLSearchParams();
  for (const [field, values] of Object.entries(body)) {
    for (const value of [values ?? ""].flat()) {
      form.append(field, typeof value === "string" ? substitute(value, lookup) : expandedJson(value, lookup));
    }
  }
  return form.toString();
}

/** The body and its media type. `declaredType` is the action's own Content-Type header. */
export function webhookBody(
  { body, bodyFormat = "json", method = "POST" }: WebhookAction,
  declaredType: string | undefined,
  lookup: Lookup,
  { id, type, time, data }: AutomationEvent,
): { type: string; text: string } | undefined {
  if (body === undefined || body === null) {
    return method.startsWith("P") ? { type: JSON_TYPE, text: JSON.stringify({ id, type, time, data }) } : undefined;
  }
  if (method === "GET" || method === "HEAD") {
    throw new Refusal("invalid", `A ${method} request has no body. Use POST, or put the values in the url.`);
  }
  // The receiver parses by the declared type, so that is what a value must not break, in a raw body too.
  const declared = declaredType?.split(";", 1)[0]?.trim().toLowerCase() ?? "";
  if (bodyFormat === "form" || declared === FORM_TYPE) return { type: FORM_TYPE, text: formText(body, lookup) };
  if (typeof body !== "string") return { type: JSON_TYPE, text: expandedJson(body, lookup) };
  if (bodyFormat === "json" || /[/+]json$/.test(declared))
    return { type: JSON_TYPE, text: jsonText(body, lookup, data) };
  return { type: "text/plain; charset=utf-8", text: substitute(body, lookup) };
}
