import { hash, randomBytes, randomUUID, timingSafeEqual } from "node:crypto";
import { HOUR, MINUTE } from "../protocol/limits.ts";
import type { Input } from "../protocol/messages.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { Scope } from "../protocol/routes.ts";
import type { Kind } from "../store/item.ts";
import { iso, type Workspace } from "./engine.ts";

/** Who is calling. */
export interface Caller {
  scope: Scope;
  /** The owner of this `xta up`, or a console that they opened. */
  machine?: boolean;
  /** A console's ticket, which can only sign in. */
  ticket?: boolean;
  /** The token that it was recognised by. */
  tokenId?: string;
  /** The lasting token that it stems from. Revoking that one ends this one. */
  parent?: string;
}

interface TokenRecord extends Omit<Caller, "tokenId"> {
  hash: string;
  name?: string;
  createdAt: number;
  until?: number;
  usedBy?: string;
}

const TOKEN: Kind<TokenRecord> = { name: "token", listed: true, expires: ({ until }) => until };
const TICKET_MS = 2 * MINUTE;
const SESSION_MS = 12 * HOUR;

export const newSecret = () => randomBytes(32).toString("base64url");
export const hashOf = (secret: string) => hash("sha256", secret);
export const matchesHash = (secret: string, expected: string) =>
  timingSafeEqual(Buffer.from(hashOf(secret)), Buffer.from(expected));

async function mint(workspace: Workspace, record: Omit<TokenRecord, "hash" | "createdAt">) {
  const id = randomBytes(6).toString("hex");
  const [token, createdAt] = [`xta_${id}_${newSecret()}`, workspace.now()];
  await workspace.store.create(TOKEN, workspace.id, id, { ...record, createdAt, hash: hashOf(token) });
  return { id, token, createdAt: iso(createdAt) };
}

/** A token is looked up inside the workspace that is being called, so it cannot open another. */
export async function authenticate(workspace: Workspace, token: string | undefined): Promise<Caller> {
  if (!token) throw new Refusal("unauthorized", "No token was given. Send one as `Authorization: Bearer TOKEN`.");
  const tokenId = /^xta_([0-9a-f]{12})_/.exec(token)?.[1];
  const record = tokenId && (await workspace.store.get(TOKEN, workspace.id, tokenId));
  const isLive = async ({ until, usedBy, parent }: TokenRecord) =>
    (until === undefined || until > workspace.now()) &&
    !usedBy &&
    (!parent || (await workspace.store.get(TOKEN, workspace.id, parent)));
  if (!record || !matchesHash(token, record.hash) || !(await isLive(record))) {
    throw new Refusal(
      "unauthorized",
      `The token is wrong, revoked or expired, or is not for the workspace "${workspace.id}".`,
    );
  }
  const { scope, machine, ticket, parent } = record;
  return { scope, machine, ticket, tokenId, parent };
}

export const createToken = async (workspace: Workspace, { scope, name }: Input<"createToken">) => ({
  ...(await mint(workspace, { scope, name })),
  scope,
  name,
});

export async function listTokens({ store, id }: Workspace) {
  const lasting = [...(await store.list(TOKEN, id))].filter(([, { until }]) => until === undefined);
  return lasting.map(([tokenId, { scope, name, createdAt }]) => ({
    id: tokenId,
    scope,
    name,
    createdAt: iso(createdAt),
  }));
}

export async function revokeToken({ store, id: workspace }: Workspace, { id }: Input<"revokeToken">) {
  if (!(await store.get(TOKEN, workspace, id)))
    throw new Refusal("not_found", `There is no token with the id ${JSON.stringify(id)}.`);
  await store.remove(TOKEN, workspace, id);
  return {};
}

export async function createTicket(workspace: Workspace, { scope, machine, parent, tokenId }: Caller) {
  const { token } = await mint(workspace, {
    scope,
    machine,
    ticket: true,
    parent: parent ?? tokenId,
    until: workspace.now() + TICKET_MS,
  });
  return { ticket: token };
}

export async function signIn(workspace: Workspace, { scope, machine, parent, tokenId = "" }: Caller) {
  const usedBy = randomUUID();
  const ticket = await workspace.store.update(TOKEN, workspace.id, tokenId, (record) =>
    record && !record.usedBy ? { ...record, usedBy } : undefined,
  );
  if (ticket?.usedBy !== usedBy)
    throw new Refusal("unauthorized", "The ticket has been used. Run `xta console` again.");
  const until = workspace.now() + SESSION_MS;
  return { token: (await mint(workspace, { scope, machine, parent, until })).token, expiresAt: iso(until) };
}
