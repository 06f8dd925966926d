import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { checkWorkspaceId } from "../protocol/workspace-id.ts";

/** Where one workspace lives on this machine, and the environment that the process was given. */
export interface Place {
  env: Record<string, string | undefined>;
  /** The user's own home folder. */
  userHome: string;
  /** `$XIANTONG_HOME`. */
  home: string;
  /** Tokens, trust records and the local store. Only the user can read it, and sandboxes hide it. */
  privateDir: string;
  workspace: string;
  workspaceDir: string;
  /** The workspace's `automations.json`. */
  file: string;
  /** This workspace's part of `privateDir`. */
  stateDir: string;
}

export function locate(env: Place["env"], workspace = env.XIANTONG_WORKSPACE_ID || "default"): Place {
  checkWorkspaceId(workspace);
  const userHome = env.HOME || homedir();
  const home = resolve(env.XIANTONG_HOME || join(userHome, ".xiantong"));
  const privateDir = join(home, "xta");
  const workspaceDir = join(home, "workspaces", workspace);
  return {
    env,
    userHome,
    home,
    privateDir,
    workspace,
    workspaceDir,
    file: join(workspaceDir, "automations.json"),
    stateDir: join(privateDir, "workspaces", workspace),
  };
}

/** A path as a user writes it in the file: `~` is their home, and a relative one starts at `base`. */
export const userPath = (place: Place, path: string, base = place.workspaceDir) =>
  resolve(
    base,
    path.replace(/^~(?=\/|$)/, () => place.userHome),
  );

/** Where `xta up` keeps its table. */
export const storeFolder = (place: Place) => join(place.privateDir, "store");

/** The machine's trust records for the workspace. */
export const recordsFile = (place: Place) => join(place.stateDir, "trust.json");

/** In each workspace folder. */
export const HISTORY_FILE = "automations-history.jsonl";
