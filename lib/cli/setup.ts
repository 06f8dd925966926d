import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { Refusal } from "../protocol/refusal.ts";
import { AGENTS, type AgentName } from "../runner/agents/installed.ts";
import { type SetupChange, setUpAgent } from "../runner/setup/setup.ts";
import { builtFile } from "./built-files.ts";
import type { Cli } from "./cli.ts";

/** The plugin lies at the top of the package, and the build anywhere below that. */
function skillsAbove(folder: string): string {
  const skills = join(folder, "plugin", "skills");
  if (existsSync(skills)) return skills;
  if (existsSync(join(folder, "package.json")) || dirname(folder) === folder)
    throw new Refusal("internal", "This copy of xta lacks its plugin/skills folder. Install it again.");
  return skillsAbove(dirname(folder));
}

export function setup(cli: Cli, agent: AgentName, install: boolean) {
  const program = { node: process.execPath, script: builtFile("xta.cjs"), skills: skillsAbove(builtFile()) };
  const { changes, notes } = setUpAgent(cli.place, agent, program, install);
  const [did, idle] = install ? ["Installed", "Already installed"] : ["Removed", "Not there"];
  const line = ({ part, path, changed }: SetupChange) => `${changed ? did : idle}: ${part} (${path})`;
  cli.print({ agent, changes, notes }, () => changes.map(line).join("\n"));
  for (const note of notes) cli.note(note);
  if (changes.some(({ changed }) => changed)) cli.note(`It takes effect when ${AGENTS[agent].title} next starts.`);
}
