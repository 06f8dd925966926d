import { once } from "node:events";
import { connect } from "node:net";
import * as z from "zod";
import {
  HOST_PROTOCOL,
  hostSocket,
  messages,
  type PromptRequest,
  send,
  type ToRunner,
} from "../../client/host-protocol.ts";
import type { ActionResult } from "../../protocol/run.ts";
import type { ActionContext } from "../actions/context.ts";

const outcomeSchema = z.object({
  status: z.enum(["succeeded", "failed", "blocked", "cancelled"]).default("succeeded"),
  sessionId: z.coerce.string().optional(),
  output: z.string().default(""),
  error: z.string().optional(),
});

export const notApproved = (question: string) => `This was not approved in time: ${question}`;

/** Hands a prompt to the host app. Undefined when none is listening. */
export async function promptHostApp(request: PromptRequest, context: ActionContext): Promise<ActionResult | undefined> {
  const socket = connect({ path: hostSocket(context.place), signal: context.signal });
  socket.on("error", () => socket.destroy());
  try {
    await once(socket, "connect");
  } catch {
    context.signal.throwIfAborted();
    return undefined;
  }
  let unapproved: string | undefined;
  try {
    send(socket, { type: "prompt", version: HOST_PROTOCOL, request });
    for await (const message of messages<ToRunner>(socket)) {
      if (message.type === "done") {
        const { sessionId, ...outcome } = outcomeSchema.parse(message.outcome);
        const { model, labels } = request;
        return { ...outcome, ...(sessionId && { session: { id: sessionId, agent: "app", model, labels } }) };
      }
      void context.ask(message.question).then((approved) => {
        if (approved) return send(socket, { type: "answer", id: message.id, approved });
        unapproved ??= message.question;
        return socket.destroy();
      });
    }
  } finally {
    socket.destroy();
  }
  return unapproved === undefined
    ? { status: "failed", output: "", error: "The host app went away before the conversation ended." }
    : { status: "blocked", output: "", error: notApproved(unapproved) };
}
