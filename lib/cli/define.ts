import { type Command, InvalidArgumentError, Option } from "commander";
import type { Cli } from "./cli.ts";

export interface Definition {
  /** The name and its arguments, such as `history [id]`. */
  usage: string;
  about: string;
  options?: (Option | [flags: string, about: string])[];
  examples?: string[];
}

/**
 * Adds a command. Every definition is loaded for `xta --help`, so an action imports what it needs when it runs.
 * `args` are the positional arguments in order, and `options` has the flags in camel case.
 */
export function define<Options = object, Args extends unknown[] = []>(
  parent: Command,
  { usage, about, options = [], examples = [] }: Definition,
  action: (cli: Cli, options: Options, ...args: Args) => Promise<unknown>,
) {
  const command = parent.command(usage).description(about);
  for (const option of options) command.addOption(Array.isArray(option) ? new Option(...option) : option);
  if (examples.length)
    command.addHelpText("after", `\nExamples:\n${examples.map((example) => `  ${example}`).join("\n")}`);
  return command.action(async () => {
    const all = command.optsWithGlobals();
    const { createCli } = await import("./cli.ts");
    await action(createCli(process.env, all), all as Options, ...(command.processedArgs as Args));
  });
}

export const wholeNumber = (flags: string, about: string, least: number, most: number) =>
  new Option(flags, about).argParser((text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  });
