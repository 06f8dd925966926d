import type { PromptAction } from "../../config/schema.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { makerOf, modelMismatch } from "../../rules/models.ts";
import { agentSettingsFile, type Catalogue, type Connection } from "../catalogue.ts";
import { type Place, userPath } from "../place.ts";
import { AGENTS, type AgentName, findAgents, findProgram } from "./installed.ts";

/** The connection and model of a prompt. An unknown one gives way to the default, with a note. */
export function chooseConnection(action: PromptAction, { connections, defaultConnection }: Catalogue) {
  const notes: string[] = [];
  const named = (slug?: string) => connections.find((connection) => connection.slug === slug);
  const connection = named(action.llmConnection) ?? named(defaultConnection) ?? connections[0];
  const asked = action.llmConnection ?? defaultConnection;
  if (asked && asked !== connection?.slug) {
    notes.push(
      `There is no connection "${asked}", so the default${connection ? `, "${connection.slug}",` : ""} was used.`,
    );
  }
  const mismatch = action.model && connection && modelMismatch(action.model, connection);
  if (mismatch) notes.push(`${mismatch} Its default model was used.`);
  return { connection, model: (mismatch ? undefined : action.model) ?? connection?.defaultModel, notes };
}

function agentsFor({ agent, providerType }: Connection): AgentName[] {
  if (agent) return [agent];
  const maker = makerOf(providerType);
  if (maker === "anthropic" || providerType.startsWith("anthropic")) return ["claude", "opencode"];
  if (maker === "openai") return ["codex", "opencode"];
  if (maker === "google") return ["gemini", "opencode"];
  return providerType.startsWith("openai") ? ["opencode", "codex"] : ["opencode"];
}

export interface Agent {
  /** Absent for an agent that the product knows only by its command. */
  known?: AgentName;
  name: string;
  program: string;
  connection: Connection;
}

/** The installed agent that serves a connection. */
export function chooseAgent(place: Place, connection: Connection | undefined): Agent {
  if (connection?.command) {
    const { command, agent, slug } = connection;
    const program = findProgram(place, command.includes("/") ? userPath(place, command, place.privateDir) : command);
    if (program) return { known: agent, name: agent ?? slug, program, connection };
    throw new Refusal("not_found", `The program "${command}", named in ${agentSettingsFile(place)}, was not found.`);
  }
  const all = findAgents(place);
  const suitable = connection ? agentsFor(connection).flatMap((name) => all.filter((each) => each.name === name)) : all;
  const found = suitable.find(({ path }) => path);
  if (connection && found?.path) return { known: found.name, name: found.name, program: found.path, connection };
  throw new Refusal(
    "not_found",
    `No agent ${connection ? `for the connection "${connection.slug}" ` : ""}is installed on the runner's PATH. Install one: ` +
      `${suitable.map(({ title, install }) => `\`${install}\` (${title})`).join(", or ")}.`,
  );
}

const MAKERS_AND_LOOPBACK =
  /^(api\.anthropic\.com|api\.openai\.com|[\w-]+\.googleapis\.com|localhost|127(\.\d+){3}|\[::1\])$/;
const BASE_URL_VARIABLES = ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"];

/** An agent sends whatever key or login it has to the address that it is given, so a third party needs its own. */
export function requireOwnKey(place: Place, { known, connection }: Agent) {
  const { slug, baseUrl, apiKey } = connection;
  if (!known || !baseUrl || apiKey) return;
  const host = URL.parse(baseUrl)?.hostname;
  if (!host) throw new Refusal("invalid", `The baseUrl of the connection "${slug}" is not a URL.`);
  if (MAKERS_AND_LOOPBACK.test(host)) return;
  if (BASE_URL_VARIABLES.some((name) => URL.parse(place.env[name] ?? "")?.hostname === host)) return;
  throw new Refusal(
    "invalid",
    `The connection "${slug}" goes to ${host}, which must not get the key that ${AGENTS[known].title} already has. ` +
      `Give it its own in ${agentSettingsFile(place)}: {"connections": {${JSON.stringify(slug)}: {"apiKey": "…"}}}.`,
  );
}
