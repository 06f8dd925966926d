import { chmodSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { ClassicLevel } from "classic-level";
import { type Log, workspaceLog } from "../protocol/log.ts";
import { messageOf, Refusal } from "../protocol/refusal.ts";
import { isWorkspaceId } from "../protocol/workspace-id.ts";
import { Chore } from "./chore.ts";
import { hostFile, readLogin, runningHost } from "./connection.ts";
import { type Link, remoteLink } from "./link.ts";
import { locate, type Place } from "./place.ts";
import { ifExists, makePrivateFolder } from "./private-files.ts";
import { type Runner, type RunnerOptions, startRunner } from "./runner.ts";

const LOOK_EVERY_MS = 400;

/** Makes this process the only host of a home. The lock is LevelDB's, which the system frees however the process ends. */
export async function occupyHome(place: Place) {
  makePrivateFolder(place.privateDir);
  chmodSync(place.privateDir, 0o700);
  const lock = new ClassicLevel(join(place.privateDir, "lock"));
  await lock.open().catch((error) => {
    if (error.cause?.code !== "LEVEL_LOCKED") throw error.cause ?? error;
    const host = runningHost(place);
    const who = host
      ? `\`xta ${host.command}\` (process ${host.pid}${host.url ? `, at ${host.url}` : ""})`
      : "Another xta that is just starting";
    throw new Refusal("conflict", `${who} already has the home ${place.home}.`);
  });
  return async () => {
    rmSync(hostFile(place), { force: true });
    await lock.close();
  };
}

function workspacesIn(place: Place) {
  const folders = [dirname(place.workspaceDir), dirname(place.stateDir)].flatMap((parent) =>
    (ifExists(() => readdirSync(parent)) ?? []).filter(
      (name) => isWorkspaceId(name) && statSync(join(parent, name), { throwIfNoEntry: false })?.isDirectory(),
    ),
  );
  return new Set([place.workspace, ...folders]);
}

/**
 * Keeps a runner going for each workspace of a home, new ones too: against the service that it is logged in to
 * or, given `localLink`, against this process's own.
 */
export function serveWorkspaces(
  home: Place,
  log: Log,
  options: RunnerOptions,
  localLink?: (workspace: string) => Link,
) {
  const runners = new Map<string, { runner?: Runner; key: string }>();
  const problems = new Map<string, string>();
  const stopping = new AbortController();

  const attend = async (workspace: string) => {
    const [place, ownLog] = [locate(home.env, workspace), workspaceLog(log, workspace)];
    try {
      const login = readLogin(place);
      const key = JSON.stringify([login?.url, login?.token, login?.doorbell]);
      if (runners.get(workspace)?.key === key) return;
      await runners.get(workspace)?.runner?.stop();
      runners.delete(workspace);
      const link = login ? remoteLink(login, workspace, ownLog) : localLink?.(workspace);
      const runner = link && startRunner(place, link, ownLog, options);
      runners.set(workspace, { runner, key });
      if (login) ownLog.info(`running for ${login.url}`);
      // A deployed service that cannot be reached must not hold up the other workspaces.
      else await runner?.ready;
    } catch (error) {
      if (problems.get(workspace) !== messageOf(error))
        ownLog.warn(`this workspace is not being served: ${messageOf(error)}`);
      problems.set(workspace, messageOf(error));
    }
  };
  const looking = new Chore(
    "looking for workspaces",
    () => Promise.all([...workspacesIn(home)].map(attend)),
    log,
    stopping.signal,
  );
  const timer = setInterval(looking.request, LOOK_EVERY_MS);
  const all = () => [...runners.values()].flatMap(({ runner }) => runner ?? []);

  return {
    ready: looking.request(),
    heartbeat: () => Promise.all(all().map((runner) => runner.heartbeat())),
    async stop() {
      clearInterval(timer);
      stopping.abort();
      await looking.idle();
      await Promise.allSettled(all().map((runner) => runner.stop()));
    },
  };
}

export const hasLogins = (home: Place) =>
  [...workspacesIn(home)].some((workspace) => readLogin(locate(home.env, workspace)));
