import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { CatalogueNames } from "../protocol/catalogue.ts";
import { messageOf } from "../protocol/refusal.ts";
import { AGENT_NAMES, AGENTS, findAgents } from "./agents/installed.ts";
import { parseJson, readText } from "./agents/json-file.ts";
import type { Place } from "./place.ts";

const name = z.string().min(1);
const strings = z.record(z.string(), z.coerce.string());

const labelSchema = z.object({
  id: name,
  name: z.string().nullish(),
  get children() {
    return z.array(labelSchema).nullish();
  },
});

const sourceSchema = z.object({
  slug: name.nullish(),
  enabled: z.boolean().nullish(),
  type: z.string().nullish(),
  mcp: z
    .object({
      transport: z.string().nullish(),
      command: z.string().nullish(),
      args: z.array(z.coerce.string()).nullish(),
      env: strings.nullish(),
      url: z.string().nullish(),
      headers: strings.nullish(),
    })
    .nullish(),
});

const hostConnectionSchema = z.object({
  slug: name,
  providerType: z.string().trim().toLowerCase(),
  baseUrl: z.string().nullish(),
  models: z.array(z.union([z.string(), z.object({ id: z.string() }).transform(({ id }) => id)])).nullish(),
  defaultModel: z.string().nullish(),
});
const homeSchema = z.object({
  llmConnections: z.array(z.unknown()).nullish(),
  defaultLlmConnection: z.string().nullish(),
});

const localConnectionSchema = z.strictObject({
  agent: z.enum(AGENT_NAMES).optional(),
  command: name.optional(),
  args: z.array(z.string()).optional(),
  env: strings.optional(),
  apiKey: name.optional(),
  providerType: name.optional(),
  baseUrl: z.url().optional(),
  defaultModel: name.optional(),
});
const agentSettingsSchema = z.strictObject({
  default: name.optional(),
  connections: z.record(name, localConnectionSchema).optional(),
});

export type Source = z.infer<typeof sourceSchema> & { slug: string; folder: string };
export type Connection = z.infer<typeof localConnectionSchema> & CatalogueNames["connections"][number];

export interface Catalogue {
  /** Nested labels too. Absent where the workspace has no readable label file. */
  labels?: { id: string; name: string }[];
  sources: Source[];
  /** `path` is the skill's `SKILL.md`. */
  skills: { slug: string; path: string }[];
  /** The host app's, then those of this machine's `agents.json`, then one named after each installed agent. */
  connections: Connection[];
  defaultConnection?: string;
  /** Files, or parts of them, that could not be read and are left out. */
  problems: { file: string; message: string }[];
}
type Problems = Catalogue["problems"];

/** Names programs to run and may hold keys, so it is private to the machine and never synced. */
export const agentSettingsFile = (place: Place) => join(place.privateDir, "agents.json");
export const hostSettingsFile = (place: Place) => join(place.home, "config.json");

function attempt<T>(file: string, problems: Problems, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    const message =
      error instanceof z.ZodError
        ? error.issues.map(({ path, message }) => [z.core.toDotPath(path), message].filter(Boolean).join(": "))
        : [messageOf(error)];
    problems.push({ file, message: message.join("; ") });
    return undefined;
  }
}

const readJson = <T>(file: string, schema: z.ZodType<T>, problems: Problems) =>
  attempt(file, problems, () => schema.optional().parse(parseJson(readText(file) ?? "")));

function subfolders(parent: string, problems: Problems) {
  const names = attempt(parent, problems, () => (existsSync(parent) ? readdirSync(parent) : [])) ?? [];
  return names.sort().map((slug) => ({ slug, folder: join(parent, slug) }));
}

const flatten = (labels: z.infer<typeof labelSchema>[]): NonNullable<Catalogue["labels"]> =>
  labels.flatMap(({ id, name, children }) => [{ id, name: name ?? id }, ...flatten(children ?? [])]);

function readConnections(place: Place, problems: Problems) {
  const home = readJson(hostSettingsFile(place), homeSchema, problems);
  const local = readJson(agentSettingsFile(place), agentSettingsSchema, problems);
  const bySlug = new Map<string, Connection>();
  for (const entry of home?.llmConnections ?? []) {
    const host = attempt(hostSettingsFile(place), problems, () => hostConnectionSchema.parse(entry));
    if (!host) continue;
    bySlug.set(host.slug, {
      ...host,
      baseUrl: host.baseUrl || undefined,
      models: host.models ?? undefined,
      defaultModel: host.defaultModel || undefined,
    });
  }
  for (const [slug, own] of Object.entries(local?.connections ?? {})) {
    const host = bySlug.get(slug);
    const agent = own.agent ?? (host ? undefined : AGENT_NAMES.find((known) => known === slug));
    bySlug.set(slug, { slug, providerType: agent ? AGENTS[agent].providerType : "other", ...host, ...own, agent });
  }
  for (const { name: agent, path } of findAgents(place)) {
    if (path && !bySlug.has(agent)) bySlug.set(agent, { slug: agent, providerType: AGENTS[agent].providerType, agent });
  }
  return {
    connections: [...bySlug.values()],
    defaultConnection: local?.default ?? (home?.defaultLlmConnection || undefined),
  };
}

export function readCatalogue(place: Place): Catalogue {
  const problems: Problems = [];
  const labelFile = join(place.workspaceDir, "labels", "config.json");
  const labels = readJson(labelFile, z.object({ labels: z.array(labelSchema) }), problems)?.labels;
  const sources = subfolders(join(place.workspaceDir, "sources"), problems).flatMap(({ slug, folder }) => {
    const source = readJson(join(folder, "config.json"), sourceSchema, problems);
    return source ? [{ ...source, slug: source.slug ?? slug, folder }] : [];
  });
  const skills = subfolders(join(place.workspaceDir, "skills"), problems)
    .map(({ slug, folder }) => ({ slug, path: join(folder, "SKILL.md") }))
    .filter(({ path }) => existsSync(path));
  return { labels: labels && flatten(labels), sources, skills, ...readConnections(place, problems), problems };
}

export const catalogueNames = ({ labels, sources, skills, connections }: Catalogue): CatalogueNames => ({
  ...(labels && { labels: [...new Set(labels.flatMap(({ id, name }) => [id, name]))] }),
  sources: sources.map(({ slug }) => slug),
  skills: skills.map(({ slug }) => slug),
  connections: connections.map(({ slug, providerType, models }) => ({ slug, providerType, ...(models && { models }) })),
});

export const readCatalogueNames = (place: Place) => catalogueNames(readCatalogue(place));
