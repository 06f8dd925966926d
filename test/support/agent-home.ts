import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { hostSettingsFile } from "../../lib/runner/catalogue.ts";
import { Home } from "./home.ts";
import { notesSource, REAL_AGENTS, setUpAgent } from "./real-agents.ts";
import { scriptedLlm } from "./scripted-llm.ts";

/**
 * A home with one real agent, a project folder and the source `@notes`. Every write that the tests attempt goes to
 * `target`. `script` gets the home and gives the model's moves.
 */
export class AgentHome extends Home {
  project = join(this.dir, "project");
  target = join(this.project, "written");
  llm: Awaited<ReturnType<typeof scriptedLlm>>;

  static async create(name: keyof typeof REAL_AGENTS, script = (_home: AgentHome) => []) {
    const home = new AgentHome();
    mkdirSync(home.project);
    home.llm = await scriptedLlm(...script(home));
    Object.assign(home.env, setUpAgent(name, home.dir, home.llm.url));
    const connection = { slug: "scripted", ...REAL_AGENTS[name].connection(home.llm.url) };
    home.write(hostSettingsFile(home.place), JSON.stringify({ llmConnections: [connection] }));
    home.inWorkspace("sources/notes/config.json", JSON.stringify({ type: "mcp", mcp: notesSource(home.target) }));
    return home;
  }

  inWorkspace = (path, text) => this.write(join(this.place.workspaceDir, path), text);

  /** An automation whose prompt runs in the project. */
  prompting = (id, permissionMode, action = {}) => ({
    id,
    permissionMode,
    cwds: [this.project],
    actions: [{ type: "prompt", prompt: "Use @notes", timeout: 120_000, ...action }],
  });

  /** Saves the automations, starts `xta up`, and waits until it has the first of them. */
  async serve(automations) {
    this.save(automations);
    await (await this.up()).loaded(Object.values(automations)[0][0].id);
  }

  /** `xta test`, and the run as history has it once it has that status or, without one, has ended. */
  async test(id, status?) {
    await this.json("test", id);
    return this.runOf(id, status, 150_000);
  }
}
