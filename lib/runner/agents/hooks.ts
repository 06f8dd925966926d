import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { findNodeAtLocation, type JSONPath, type Node, parseTree, visit } from "jsonc-parser";
import * as z from "zod";
import { JsonEditor } from "../../config/json-edit.ts";
import { messageOf, Refusal } from "../../protocol/refusal.ts";
import { realPath } from "../actions/sandbox-paths.ts";
import type { Place } from "../place.ts";
import { replaceFile } from "../private-files.ts";
import { groupsSchema, settingsSchema, workspaceOf } from "./hook-handlers.ts";
import { type HookAgent, hookGroups } from "./hook-settings.ts";
import { parseJson, readText } from "./json-file.ts";

export { HOOK_AGENTS, type HookAgent, pluginHooks } from "./hook-settings.ts";

/** Absolute paths of Node and of `xta.cjs`, since an agent's PATH may hold neither. */
export interface HookProgram {
  node: string;
  script: string;
}

export interface HookChange {
  file: string;
  changed: boolean;
  /** What the user still has to do or know. */
  notes: string[];
}

export function hookFile({ env, userHome }: Place, agent: HookAgent) {
  if (agent === "claude") return join(env.CLAUDE_CONFIG_DIR || join(userHome, ".claude"), "settings.json");
  if (agent === "codex") return join(env.CODEX_HOME || join(userHome, ".codex"), "hooks.json");
  return join(env.GEMINI_CLI_HOME || userHome, ".gemini", "settings.json");
}

const settingsIn = (text: string) => settingsSchema.parse(parseJson(text));

function spliced(text: string, path: JSONPath, change: (editor: JsonEditor, node: Node) => void) {
  const editor = new JsonEditor(text);
  change(editor, findNodeAtLocation(parseTree(text, [], { allowTrailingComma: true }) as Node, path) as Node);
  return editor.toString();
}

const append = (text: string, path: JSONPath, value: unknown, key?: string) =>
  spliced(text, path, (editor, container) => editor.splice(container, new Set(), [{ key, value }]));

const remove = (text: string, path: JSONPath) =>
  spliced(text, path, (editor, value) => {
    const member = value.parent?.type === "property" ? value.parent : value;
    editor.splice(member.parent as Node, new Set([member]), []);
  });

/** Agents read the last of two equal keys, while an edit would go to the first. */
function repeatedKey(text: string) {
  const seen = new Set<string>();
  let repeated: string | undefined;
  visit(text, {
    onObjectProperty(key, _offset, _length, _line, _column, parent) {
      const path = [...parent(), key];
      if (path[0] === "hooks" && seen.has(path.join("."))) repeated = key;
      seen.add(path.join("."));
    },
  });
  return repeated;
}

/** Our handlers in a settings text, in their order there. */
function ours(text: string) {
  return Object.entries(settingsIn(text).hooks ?? {}).flatMap(([event, value]) =>
    (groupsSchema.safeParse(value).data ?? []).flatMap(({ hooks = [] }, group, groups) =>
      hooks.flatMap((handler, index) => {
        const workspace = workspaceOf(handler);
        const alone = hooks.length === 1;
        const path = alone
          ? ["hooks", event, ...(groups.length === 1 ? [] : [group])]
          : ["hooks", event, group, "hooks", index];
        return workspace ? [{ event, handler, path, workspace }] : [];
      }),
    ),
  );
}

function withoutOurs(text: string): string {
  const last = ours(text).at(-1);
  if (!last) return text;
  const rest = remove(text, last.path);
  return /"hooks"\s*:\s*\{\s*\}/.test(rest) && isDeepStrictEqual(settingsIn(rest).hooks, {})
    ? remove(rest, ["hooks"])
    : withoutOurs(rest);
}

function withGroup(text: string, { event, group }: ReturnType<typeof hookGroups>[number]) {
  const { hooks } = settingsIn(text);
  if (!hooks) return append(text, [], { [event]: [group] }, "hooks");
  if (hooks[event] === undefined) return append(text, ["hooks"], [group], event);
  if (!groupsSchema.safeParse(hooks[event]).success) throw new Error(`hooks.${event} is not a list of matcher groups`);
  return append(text, ["hooks", event], group);
}

