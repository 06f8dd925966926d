import which from "which";
import type { Place } from "../place.ts";

/** The agents whose permission modes the product can hold, in the order in which one is picked as the default. */
export const AGENTS = {
  claude: {
    title: "Claude Code",
    program: "claude-agent-acp",
    npm: "@agentclientprotocol/claude-agent-acp",
    providerType: "anthropic",
  },
  codex: { title: "Codex", program: "codex-acp", npm: "@agentclientprotocol/codex-acp", providerType: "openai" },
  gemini: { title: "Gemini CLI", program: "gemini", npm: "@google/gemini-cli", providerType: "google" },
  opencode: { title: "opencode", program: "opencode", npm: "opencode-ai", providerType: "opencode" },
};
export type AgentName = keyof typeof AGENTS;
export const AGENT_NAMES = Object.keys(AGENTS) as [AgentName, ...AgentName[]];

export interface FoundAgent {
  name: AgentName;
  title: string;
  /** Absent when it is not installed. */
  path?: string;
  /** The command that installs it. */
  install: string;
}

export const findProgram = (place: Place, program: string) =>
  which.sync(program, { path: place.env.PATH || "/usr/bin:/bin", nothrow: true }) ?? undefined;

/** Each of the four agents, with where it is on `PATH`. */
export const findAgents = (place: Place): FoundAgent[] =>
  AGENT_NAMES.map((name) => {
    const { title, program, npm } = AGENTS[name];
    return { name, title, path: findProgram(place, program), install: `npm install -g ${npm}` };
  });
