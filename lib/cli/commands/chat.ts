import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import type { AgentName } from "../../runner/agents/installed.ts";
import { define } from "../define.ts";
import type { ExportOptions } from "../export.ts";
import type { ImportOptions } from "../import.ts";

const AGENTS = ["claude", "codex", "gemini", "opencode"] satisfies AgentName[];

const repeatable = <T>(flags: string, about: string, read: (text: string) => T) =>
  new Option(flags, `${about}; may be repeated`).argParser((text, earlier: T[] = []) => [...earlier, read(text)]);

const matching = (form: RegExp, example: string) => (text: string) => {
  const match = form.exec(text);
  if (!match) throw new InvalidArgumentError(`Write it like ${example}.`);
  return match.length > 1 ? match.slice(1) : text;
};

export function register(program: Command) {
  define<{ undo?: boolean }, [AgentName]>(
    program,
    {
      usage: "setup",
      about: "give an agent the MCP tools, the skills and the hooks",
      options: [["--undo", "take them out again"]],
      examples: ["xta setup claude", "xta setup codex --undo"],
    },
    async (cli, { undo }, agent) => (await import("../setup.ts")).setup(cli, agent, !undo),
  ).addArgument(new Argument("<agent>", "the agent").choices(AGENTS));
  define(
    program,
    { usage: "mcp", about: "serve the tools that let an agent manage automations, over stdio", examples: ["xta mcp"] },
    async ({ place, language }) => (await import("../../mcp/server.ts")).serve(place, process.cwd(), language),
  );
  define<ExportOptions, [string[]]>(
    program,
    {
      usage: "export [names...]",
      about: "print tasks as JSON to share, by name, id or keyword",
      options: [
        ["--all", "every task"],
        ["-y, --yes", "export even what looks like a secret or a personal detail"],
      ],
      examples: ['xta export "Daily report"', "xta export --all > tasks.json"],
    },
    async (cli, options, names) => (await import("../export.ts")).exportCommand(cli, names, options),
  );
  define<ImportOptions, [string | undefined]>(
    program,
    {
      usage: "import [file]",
      about: "create shared tasks from a file, standard input or a Codex automation.toml",
      options: [
        ["--dry-run", "only show the preview"],
        ["-y, --yes", "create them without asking"],
        ["--timezone <zone>", "the zone of their times (default: the workspace's)"],
        repeatable("--cwd <folder>", "where they run (default: this folder)", String),
        new Option("--status <status>", "how they start (default: active)").choices(["active", "paused"]),
        new Option("--on-clash <choice>", "for a task whose name is taken").choices(["skip", "rename"]),
        new Option("--past <choice>", "for a task that will never run (default: keep)").choices(["keep", "skip"]),
        repeatable("--rename <number=name>", "another name for one task", matching(/^(\d+)=(.+)$/, "2=Report")),
        repeatable("--date <number=date>", "a new scheduledAt or validUntil", matching(/^(\d+)=(.+)$/, "2=2030-01-07")),
        repeatable("--replace <old=new>", "replace text in the prompts", matching(/^(.+?)=(.*)$/s, "'{{team}}=ops'")),
        repeatable("--skip <number>", "leave one task out", matching(/^\d+$/, "2")),
        new Option("--language <language>", "of the preview (default: the locale's)").choices(["en", "zh"]),
      ],
      examples: [
        "xta import tasks.json",
        "pbpaste | xta import --dry-run",
        "xta import tasks.json --yes --cwd ~/project",
      ],
    },
    async (cli, options, file = "-") => (await import("../import.ts")).importCommand(cli, file, options),
  );
}
