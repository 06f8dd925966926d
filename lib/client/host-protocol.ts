import { createHash } from "node:crypto";
import type { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";

export type PromptSource =
  | { slug: string; transport: "stdio"; command: string; args: string[]; env: Record<string, string> }
  | { slug: string; transport: "http" | "sse"; url: string; headers: Record<string, string> };

/** A prompt action of one run, with its variables, mentions, connection and model settled. */
export interface PromptRequest {
  runId: string;
  automation: { id: string; name: string };
  prompt: string;
  cwd: string;
  permissionMode: "safe" | "ask" | "allow-all";
  labels: string[];
  /** Every mentioned source that is enabled, by slug. */
  sources: string[];
  /** How to reach those of them that are MCP servers. */
  mcpServers: PromptSource[];
  /** `path` is the skill's `SKILL.md`, and `text` its content. */
  skills: { slug: string; path: string; text: string }[];
  llmConnection?: string;
  model?: string;
  /** The chain depth of the events that this conversation causes. */
  depth: number;
}

export interface PromptOutcome {
  /** `succeeded` by default. */
  status?: "succeeded" | "failed" | "blocked" | "cancelled";
  sessionId?: string;
  /** The conversation's final text. */
  output?: string;
  error?: string;
}

/** One connection carries one prompt, a JSON message a line. Closing it aborts the conversation. */
export const HOST_PROTOCOL = 1;
export type ToApp =
  { type: "prompt"; version: number; request: PromptRequest } | { type: "answer"; id: number; approved: boolean };
export type ToRunner = { type: "ask"; id: number; question: string } | { type: "done"; outcome: PromptOutcome };

/** The workspace's id is hashed because a socket's path holds about 100 bytes. */
export const hostSocket = ({ privateDir, workspace }: { privateDir: string; workspace: string }) =>
  join(privateDir, `app-${createHash("sha256").update(workspace).digest("hex").slice(0, 12)}.sock`);

// Node's line reader also breaks at the Unicode separators, which JSON leaves as they are.
export const send = (socket: Socket, message: ToApp | ToRunner) =>
  socket.write(`${JSON.stringify(message).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029")}\n`);

export async function* messages<Message extends ToApp | ToRunner>(socket: Socket): AsyncGenerator<Message> {
  const lines = createInterface({ input: socket });
  socket.once("close", () => lines.close());
  for await (const line of lines) yield JSON.parse(line);
}
