import { spawnSync } from "node:child_process";

/** Runs one of vitest's projects with loopback as its only network, where the system allows. Gives the exit status. */
export function runOffline(project: string, env: Record<string, string>) {
  const offline = ["-n", "-rn"]
    .map((flags) => ["unshare", flags, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"])
    .find(([program, ...args]) => spawnSync(program, [...args, "true"]).status === 0);
  if (!offline) console.error("`unshare -n` is not available here, so the suite is not cut off from the network.");
  const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--project", project];
  const [program, ...args] = [...(offline ?? []), ...vitest, ...process.argv.slice(2)];
  return spawnSync(program, args, { env: { ...process.env, ...env }, stdio: "inherit" }).status ?? 1;
}
