import { existsSync, rmSync } from "node:fs";
import { text } from "node:stream/consumers";
import { nodeClient } from "../client/node-http.ts";
import type { Handover } from "../protocol/configuration.ts";
import { Refusal } from "../protocol/refusal.ts";
import { type Login, localConnection, loginFile, readLogin, runningHost } from "../runner/connection.ts";
import { identityOf, renameRunner } from "../runner/identity.ts";
import { type Place, storeFolder } from "../runner/place.ts";
import { writeRecord } from "../runner/private-files.ts";
import { withLock } from "../runner/workspace/lock.ts";
import type { Cli } from "./cli.ts";
import { syncAndTell } from "./conflicts.ts";
import { counted } from "./format.ts";

export interface LoginOptions {
  token?: string;
  name?: string;
  doorbell?: string;
}

/** A token may cross a network only under TLS. */
function checkUrl(address: string, secure: string, plain: string) {
  const url = URL.parse(address);
  const isLoopback = /^(127\.[\d.]+|localhost|\[::1\])$/.test(url?.hostname ?? "");
  if (url && (url.protocol === secure || (url.protocol === plain && isLoopback))) return url.href.replace(/\/+$/, "");
  throw new Refusal(
    "usage",
    `${JSON.stringify(address)} must start with ${secure}//, or with ${plain}// for this machine itself.`,
  );
}

/** Stops the workspace's schedules in this home's own service, whether or not `xta up` is running. */
async function handOver(place: Place, to: string): Promise<Handover | undefined> {
  const running = localConnection(place);
  if (running?.url === to) throw new Refusal("conflict", "That is this home's own `xta up`, which needs no login.");
  if (running) return nodeClient(running).call("handOver", { to });
  if (!existsSync(storeFolder(place))) return undefined;
  const service = await (await import("../local/service.ts")).openService(storeFolder(place), {
    info: () => {},
    warn: () => {},
  });
  try {
    return await service.clientFor(place.workspace).call("handOver", { to });
  } finally {
    await service.close();
  }
}

export async function login(cli: Cli, address: string, options: LoginOptions) {
  const { place } = cli;
  const url = checkUrl(address, "https:", "http:");
  const doorbell =
    options.doorbell && options.doorbell !== "off" ? checkUrl(options.doorbell, "wss:", "ws:") : options.doorbell;
  const token = (
    options.token ??
    place.env.XIANTONG_TOKEN ??
    (await (cli.interactive ? cli.ask("Token: ") : text(process.stdin)))
  ).trim();
  if (!/^[\w-]+$/.test(token))
    throw new Refusal("usage", "Give a token: with --token, in $XIANTONG_TOKEN or on standard input.");
  const { scope } = await nodeClient({ url, token, workspace: place.workspace }).call("status", {});
  const isRenamed = options.name !== undefined && options.name !== identityOf(place).name;
  if (options.name) renameRunner(place, options.name);
  // No sync may come between the local schedules' end and the login that says where they go on.
  await withLock(place, "sync", async () => {
    const old = readLogin(place);
    writeRecord(loginFile(place), {
      url,
      token,
      doorbell,
      handover: old ? old.handover : await handOver(place, url),
    } satisfies Login);
  });
  const synced = await syncAndTell(cli);
  const runner = identityOf(place).name;
  cli.print(
    { url, workspace: place.workspace, scope, runner, ...synced },
    () => `Logged in to ${url} as the runner "${runner}": ${counted(synced.automations, "automation")} in sync.`,
  );
  if (!runningHost(place))
    cli.note("Start `xta runner`, or `xta service install --runner`, to carry out runs on this machine.");
  else if (isRenamed) cli.note("Restart the running xta, so that it takes the new name.");
}

export async function logout(cli: Cli) {
  const old = readLogin(cli.place);
  if (!old) throw new Refusal("not_found", "This workspace is not logged in to a service.");
  await withLock(cli.place, "sync", () => rmSync(loginFile(cli.place)));
  cli.print(
    { url: old.url },
    () =>
      `Logged out of ${old.url}. Its token stays valid until revoked, and its schedules go on for its other runners.`,
  );
}