function wantedGroups(place: Place, agent: HookAgent, { node, script }: HookProgram, workspaces: string[]) {
  // An agent that the user starts does not have the variable, and would look for guards in the wrong home.
  const home = place.home === join(place.userHome, ".xiantong") ? [] : ["/usr/bin/env", `XIANTONG_HOME=${place.home}`];
  return workspaces.flatMap((workspace) => {
    // A lone default hook follows $XIANTONG_WORKSPACE_ID; beside others, that would report an event twice.
    const pinned = workspace === "default" && workspaces.length === 1 ? [] : ["--workspace", workspace];
    return hookGroups(agent, [...home, node, script, "hook", ...pinned]);
  });
}

function edit(place: Place, agent: HookAgent, program: HookProgram, install: boolean) {
  const file = hookFile(place, agent);
  try {
    const saved = existsSync(file)
      ? new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(file))
      : "";
    const bom = saved.startsWith("\uFEFF") ? "\uFEFF" : "";
    const body = saved.slice(bom.length);
    const text = parseJson(body) === undefined ? `${body.replace(/(?<=[^\n])$/, "\n")}{}\n` : body;
    const repeated = repeatedKey(text);
    if (repeated) throw new Error(`it has the key "${repeated}" twice`);
    const present = ours(text);
    const workspaces = new Set(present.map(({ workspace }) => workspace));
    if (install) workspaces.add(place.workspace);
    else if (!workspaces.delete(place.workspace)) return { file, text };
    const wanted = wantedGroups(place, agent, program, [...workspaces].sort());
    const isPresent = ({ event, group }: (typeof wanted)[number]) =>
      present.some((found) => found.event === event && isDeepStrictEqual([found.handler], group.hooks));
    if (wanted.length === present.length && wanted.every(isPresent)) return { file, text };
    return { file, text, next: bom + wanted.reduce(withGroup, withoutOurs(text)) };
  } catch (error) {
    const cause = error instanceof z.ZodError ? 'expected an object whose "hooks" is an object' : messageOf(error);
    throw new Refusal("invalid", `${file} was left as it is: ${cause}. Repair it, then try again.`);
  }
}

function save({ file, next }: ReturnType<typeof edit>, notes: string[]): HookChange {
  if (next !== undefined) {
    const mode = statSync(file, { throwIfNoEntry: false })?.mode;
    replaceFile(realPath(file), next, { mode, flush: true });
  }
  return { file, changed: next !== undefined, notes };
}

/** Makes an agent report its events to this workspace. Other hooks, and other workspaces', stay. */
export function installHooks(place: Place, agent: HookAgent, program: HookProgram): HookChange {
  const planned = edit(place, agent, program, true);
  const settings = settingsIn(planned.text) as { disableAllHooks?: unknown; hooksConfig?: { enabled?: unknown } };
  const notes = [];
  if (agent === "codex") notes.push("Codex runs a hook only once you trust it: start Codex and enter /hooks.");
  if (settings.disableAllHooks === true || settings.hooksConfig?.enabled === false) {
    notes.push(`${planned.file} turns all hooks off, so no event or guard works until you turn them on.`);
  }
  return save(planned, notes);
}

export const uninstallHooks = (place: Place, agent: HookAgent, program: HookProgram): HookChange =>
  save(edit(place, agent, program, false), []);

export function hasHooks(place: Place, agent: HookAgent) {
  const text = readText(hookFile(place, agent)) ?? "";
  return text.includes("xta.cjs") && ours(text).some(({ workspace }) => workspace === place.workspace);
}

/** `outdated` hooks lack an event or call another copy of Node or of this program. */
export function hookStatus(place: Place, agent: HookAgent, program: HookProgram): "installed" | "outdated" | "absent" {
  if (edit(place, agent, program, true).next === undefined) return "installed";
  return hasHooks(place, agent) ? "outdated" : "absent";
}
