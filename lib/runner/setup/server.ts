import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { digest, isObject } from "../../protocol/digest.ts";
import { messageOf, Refusal } from "../../protocol/refusal.ts";
import { realPath } from "../actions/sandbox-paths.ts";
import type { HookProgram } from "../agents/hooks.ts";
import type { Place } from "../place.ts";
import { ifExists, replaceFile } from "../private-files.ts";
import type { AgentFiles } from "./agent-files.ts";
import { editServer } from "./settings-text.ts";

/** Agents put it in front of a tool's name, which may have 64 characters and few kinds of them. */
function serverName(workspace: string) {
  if (workspace === "default") return "xiantong";
  return `xiantong-${/^[a-z\d-]{1,24}$/i.test(workspace) ? workspace : digest(workspace).slice(0, 8)}`;
}

const isOurs = (server: unknown) =>
  isObject(server) && /\bxta(\.cjs)? mcp\b/.test([server.command, server.args].flat().join(" "));

function entryFor(place: Place, files: AgentFiles, { node, script }: HookProgram): Record<string, unknown> {
  const pinned = place.workspace === "default" ? [] : ["--workspace", place.workspace];
  // An agent that the user starts may not have the variable.
  const env = place.home === join(place.userHome, ".xiantong") ? undefined : { XIANTONG_HOME: place.home };
  return JSON.parse(JSON.stringify(files.entry({ command: node, args: [script, "mcp", ...pinned], env })));
}

/** Works out the change of an agent's settings that adds or removes this workspace's server. `save` makes it. */
export function planServer(place: Place, files: AgentFiles, program: HookProgram, install: boolean) {
  const { settings: file, format, section } = files;
  const name = serverName(place.workspace);
  try {
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    const saved = ifExists(() => decoder.decode(readFileSync(file))) ?? "";
    const bom = saved.startsWith("\uFEFF") ? "\uFEFF" : "";
    const text = saved.slice(bom.length);
    const servers = Object(format.read(text))[section] ?? {};
    if (!isObject(servers)) throw new Error(`"${section}" is not an object`);
    const { [name]: old, ...others } = servers;
    if (install && old && !isOurs(old)) throw new Error(`it has another server named "${name}"`);
    // What the user has added to the entry, such as an approval, stays.
    const next = install ? { ...(old as object), ...entryFor(place, files, program) } : undefined;
    const changed = install ? !isDeepStrictEqual(old, next) : isOurs(old);
    const edited = changed ? bom + editServer(format, text, section, name, next) : saved;
    const save = () => {
      const mode = ifExists(() => statSync(file).mode);
      // A running agent writes this file too.
      const mayReplace = () => (ifExists(() => readFileSync(file, "utf8")) ?? "") === saved;
      if (changed && !replaceFile(realPath(file), edited, { mode, flush: true, mayReplace }))
        throw new Refusal("conflict", `${file} has just been changed by something else. Try again.`);
    };
    return { file, changed, servesOthers: Object.values(others).some(isOurs), save };
  } catch (error) {
    const [cause] = messageOf(error).split("\n");
    throw new Refusal("invalid", `${file} was left as it is: ${cause}. Repair it, then try again.`);
  }
}
