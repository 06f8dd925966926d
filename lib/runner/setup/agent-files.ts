import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { hookFile } from "../agents/hooks.ts";
import type { AgentName } from "../agents/installed.ts";
import type { Place } from "../place.ts";
import { type Format, json, toml } from "./settings-text.ts";

export interface ServerCall {
  command: string;
  args: string[];
  env: Record<string, string> | undefined;
}

/** Where an agent keeps a user's MCP servers and skills, and how it writes a server. */
export interface AgentFiles {
  settings: string;
  format: Format;
  section: string;
  skills: string;
  entry(call: ServerCall): object;
}

export function agentFiles(place: Place, agent: AgentName): AgentFiles {
  const { env, userHome } = place;
  const folder =
    agent === "opencode"
      ? join(env.XDG_CONFIG_HOME || join(userHome, ".config"), "opencode")
      : dirname(hookFile(place, agent));
  const common = { format: json, section: "mcpServers", skills: join(folder, "skills") };
  switch (agent) {
    case "claude":
      return {
        ...common,
        settings: join(env.CLAUDE_CONFIG_DIR || userHome, ".claude.json"),
        entry: (call) => ({ type: "stdio", ...call }),
      };
    case "codex":
      return {
        ...common,
        settings: join(folder, "config.toml"),
        format: toml,
        section: "mcp_servers",
        // Codex gives a server only the variables that are named, and the hooks follow these.
        entry: (call) => ({ ...call, env_vars: ["XIANTONG_WORKSPACE_ID", "TZ"] }),
      };
    case "gemini":
      return { ...common, settings: join(folder, "settings.json"), entry: (call) => call };
    case "opencode":
      return {
        ...common,
        settings: join(folder, existsSync(join(folder, "opencode.jsonc")) ? "opencode.jsonc" : "opencode.json"),
        section: "mcp",
        entry: ({ command, args, env }) => ({ type: "local", command: [command, ...args], environment: env }),
      };
  }
}
