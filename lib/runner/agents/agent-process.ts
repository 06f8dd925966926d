import { execFile } from "node:child_process";
import { once } from "node:events";
import { promisify, stripVTControlCharacters } from "node:util";
import type { ActionContext } from "../actions/context.ts";
import { endProcessGroup, spawnGroup } from "../actions/process.ts";
import type { Launch } from "./driver.ts";

/** Agents give their commands process groups of their own, which a signal to the agent's group would miss. */
async function groupsUnder(leader: number) {
  const listing = await promisify(execFile)("ps", ["-A", "-o", "pid=,ppid=,pgid="], { maxBuffer: Infinity }).catch(
    () => ({ stdout: "" }),
  );
  const rows = listing.stdout.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  const family = new Set([leader]);
  const groups = new Set([leader]);
  // A set's iterator also visits what is added on the way.
  for (const member of family) {
    for (const [pid, parent, group] of rows) {
      if (!pid || !group || (parent !== member && group !== member)) continue;
      family.add(pid);
      groups.add(group);
    }
  }
  return [...groups];
}

export async function startAgent(program: string, { args, env }: Pick<Launch, "args" | "env">, context: ActionContext) {
  const child = spawnGroup(program, args, { cwd: context.cwd, env });
  await once(child, "spawn");
  const leader = child.pid as number;
  context.onProcessGroup(leader);
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    stderr = (stderr + text).slice(-2000);
  });
  const exited = once(child, "exit").then(([code, signal]) => (signal ? `signal ${signal}` : `status ${code}`));
  return {
    child,
    exited,
    stderr: () => stripVTControlCharacters(stderr).trim(),
    /** Ends the agent and all that it started. `farewell` gives it a moment to finish by itself. */
    async end(farewell: () => Promise<unknown>) {
      const groups = await groupsUnder(leader);
      for (const group of groups) if (group !== leader) context.onProcessGroup(group);
      await farewell();
      await Promise.all(groups.map((group) => endProcessGroup(group)));
      for (const stream of child.stdio) stream?.destroy();
    },
  };
}
