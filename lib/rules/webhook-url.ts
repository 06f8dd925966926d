import { Refusal } from "../protocol/refusal.ts";
import { SECRET_PREFIX, substitute } from "./variables.ts";

/** Gives a variable's value. */
export type Lookup = (name: string) => string;

const PAST_THE_HOST = /^https?:\/\/[^/?#\\\s]+[/?#]/i;
const DOT_SEGMENT = /^(\.|%2e){1,2}$/i;

export const encodeComponent = (value: string) => encodeURIComponent(value.toWellFormed());

const segments = (url: string) => (url.split(/[?#]/, 1)[0] as string).split(/[/\\]/);

/**
 * An event's value is percent-encoded and may stand only past the host. A secret is the user's own text: up to the
 * query it goes in as it is, so that it can be a host, a path or the whole URL.
 */
function fill(template: string, lookup: Lookup) {
  let url = "";
  let copied = 0;
  substitute(template, (name, offset) => {
    url += template.slice(copied, offset);
    copied = offset + name.length + (template[offset + 1] === "{" ? 3 : 1);
    if (name.startsWith(SECRET_PREFIX)) {
      const inLogin = /^https?:\/\/[^/]*$/i.test(url) && /^[^/?#]*@/.test(template.slice(copied));
      const secret = lookup(name).trim();
      url += inLogin || /[?#]/.test(url) ? encodeComponent(secret) : secret;
    } else if (PAST_THE_HOST.test(url)) {
      url += encodeComponent(lookup(name));
    } else {
      throw new Refusal("invalid", `$${name} would let an event choose the webhook's host. Put it after a "/" or "?".`);
    }
    return "";
  });
  return url + template.slice(copied);
}

/** No message quotes the result, which may hold a secret. */
export function webhookUrl(template: string, lookup: Lookup): URL {
  const text = fill(template.trim(), lookup);
  const actual = segments(text);
  if (actual.some((segment) => DOT_SEGMENT.test(segment))) {
    const meant = segments(fill(template.trim(), (name) => (name.startsWith(SECRET_PREFIX) ? lookup(name) : "x")));
    if (actual.some((segment, at) => DOT_SEGMENT.test(segment) && segment !== meant[at])) {
      throw new Refusal(
        "invalid",
        `An event's value would put "." or ".." in the webhook's path, so nothing was sent.`,
      );
    }
  }
  const url = /^https?:\/\/[^/\\\s]/i.test(text) ? URL.parse(text) : null;
  if (!url) throw new Refusal("invalid", "The webhook's url is not an address that starts with http:// or https://.");
  return url;
}
