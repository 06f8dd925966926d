import { createHmac } from "node:crypto";
import { digest } from "../protocol/digest.ts";
import type { Input } from "../protocol/messages.ts";
import { Refusal } from "../protocol/refusal.ts";
import { workspacePath } from "../protocol/routes.ts";
import type { Kind } from "../store/item.ts";
import { iso, type Workspace } from "./engine.ts";
import { ingest } from "./ingest.ts";
import { hashOf, matchesHash, newSecret } from "./tokens.ts";

/** The URL's secret is stored hashed. The signing secret cannot be: checking a signature needs it. */
const INBOUND: Kind<{ hash: string; signingSecret?: string; createdAt: number }> = { name: "inbound", listed: true };

/** Where senders put the id that they repeat when they redeliver. */
const DELIVERY_HEADERS = [
  "x-github-delivery",
  "x-gitlab-event-uuid",
  "linear-delivery",
  "webhook-id",
  "svix-id",
  "idempotency-key",
  "x-delivery-id",
];

export async function createInbound(workspace: Workspace, { name, signed = false }: Input<"createInbound">) {
  const secret = newSecret();
  const record = { hash: hashOf(secret), signingSecret: signed ? newSecret() : undefined, createdAt: workspace.now() };
  if ((await workspace.store.create(INBOUND, workspace.id, name, record)).hash !== record.hash) {
    throw new Refusal("conflict", `There is already an inbound hook "${name}". Revoke it first to get a new URL.`);
  }
  const path = `${workspacePath(workspace.id)}/hooks/${name}/${secret}`;
  return { name, signed, path, signingSecret: record.signingSecret, createdAt: iso(record.createdAt) };
}

export const listInbound = async ({ store, id }: Workspace) =>
  [...(await store.list(INBOUND, id))].map(([name, hook]) => ({
    name,
    signed: Boolean(hook.signingSecret),
    createdAt: iso(hook.createdAt),
  }));

export async function revokeInbound({ store, id }: Workspace, { name }: Input<"revokeInbound">) {
  if (!(await store.get(INBOUND, id, name))) throw new Refusal("not_found", `There is no inbound hook "${name}".`);
  await store.remove(INBOUND, id, name);
  return {};
}

interface Posting {
  name: string;
  secret: string;
  header(name: string): string | undefined;
  body(): Promise<Buffer>;
}

/** Turns a request to an inbound hook's URL into a `Webhook` event. */
export async function receive(workspace: Workspace, { name, secret, header, body }: Posting) {
  const hook = name.length <= 64 ? await workspace.store.get(INBOUND, workspace.id, name) : undefined;
  if (!hook || !matchesHash(secret, hook.hash))
    throw new Refusal("unauthorized", "This inbound hook's URL is wrong or has been revoked.");
  const bytes = await body();
  if (hook.signingSecret) {
    const expected = `sha256=${createHmac("sha256", hook.signingSecret).update(bytes).digest("hex")}`;
    if (!matchesHash(header("x-hub-signature-256") ?? "", hashOf(expected))) {
      throw new Refusal("unauthorized", "The X-Hub-Signature-256 header is missing or does not match the body.");
    }
  }
  const delivery = DELIVERY_HEADERS.map(header).find(Boolean);
  const data = { hook: name, body: parseBody(bytes.toString(), header("content-type") ?? "") };
  // Our own webhook actions send their depth, so a loop through HTTP stops like any other chain.
  const depth = Math.max(0, Number.parseInt(header("x-xiantong-depth")?.slice(0, 4) ?? "", 10) || 0) || undefined;
  return ingest(workspace, { id: delivery && `hook:${digest(name, delivery)}`, type: "Webhook", data, depth });
}

function parseBody(text: string, contentType: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    if (text && /json/i.test(contentType))
      throw new Refusal("invalid", "The body is not JSON, though its Content-Type says so.");
    return /x-www-form-urlencoded/i.test(contentType) ? Object.fromEntries(new URLSearchParams(text)) : text;
  }
}
