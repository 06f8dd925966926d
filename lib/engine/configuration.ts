import { randomUUID } from "node:crypto";
import type { Shared, Versioned } from "../config/merge.ts";
import { type Compiled, compileItems } from "../config/validate.ts";
import type { CatalogueNames } from "../protocol/catalogue.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { Kind } from "../store/item.ts";
import type { Workspace } from "./engine.ts";

/** An entry with what the service knows about it and the file does not. */
export interface Saved extends Versioned {
  createdAt: number;
  updatedAt: number;
  /** When its schedule's rule was saved. */
  anchor: number;
  /** Present while it is scheduled: the name of that timing's schedule, and the time after which its slots count. */
  timing?: { name: string; key: string; since: number };
  pausedReason?: string;
}

export interface Contents extends Shared {
  items: Saved[];
  catalogue?: CatalogueNames;
  /** A random tag for each of the last revisions, newest first. A restored service gives the same numbers other tags. */
  tags: string[];
}

/** The small item that names the configuration in force. Swapping it is what makes a save atomic. */
export interface Head {
  /** Tells this workspace from one of the same name on another service. */
  instance: string;
  revision: number;
  savedAt: number;
  parts: { key: string; count: number };
  zone?: string;
  /** The service that took the workspace over. */
  movedTo?: string;
  /** The scheduler may not agree with this revision yet. */
  untidy?: boolean;
  auditAt: number;
}

export interface Configuration extends Compiled {
  head: Head;
  contents: Contents;
  saved: Map<string, Saved>;
  byType: Map<string | undefined, Compiled["automations"]>;
}

export const WORKSPACES_LANE = "workspaces";
const TIDY_WITHIN_MS = 30_000;
/** In UTF-16 units, which keeps a part under DynamoDB's 400 KB whatever it holds. */
const PART_LENGTH = 100_000;

export const HEAD: Kind<Head> = {
  name: "head",
  due: (head) => ({ lane: WORKSPACES_LANE, at: head.untidy ? head.savedAt + TIDY_WITHIN_MS : head.auditAt }),
};
const PART: Kind<{ text: string }> = { name: "part" };

const NEVER_SAVED: Head = { instance: "", revision: 0, savedAt: 0, parts: { key: "", count: 0 }, auditAt: 0 };
const NOTHING: Contents = { items: [], deleted: [], conflicts: [], tags: [] };

const partIds = ({ key, count }: Head["parts"]) => Array.from({ length: count }, (_, index) => `${key}.${index}`);

export function compileConfiguration(head: Head, contents: Contents, previous?: Compiled): Configuration {
  const compiled = compileItems(
    contents.items,
    { zone: head.zone, catalogue: contents.catalogue, now: head.savedAt },
    previous,
  );
  const saved = new Map(contents.items.map((item) => [item.id, item]));
  return { ...compiled, head, contents, saved, byType: Map.groupBy(compiled.automations, ({ type }) => type) };
}

/** The configuration in force. With `atLeast`, one that this process already has will do if it is that new. */
export async function loadConfiguration(workspace: Workspace, atLeast?: number): Promise<Configuration> {
  const { store, id, configurations } = workspace;
  const held = configurations.get(id);
  if (held && atLeast !== undefined && held.head.revision >= atLeast) return held;
  for (let attempt = 0; attempt < 5; attempt++) {
    const head = await store.get(HEAD, id, "head");
    if (!head) return compileConfiguration(NEVER_SAVED, NOTHING);
    const known = configurations.get(id);
    if (known?.head.parts.key === head.parts.key) return { ...known, head };
    const parts = await store.getMany(PART, id, partIds(head.parts));
    // A newer save has removed them: read its head.
    if (parts.length < head.parts.count) continue;
    const configuration = compileConfiguration(head, JSON.parse(parts.map(({ text }) => text).join("")), known);
    configurations.set(id, configuration);
    return configuration;
  }
  throw new Refusal("unavailable", "The configuration is changing too fast to be read. Try again.");
}

/** Puts `next` in force, unless another save has replaced `previous` first. */
export async function swapConfiguration(workspace: Workspace, previous: Head, next: Configuration, text: string) {
  const { store, id } = workspace;
  const parts = { key: randomUUID(), count: Math.ceil(text.length / PART_LENGTH) };
  const remove = (old: Head["parts"]) => Promise.allSettled(partIds(old).map((part) => store.remove(PART, id, part)));
  await Promise.all(
    partIds(parts).map((part, index) =>
      store.create(PART, id, part, { text: text.slice(index * PART_LENGTH, (index + 1) * PART_LENGTH) }),
    ),
  );
  const head = await store.update(HEAD, id, "head", (current) =>
    (current?.revision ?? 0) === previous.revision ? { ...next.head, parts } : undefined,
  );
  if (head?.parts.key !== parts.key) {
    await remove(parts);
    return undefined;
  }
  const configuration = { ...next, head };
  workspace.configurations.set(id, configuration);
  await remove(previous.parts);
  return configuration;
}

export function automationIn(configuration: Configuration, id: string) {
  const automation = configuration.byId.get(id);
  if (!automation) throw new Refusal("not_found", `There is no automation with the id ${JSON.stringify(id)}.`);
  return automation;
}
