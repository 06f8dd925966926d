import { workspaceOf } from "../engine/engine.ts";
import { authenticate, type Caller, matchesHash } from "../engine/tokens.ts";
import { Refusal } from "../protocol/refusal.ts";
import { type Route, SCOPES } from "../protocol/routes.ts";
import { checkWorkspaceId } from "../protocol/workspace-id.ts";
import type { Service } from "./operations.ts";

export const OWNER: Caller = { scope: "admin", machine: true };

/** The caller behind an `Authorization` header, if they may do what `needs` stands for in this workspace. */
export async function authorise(
  { engine, machine }: Service,
  workspace: string,
  header: string | undefined,
  needs: Route["needs"],
) {
  checkWorkspaceId(workspace);
  const token = /^Bearer +(\S+) *$/i.exec(header ?? "")?.[1];
  const isOwner = token && machine && matchesHash(token, machine.keyHash);
  const caller = isOwner ? OWNER : await authenticate(workspaceOf(engine, workspace), token);
  if ((needs === "ticket") !== Boolean(caller.ticket)) {
    throw new Refusal(
      "forbidden",
      caller.ticket ? "A ticket can only sign a console in." : "This takes a ticket from `xta console`.",
    );
  }
  if (needs === "machine" && !caller.machine) {
    throw new Refusal("forbidden", "This can only be done on the machine itself, from its CLI or its own console.");
  }
  if (needs !== "ticket" && needs !== "machine" && SCOPES.indexOf(caller.scope) < SCOPES.indexOf(needs)) {
    throw new Refusal("forbidden", `This needs a token with the scope "${needs}", and this one has "${caller.scope}".`);
  }
  return caller;
}
