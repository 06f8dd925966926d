import { Argument, type Command } from "commander";
import { HOOK_AGENTS, type HookAgent } from "../../runner/agents/hook-settings.ts";
import { builtFile } from "../built-files.ts";
import { define } from "../define.ts";

const VERBS = {
  install: {
    about: "make an agent send its events here and obey guards",
    did: "Installed the hooks in",
    idle: "The hooks are already in",
  },
  uninstall: {
    about: "take this workspace's hooks out of an agent's settings",
    did: "Removed the hooks from",
    idle: "There are no hooks of this workspace in",
  },
};

export function register(program: Command) {
  const hooks = program.command("hooks").description("install or uninstall the hooks of an agent");
  for (const [verb, { about, did, idle }] of Object.entries(VERBS)) {
    define<object, [HookAgent]>(
      hooks,
      { usage: verb, about, examples: [`xta hooks ${verb} claude`] },
      async (cli, _, agent) => {
        const { installHooks, uninstallHooks } = await import("../../runner/agents/hooks.ts");
        const self = { node: process.execPath, script: builtFile("xta.cjs") };
        const change = (verb === "install" ? installHooks : uninstallHooks)(cli.place, agent, self);
        cli.print(change, () => `${change.changed ? did : idle} ${change.file}.`);
        for (const note of change.notes) cli.note(note);
      },
    ).addArgument(new Argument("<agent>", "the agent").choices(HOOK_AGENTS));
  }
}
