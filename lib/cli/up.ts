import { up as start } from "../local/up.ts";
import { builtFile } from "./built-files.ts";
import type { Cli } from "./cli.ts";
import { type HostOptions, log, stayUp } from "./host.ts";

export const up = (cli: Cli, { port, poll, name }: HostOptions & { port: number }) =>
  stayUp(async () => {
    const host = await start(cli.place, log, { port, name, pollMs: poll * 1000, consoleFolder: builtFile("console") });
    log.info(`xta is up at ${host.url}, for the workspaces in ${cli.place.home}. \`xta console\` opens the console.`);
    return host;
  });
