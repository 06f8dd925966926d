import * as z from "zod";
import { type Engine, workspaceOf } from "../engine/engine.ts";
import { createToken } from "../engine/tokens.ts";
import { checkWorkspaceId } from "../protocol/workspace-id.ts";
import type { Replayed } from "./dead-letters.ts";
import type { Settings } from "./settings.ts";

const requestSchema = z.discriminatedUnion("action", [
  z.object({ action: z.literal("token"), workspace: z.string(), name: z.string().max(256).optional() }),
  z.object({ action: z.literal("replay") }),
]);
export type AdminRequest = z.infer<typeof requestSchema>;

export interface AdminReplies {
  token: { id: string; token: string; workspace: string; url: string };
  replay: Replayed[];
}

/** What only the account's owner may do. IAM guards the function: no route leads to it. */
export async function administer(engine: Engine, settings: Settings, event: unknown) {
  const { data: request, error } = requestSchema.safeParse(event);
  if (error) throw new Error(z.prettifyError(error));
  if (request.action === "replay") return (await import("./dead-letters.ts")).replayDeadLetters(settings);
  checkWorkspaceId(request.workspace);
  const workspace = workspaceOf(engine, request.workspace);
  const { id, token } = await createToken(workspace, { scope: "admin", name: request.name });
  workspace.log.info(`made the admin token ${id}`);
  return { id, token, workspace: workspace.id, url: settings("XTA_API_URL") } satisfies AdminReplies["token"];
}
