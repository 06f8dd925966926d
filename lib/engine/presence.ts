import { DAY, MINUTE } from "../protocol/limits.ts";
import type { Input, Output } from "../protocol/messages.ts";
import type { AwaitingTrust } from "../protocol/work.ts";
import type { Kind } from "../store/item.ts";
import { HEAD } from "./configuration.ts";
import { iso, type Workspace } from "./engine.ts";
import { offerOf, openRuns } from "./run-record.ts";

interface Presence {
  lastSeen: number;
  awaitingTrust: AwaitingTrust[];
  fileProblem?: string;
  left?: boolean;
}

const PRESENCE: Kind<Presence> = { name: "runner", listed: true, expires: ({ lastSeen }) => lastSeen + 90 * DAY };
/** A runner with a doorbell polls every five minutes. */
const ONLINE_MS = 6 * MINUTE;
const MOST_OFFERS = 20_000;

/** All that a runner could have heard from the doorbell. Its own open claims are included, for one that has restarted. */
export async function poll(
  workspace: Workspace,
  { runner, claimToken, awaitingTrust, fileProblem, leaving }: Input<"poll">,
): Promise<Output<"poll">> {
  const { store, id } = workspace;
  const now = workspace.now();
  const presence = {
    lastSeen: now,
    left: leaving,
    fileProblem: fileProblem?.slice(0, 1000),
    awaitingTrust: awaitingTrust.map((item) => ({ ...item, name: item.name.slice(0, 80) })).slice(0, 500),
  };
  const [runs, head] = await Promise.all([
    leaving ? [] : openRuns(workspace),
    store.get(HEAD, id, "head"),
    store.update(PRESENCE, id, runner, () => presence),
  ]);
  const mine = runs.filter((run) => (run.claim ? run.claim.token === claimToken : (run.target ?? runner) === runner));
  const offers = mine
    .sort((a, b) => a.at - b.at || a.seq - b.seq)
    .slice(0, MOST_OFFERS)
    .map(offerOf);
  return { offers, revision: head?.revision ?? 0, now, doorbellUrl: workspace.doorbell.url };
}

export async function listRunners(workspace: Workspace) {
  const now = workspace.now();
  return [...(await workspace.store.list(PRESENCE, workspace.id))].map(
    ([name, { lastSeen, awaitingTrust, fileProblem, left }]) => ({
      name,
      lastSeen: iso(lastSeen),
      online: !left && now - lastSeen < ONLINE_MS,
      awaitingTrust,
      fileProblem,
    }),
  );
}
