import { spawnSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { Refusal } from "../protocol/refusal.ts";
import { runningHost } from "../runner/connection.ts";
import { makePrivateFolder, replaceFile } from "../runner/private-files.ts";
import { serviceUnit } from "../runner/service-unit.ts";
import { builtFile } from "./built-files.ts";
import type { Cli } from "./cli.ts";

const unitOf = ({ place }: Cli, words: string[]) =>
  serviceUnit(place, [process.execPath, builtFile("xta.cjs"), ...words], process.platform, process.getuid?.() ?? 0);

/** Gives why it failed, if it did. */
function run({ place }: Cli, [program = "", ...args]: string[]) {
  const { status, stderr, error } = spawnSync(program, args, { env: place.env, encoding: "utf8" });
  return status === 0 ? undefined : `\`${[program, ...args].join(" ")}\` failed: ${error?.message ?? stderr.trim()}`;
}

export function install(cli: Cli, { runner, port, print }: { runner?: boolean; port?: number; print?: boolean }) {
  const { file, text, start, stop, notes } = unitOf(
    cli,
    runner ? ["runner"] : ["up", ...(port === undefined ? [] : ["--port", String(port)])],
  );
  if (print) return cli.print({ file, text }, () => text.trimEnd());
  if (existsSync(file)) for (const command of stop) run(cli, command);
  const host = runningHost(cli.place);
  if (host) throw new Refusal("conflict", `\`xta ${host.command}\` is running as process ${host.pid}. Stop it first.`);
  makePrivateFolder(cli.place.privateDir);
  replaceFile(file, text, { mode: 0o644 });
  for (const command of start) {
    const failure = run(cli, command);
    if (failure) throw new Refusal("unavailable", `${file} is written, but ${failure}`);
  }
  cli.print({ file }, () => `Installed and started ${file}`);
  for (const note of notes) cli.note(note);
}

export function uninstall(cli: Cli) {
  const { file, stop } = unitOf(cli, []);
  const wasInstalled = existsSync(file);
  for (const failure of wasInstalled ? stop.map((command) => run(cli, command)) : []) if (failure) cli.note(failure);
  rmSync(file, { force: true });
  cli.print({ file, removed: wasInstalled }, () => (wasInstalled ? `Removed ${file}` : "It was not installed."));
}
