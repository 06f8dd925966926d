import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { printable } from "../protocol/log.ts";
import { messageOf, Refusal } from "../protocol/refusal.ts";
import * as access from "./commands/access.ts";
import * as agents from "./commands/agents.ts";
import * as automations from "./commands/automations.ts";
import * as chat from "./commands/chat.ts";
import * as cloud from "./commands/cloud.ts";
import * as machine from "./commands/machine.ts";
import * as runs from "./commands/runs.ts";
import * as start from "./commands/start.ts";

const program = new Command("xta")
  .description("Automations for AI-agent workspaces: events and schedules run commands, agent prompts and webhooks.")
  .version(manifest.version)
  .option("--workspace <id>", 'the workspace (default: $XIANTONG_WORKSPACE_ID, else "default")')
  .option("--json", "print the result as JSON")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help to see how to call it.")
  .exitOverride()
  .addHelpText(
    "after",
    `\nExamples:\n  xta init\n  xta up\n  xta emit LabelAdd --data '{"label":"urgent"}'\n  xta history`,
  );

const GROUPS = [
  ["Start:", start],
  ["Automations:", automations],
  ["Events and runs:", runs],
  ["Agents and sharing:", agents],
  ["Agents and sharing:", chat],
  ["Sync and trust:", machine],
  ["Access and AWS:", access],
  ["Access and AWS:", cloud],
] as const;
for (const [heading, { register }] of GROUPS) register(program.commandsGroup(heading));

// A reader such as `head` may stop reading.
process.stdout.on("error", () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode && 2;
  else {
    process.stderr.write(`xta: ${printable(messageOf(error), "\n")}\n`);
    process.exit(error instanceof Refusal ? error.exitStatus : 1);
  }
}
