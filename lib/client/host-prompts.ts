import { once } from "node:events";
import { mkdir, rm } from "node:fs/promises";
import { connect, createServer, type Socket } from "node:net";
import { dirname } from "node:path";
import { messageOf, Refusal } from "../protocol/refusal.ts";
import { HOST_PROTOCOL, messages, type PromptOutcome, type PromptRequest, send, type ToApp } from "./host-protocol.ts";

const LONGEST_SOCKET_PATH = 103;

export interface Prompt extends PromptRequest {
  /** Aborts when the run is cancelled, times out or is refused an approval, or when its runner stops. */
  signal: AbortSignal;
  /** Shows the run as `waiting` until the user approves. False means that the run has ended. */
  ask(question: string): Promise<boolean>;
}

/** Holds the conversation, and keeps it to `permissionMode`. A rejection fails the run. */
export type PromptHandler = (prompt: Prompt) => PromptOutcome | Promise<PromptOutcome>;

async function answer(socket: Socket, handler: PromptHandler) {
  const ended = new AbortController();
  const questions: ((approved: boolean) => void)[] = [];
  const ask = (question: string) =>
    new Promise<boolean>((resolve) => {
      if (ended.signal.aborted) resolve(false);
      else send(socket, { type: "ask", id: questions.push(resolve) - 1, question });
    });
  let done = false;

  async function converse({ version, request }: ToApp & { type: "prompt" }) {
    try {
      if (version !== HOST_PROTOCOL) throw new Error("The host app and the runner use different versions of xta.");
      send(socket, { type: "done", outcome: (await handler({ ...request, signal: ended.signal, ask })) ?? {} });
    } catch (error) {
      send(socket, { type: "done", outcome: { status: "failed", error: messageOf(error) } });
    }
    done = true;
  }

  try {
    for await (const message of messages<ToApp>(socket)) {
      if (message.type === "prompt") void converse(message);
      else questions[message.id]?.(message.approved);
    }
  } finally {
    if (!done) ended.abort(new Error("The run has ended."));
    for (const resolve of questions) resolve(false);
  }
}

async function isListening(path: string) {
  const probe = connect(path);
  const listening = await once(probe, "connect").then(
    () => true,
    () => false,
  );
  probe.destroy();
  return listening;
}

/** Takes this machine's prompts for one workspace, until the returned function is called. */
export async function listenForPrompts(path: string, handler: PromptHandler): Promise<() => Promise<void>> {
  if (Buffer.byteLength(path) > LONGEST_SOCKET_PATH) {
    throw new Refusal("invalid", `${path} is too long for a socket. Set XIANTONG_HOME to a shorter path.`);
  }
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  if (await isListening(path)) throw new Refusal("conflict", "Another app already takes this workspace's prompts.");
  await rm(path, { force: true });
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on("error", () => socket.destroy()).once("close", () => sockets.delete(socket));
    answer(socket, handler).catch(() => socket.destroy());
  });
  await once(server.listen(path), "listening");
  return () =>
    new Promise((resolve) => {
      server.close(() => resolve());
      for (const socket of sockets) socket.destroy();
    });
}
