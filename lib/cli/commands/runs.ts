import type { Command } from "commander";
import { define, wholeNumber } from "../define.ts";

export function register(program: Command) {
  define<{ data?: string; id?: string }, [string]>(
    program,
    {
      usage: "emit <type>",
      about: "send an event",
      options: [
        ["--data <json>", "the event's data"],
        ["--id <id>", "an id seen before starts nothing"],
      ],
      examples: [`xta emit LabelAdd --data '{"label":"urgent"}'`],
    },
    async (cli, options, type) => (await import("../runs.ts")).emit(cli, type, options),
  );
  define<{ data?: string; wait?: boolean }, [string]>(
    program,
    {
      usage: "test <id>",
      about: "run an automation now, with a sample or given event",
      options: [
        ["--data <json>", "the event's data, over the sample's"],
        ["--wait", "wait for the run to end, and show it"],
      ],
      examples: ['xta test "Morning briefing" --wait'],
    },
    async (cli, options, key) => (await import("../runs.ts")).test(cli, key, options),
  );
  define<{ limit?: number }, [string | undefined]>(
    program,
    {
      usage: "history [id]",
      about: "list the runs of all automations or of one, newest first",
      options: [wholeNumber("--limit <n>", "at most this many (default: 30 in a table, all as JSON)", 1, 2000)],
      examples: ["xta history", "xta history 3fa2c1d0 --json"],
    },
    async (cli, options, key) => (await import("../runs.ts")).history(cli, key, options),
  );
  define<object, [string]>(
    program,
    {
      usage: "show <run>",
      about: "show one run: its event, reasons and each action's output",
      examples: ["xta show 8c1f0a"],
    },
    async (cli, _, run) => (await import("../runs.ts")).show(cli, run),
  );
  define<{ label?: string }>(
    program,
    {
      usage: "sessions",
      about: "list the agent sessions in history",
      options: [["--label <label>", "only those with this label"]],
      examples: ["xta sessions --label Scheduled"],
    },
    async (cli, options) => (await import("../runs.ts")).sessions(cli, options),
  );
  define<object, [string[]]>(
    program,
    { usage: "approve <runs...>", about: "let waiting runs go on, on this machine", examples: ["xta approve 8c1f0a"] },
    async (cli, _, runs) => (await import("../runs.ts")).approve(cli, runs),
  );
  define<object, [string[]]>(
    program,
    { usage: "cancel <runs...>", about: "stop runs, or refuse waiting ones", examples: ["xta cancel 8c1f0a"] },
    async (cli, _, runs) => (await import("../runs.ts")).cancel(cli, runs),
  );
  define(
    program,
    {
      usage: "hook",
      about: "take an agent's hook payload on standard input; exit status 2 denies",
      examples: ["xta hooks install claude"],
    },
    async (cli) => {
      const denial = await (await import("../../runner/hook/hook.ts")).hook(cli.place);
      if (denial === undefined) return;
      cli.note(denial);
      process.exitCode = 2;
    },
  );
}
