import { isAbsolute } from "node:path";
import type { CommandAction } from "../../config/schema.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { checkSafeCommand } from "../../rules/safe/check.ts";
import type { Place } from "../place.ts";
import { logObjection, logPath } from "./command-logs.ts";
import type { ActionContext } from "./context.ts";
import { userEnvironment } from "./process.ts";
import { type Confinement, findSandbox, sandboxPrefix } from "./sandbox.ts";
import { hiddenPaths, realPath, writeLayers } from "./sandbox-paths.ts";

/** How a command is to be started. */
export interface Plan {
  script: string;
  env: Record<string, string>;
  /** The sandbox's own command line, if there is one. */
  prefix: string[];
  logs: string[];
  protection: string;
}

export interface Blocked {
  blocked: string;
}

/** Where an allowlisted name is looked up first. The user's PATH often has folders that a project or a tool can write. */
export const SYSTEM_PATH = [
  "/opt/homebrew/bin",
  "/usr/local/bin",
  "/usr/bin",
  "/bin",
  "/run/current-system/sw/bin",
  "/home/linuxbrew/.linuxbrew/bin",
].join(":");

const HARMLESS = /^(USER|LOGNAME|LANG|LC_[A-Z]+|TZ|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR|XIANTONG_HOME)$/;

function minimalEnvironment(place: Place): Record<string, string> {
  const kept = Object.entries(userEnvironment(place)).filter(([name]) => HARMLESS.test(name));
  // For a program that only the user has installed, such as a jq in ~/.local/bin.
  const own = (place.env.PATH ?? "")
    .split(":")
    .filter((folder) => folder.startsWith("/") && !folder.includes("/node_modules/"));
  return { ...Object.fromEntries(kept), HOME: place.userHome, PATH: [SYSTEM_PATH, ...own].join(":") };
}

function fullEnvironment(place: Place) {
  const { BASH_ENV: _startupFile, ...env } = userEnvironment(place);
  return env;
}

/** The allowlist's verdict, together with that of the file system on the command's logs. */
export function judge(command: string, place: Place, cwd: string) {
  const verdict = checkSafeCommand(command);
  if (!verdict.allowed) return { blocked: verdict.message };
  const hidden = hiddenPaths(place);
  const logs: string[] = [];
  for (const log of verdict.logs) {
    const path = logPath(log, place, cwd);
    const blocked = logObjection(log, path, place, hidden);
    if (blocked) return { blocked };
    logs.push(path);
  }
  return { script: verdict.script, logs, hidden };
}

async function allowlistPlan({ command }: CommandAction, { place, cwd }: ActionContext): Promise<Plan | Blocked> {
  const sandbox = await findSandbox(place.env);
  const verdict = judge(command, place, cwd);
  if (verdict.blocked !== undefined) return verdict;
  const { script, logs, hidden } = verdict;
  const env = minimalEnvironment(place);
  if (!sandbox) return { script, logs, env, prefix: [], protection: "allowlist" };
  // An abstract socket belongs to the network namespace. No allowlisted program can use the network that comes with it.
  const network = /^notify-send |\Wnotify-send /.test(script) && /\babstract=/.test(env.DBUS_SESSION_BUS_ADDRESS ?? "");
  // `sort` spills a large input to disk, and bubblewrap's /dev is a private file system.
  if (sandbox.kind === "bubblewrap") env.TMPDIR = "/dev/shm";
  const prefix = sandboxPrefix(sandbox, { cwd, hidden, logs, network, layers: [] });
  return { script, logs, env, prefix, protection: sandbox.kind };
}

async function sandboxPlan(action: CommandAction, { place, cwd, automation }: ActionContext): Promise<Plan | Blocked> {
  const sandbox = await findSandbox(place.env);
  if (!sandbox) {
    return {
      blocked: `Bash command blocked: it asks for a "sandbox", and this machine has none that works. Install bubblewrap (\`xta doctor\` checks it), or remove "sandbox" and set "permissionMode" to "ask" or "allow-all".`,
    };
  }
  const PATH = place.env.PATH ?? SYSTEM_PATH;
  const env =
    automation.permissionMode === "allow-all" ? fullEnvironment(place) : { ...minimalEnvironment(place), PATH };
  if (sandbox.kind === "bubblewrap") Object.assign(env, { TMPDIR: "/tmp" });
  try {
    const confinement: Confinement = {
      cwd: realPath(cwd),
      layers: writeLayers(action.sandbox?.write ?? [], place, cwd),
      hidden: hiddenPaths(place),
      network: action.sandbox?.network ?? false,
      logs: [],
      keep: [place.userHome, place.home, ...PATH.split(":")].filter((path) => isAbsolute(path)),
    };
    return {
      script: action.command,
      logs: [],
      env,
      prefix: sandboxPrefix(sandbox, confinement),
      protection: sandbox.kind,
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { blocked: `Bash command blocked: the sandbox's "write" ${error.message}. Name a narrower folder.` };
  }
}

/** Applies the permission mode. In `ask`, this waits for an approval that the run needs and does not have yet. */
export async function planCommand(action: CommandAction, context: ActionContext): Promise<Plan | Blocked> {
  if (action.sandbox) return sandboxPlan(action, context);
  const mode = context.automation.permissionMode;
  if (mode === "safe" || (mode === "ask" && !context.approved)) {
    const plan = await allowlistPlan(action, context);
    if (!("blocked" in plan) || mode === "safe" || !(await context.ask(plan.blocked))) return plan;
  }
  return { script: action.command, logs: [], env: fullEnvironment(context.place), prefix: [], protection: "none" };
}
