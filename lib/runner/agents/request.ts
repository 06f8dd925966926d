import type { PromptRequest, PromptSource } from "../../client/host-protocol.ts";
import type { PromptAction } from "../../config/schema.ts";
import { findMentions, mentioned } from "../../rules/mentions.ts";
import { expand } from "../../rules/variables.ts";
import type { ActionContext } from "../actions/context.ts";
import { readCatalogue, type Source } from "../catalogue.ts";
import { type Place, userPath } from "../place.ts";
import { chooseConnection } from "./connection.ts";
import { readText } from "./json-file.ts";

function reach(place: Place, { slug, folder, mcp }: Source): PromptSource | undefined {
  if (mcp?.command && (mcp.transport === "stdio" || !mcp.url)) {
    const command = mcp.command.includes("/") ? userPath(place, mcp.command, folder) : mcp.command;
    return { slug, transport: "stdio", command, args: mcp.args ?? [], env: mcp.env ?? {} };
  }
  if (!mcp?.url) return undefined;
  return { slug, transport: mcp.transport === "sse" ? "sse" : "http", url: mcp.url, headers: mcp.headers ?? {} };
}

/** Settles a prompt action against the catalogue. Mentions are read first, so that event data can enable nothing. */
export function prepareRequest(action: PromptAction, context: ActionContext) {
  const { place, automation, variables } = context;
  const catalogue = readCatalogue(place);
  const { connection, model, notes } = chooseConnection(action, catalogue);
  notes.unshift(...catalogue.problems.map(({ file, message }) => `${file} could not be read: ${message}`));
  const enabled = catalogue.sources.filter((source) => source.enabled !== false);
  const sources = new Set<Source>();
  const skills = new Set<(typeof catalogue.skills)[number]>();
  for (const name of findMentions(action.prompt)) {
    const source = mentioned(name, enabled);
    const skill = mentioned(name, catalogue.skills);
    if (source) sources.add(source);
    else if (skill) skills.add(skill);
    else if (mentioned(name, catalogue.sources)) notes.push(`The source @${name} is disabled.`);
    else notes.push(`@${name} is not a source or a skill of this workspace.`);
  }
  const request: PromptRequest = {
    runId: context.runId,
    automation: { id: automation.id, name: automation.name },
    prompt: expand(action.prompt, variables),
    cwd: context.cwd,
    permissionMode: automation.permissionMode,
    labels: [...new Set(automation.labels.map((label) => expand(label, variables)).filter(Boolean))],
    sources: [...sources].map(({ slug }) => slug),
    mcpServers: [...sources].flatMap((source) => reach(place, source) ?? []),
    skills: [...skills].map((skill) => ({ ...skill, text: readText(skill.path) ?? "" })),
    llmConnection: connection?.slug,
    model,
    depth: (context.event.depth ?? 0) + 1,
  };
  return { request, connection, notes };
}

/** The text that an agent gets: the prompt, then each skill, since agents share no other way to be given one. */
export function promptText(action: PromptAction, { prompt, skills }: PromptRequest) {
  // Agents read a leading "/" or "$" as a command of their own, which only the automation's author may give.
  const command = /^\s*[/$]/.test(prompt) && !action.prompt.trimStart().startsWith("/");
  return [
    command ? `Request:\n${prompt}` : prompt,
    ...skills.map(({ slug, path, text }) => `<skill name="${slug}" file="${path}">\n${text.trim()}\n</skill>`),
  ].join("\n\n");
}
