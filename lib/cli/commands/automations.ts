import type { Command } from "commander";
import type { ExplainOptions, NextOptions } from "../check.ts";
import { define, wholeNumber } from "../define.ts";

export function register(program: Command) {
  define(
    program,
    { usage: "list", about: "list the automations, by last run", examples: ["xta list", "xta list --json"] },
    async (cli) => (await import("../list.ts")).list(cli),
  );
  define<object, [string | undefined]>(
    program,
    {
      usage: "validate [file]",
      about: "check a file, by default the workspace's",
      examples: ["xta validate", "xta validate draft.json --json"],
    },
    async (cli, _, file) => (await import("../check.ts")).validate(cli, file),
  );
  define<ExplainOptions, [string]>(
    program,
    {
      usage: "explain <type>",
      about: "say why each automation would fire for an event, or not",
      options: [
        ["--data <json>", "the event's data"],
        ["--at <time>", "when it happens, in ISO 8601 (default: now)"],
        ["--file <file>", "judge this file, with no service"],
      ],
      examples: [
        `xta explain LabelAdd --data '{"label":"urgent"}'`,
        "xta explain SchedulerTick --at 2030-01-07T09:00+08:00",
      ],
    },
    async (cli, options, type) => (await import("../check.ts")).explain(cli, type, options),
  );
  define<NextOptions>(
    program,
    {
      usage: "next",
      about: "show the next times of a schedule",
      options: [
        ["--cron <expression>", "five fields"],
        ["--rrule <rule>", "RFC 5545"],
        ["--timezone <zone>", "an IANA name (default: the workspace's)"],
        ["--from <time>", "start after this, which is also the anchor (default: now)"],
        wholeNumber("--count <n>", "how many", 1, 10_000).default(5),
      ],
      examples: [
        'xta next --cron "0 9 * * 1-5" --timezone Asia/Shanghai',
        'xta next --rrule "FREQ=DAILY;BYHOUR=21;BYMINUTE=0"',
      ],
    },
    async (cli, options) => (await import("../check.ts")).next(cli, options),
  );
  const edits = [
    ["enable", "switch automations on"],
    ["disable", "switch automations off"],
    ["duplicate", 'copy automations, with " Copy" added to the name'],
    ["delete", "remove automations from the file"],
  ] as const;
  for (const [verb, about] of edits) {
    define<object, [string[]]>(
      program,
      { usage: `${verb} <ids...>`, about, examples: [`xta ${verb} 3fa2c1d0 "Morning briefing"`] },
      async (cli, _, keys) => (await import("../edit.ts")).edit(cli, verb, keys),
    );
  }
}
