import type { McpServer } from "@agentclientprotocol/sdk";
import type { PermissionMode } from "../../config/schema.ts";
import type { Connection } from "../catalogue.ts";
import type { Place } from "../place.ts";

/** An MCP server of a session. Its tools are listed only where the mode tells the two kinds apart. */
export interface ToolServer {
  server: McpServer;
  readOnly: string[];
  others: string[];
}

export interface Setup {
  place: Place;
  cwd: string;
  mode: PermissionMode;
  connection: Connection;
  model?: string;
  /** The environment before the driver's additions. */
  env: Place["env"];
  servers: ToolServer[];
  /** A skill may refer to files beside it. */
  skillFolders: string[];
  /** Paths that a `safe` session may not read. */
  hidden: string[];
  /** A private folder that lasts as long as the session. */
  scratch: string;
}

export interface Launch {
  args: string[];
  env: Place["env"];
  /** The agent's own mode, which the session must be in before it gets the prompt. */
  modeId?: string;
  /** `_meta` of `session/new`. */
  meta?: Record<string, unknown>;
  /** In place of the setup's servers. */
  mcpServers?: McpServer[];
  /** The model, as this agent spells it. */
  model?: string;
  notes?: string[];
}

/**
 * Sets an agent up so that in `safe` and `ask` it reads and searches unasked, and anything else is either not on
 * offer or comes to the runner as a permission request, whatever the user's and the project's settings allow.
 */
export type Driver = (setup: Setup) => Launch;

export const defined = <T>(values: Record<string, T | undefined>) =>
  Object.fromEntries(Object.entries(values).filter((entry): entry is [string, T] => entry[1] !== undefined));

/** A tool's name as agents put it into the names that they show the model. */
export const plainName = (name: string) => name.replace(/[^\w-]/g, "_");
