import { Refusal } from "../../protocol/refusal.ts";
import { type HookProgram, hookFile, hookStatus, installHooks, uninstallHooks } from "../agents/hooks.ts";
import type { AgentName } from "../agents/installed.ts";
import { parseJson, readText } from "../agents/json-file.ts";
import type { Place } from "../place.ts";
import { agentFiles } from "./agent-files.ts";
import { planServer } from "./server.ts";
import { placeSkills } from "./skills.ts";

export interface SetupChange {
  part: "MCP server" | "skills" | "hooks";
  path: string;
  changed: boolean;
}

function refuseBesidePlugin(place: Place) {
  const { enabledPlugins = {} } = Object(parseJson(readText(hookFile(place, "claude")) ?? ""));
  const plugin = Object.keys(Object(enabledPlugins)).find(
    (name) => name.startsWith("xiantong@") && enabledPlugins[name],
  );
  if (!plugin || place.workspace !== "default") return;
  throw new Refusal(
    "conflict",
    `Claude Code has all of this from the plugin ${plugin}, and with both every event would come twice. Keep the plugin, or first run \`claude plugin uninstall ${plugin}\`.`,
  );
}

/** Gives an agent this workspace's MCP server, the skills and the hooks, or takes them away. */
export function setUpAgent(
  place: Place,
  agent: AgentName,
  program: HookProgram & { skills: string },
  install: boolean,
) {
  const files = agentFiles(place, agent);
  // Both settings files are read before either is written, so that a broken one leaves nothing half done.
  const server = planServer(place, files, program, install);
  if (agent !== "opencode") hookStatus(place, agent, program);
  if (agent === "claude" && install) refuseBesidePlugin(place);

  server.save();
  const changes: SetupChange[] = [{ part: "MCP server", path: server.file, changed: server.changed }];
  if (install || !server.servesOthers)
    changes.push({ part: "skills", path: files.skills, changed: placeSkills(program.skills, files.skills, install) });
  if (agent === "opencode")
    return {
      changes,
      notes: install ? ["opencode has no command hooks, so it sends no events and obeys no guards."] : [],
    };
  const { file, changed, notes } = (install ? installHooks : uninstallHooks)(place, agent, program);
  changes.push({ part: "hooks", path: file, changed });
  return { changes, notes };
}
