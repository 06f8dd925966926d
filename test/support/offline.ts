import { spawnSync } from "node:child_process";

/** Runs a command with loopback as its only network, where the system allows. Gives the exit status. */
export function offline(command: string[], env: Record<string, string> = {}): number {
  const prefix = ["-n", "-rn"]
    .map((flags) => ["unshare", flags, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"])
    .find(([program, ...args]) => spawnSync(program, [...args, "true"]).status === 0);
  if (!prefix) console.error("`unshare -n` is not available here, so this is not cut off from the network.");
  const [program, ...args] = [...(prefix ?? []), ...command];
  return spawnSync(program, args, { env: { ...process.env, ...env }, stdio: "inherit" }).status ?? 1;
}

/** Runs one of vitest's projects that way, with this process's own arguments. */
export function runOffline(project: string, env: Record<string, string>) {
  const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--project", project];
  return offline([...vitest, ...process.argv.slice(2)], env);
}
