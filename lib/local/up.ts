import { setTimeout as sleep } from "node:timers/promises";
import type { Machine } from "../api/operations.ts";
import { ABSENT, refuseStale, versionOf } from "../config/merge.ts";
import { hashOf, newSecret } from "../engine/tokens.ts";
import type { Log } from "../protocol/log.ts";
import { Refusal } from "../protocol/refusal.ts";
import { approveRun } from "../runner/asks.ts";
import { type Host, hostFile, readLogin } from "../runner/connection.ts";
import { occupyHome, serveWorkspaces } from "../runner/home.ts";
import { identityOf, renameRunner } from "../runner/identity.ts";
import type { Link } from "../runner/link.ts";
import { locate, type Place, storeFolder } from "../runner/place.ts";
import { writeRecord } from "../runner/private-files.ts";
import type { RunnerOptions } from "../runner/runner.ts";
import { editWorkspace } from "../runner/workspace/commit.ts";
import { syncWorkspace } from "../runner/workspace/sync.ts";
import type { View } from "../runner/workspace/view.ts";
import { serve } from "./server.ts";
import { type LocalService, openService } from "./service.ts";

function machineOf(home: Place, key: string, service: () => LocalService): Machine {
  const placeOf = (workspace: string) => locate(home.env, workspace);
  const views = new Map<string, View>();
  return {
    keyHash: hashOf(key),
    runnerName: () => identityOf(home).name,
    approve: async (workspace, runId, question) => void approveRun(placeOf(workspace), runId, question),
    async edit(workspace, changes) {
      const place = placeOf(workspace);
      const login = readLogin(place);
      if (login) throw new Refusal("conflict", `This workspace has moved to ${login.url}.`);
      const plan = ({ file }: View) => {
        const entries = new Map(file.entries.map((entry) => [entry.id, entry]));
        refuseStale(changes, (id) => (entries.has(id) ? versionOf(entries.get(id)) : ABSENT));
        return changes;
      };
      const view = await editWorkspace(place, "user", plan, views.get(workspace));
      views.set(workspace, (await syncWorkspace(place, service().clientFor(workspace), undefined, view)).view);
    },
  };
}

/** The service and the runner in one process, for every workspace of a home. */
export async function up(
  home: Place,
  log: Log,
  options: RunnerOptions & { port: number; name?: string; consoleFolder: string },
) {
  const leave = await occupyHome(home);
  if (options.name) renameRunner(home, options.name);
  const key = `xta_${newSecret()}`;
  const service: LocalService = await openService(
    storeFolder(home),
    log,
    machineOf(home, key, () => service),
  );
  const ready = Promise.withResolvers<void>();
  const server = await serve(service, options.port, options.consoleFolder, ready.promise);
  writeRecord(hostFile(home), { pid: process.pid, command: "up", url: server.url, key } satisfies Host, {
    flush: false,
  });

  const localLink = (workspace: string): Link => ({
    client: service.clientFor(workspace),
    listen(_url, listener, stop) {
      stop.addEventListener("abort", service.bell.listen(workspace, listener.ring));
      listener.connected(true);
    },
  });
  const workspaces = serveWorkspaces(home, log, options, localLink);
  await workspaces.ready;
  ready.resolve();
  // After a laptop's sleep every lease looks expired, so the runner has its say before the sweeper.
  let sweptAt = Date.now();
  const chores = service.startChores(async () => {
    if (Date.now() - sweptAt > 20_000) await Promise.race([workspaces.heartbeat(), sleep(1000)]);
    sweptAt = Date.now();
  });

  return {
    url: server.url,
    async stop() {
      await chores;
      await workspaces.stop();
      server.close();
      await service.close();
      await leave();
    },
  };
}
