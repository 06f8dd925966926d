import { pendingApprovals } from "../config/trust.ts";
import type { Content } from "../protocol/configuration.ts";
import { Refusal } from "../protocol/refusal.ts";
import { readLogin } from "../runner/connection.ts";
import { syncWorkspace } from "../runner/workspace/sync.ts";
import { fileProblem } from "../runner/workspace/view.ts";
import type { Cli } from "./cli.ts";
import { counted, indent, localTime } from "./format.ts";

/** Syncs, and says what the user still has to do. */
export async function syncAndTell(cli: Cli) {
  const { view, revision, conflicts: ids } = await syncWorkspace(cli.place, cli.client(), readLogin(cli.place));
  const awaitingTrust = pendingApprovals(view.records.trust, view.compiled).map(({ id }) => id);
  if (ids.length)
    cli.note(
      `${counted(ids.length, "automation")} had also been changed elsewhere. Both versions are kept: see \`xta conflicts\`.`,
    );
  if (awaitingTrust.length)
    cli.note(
      `${counted(awaitingTrust.length, "automation")} will wait on this machine until approved: run \`xta trust\`.`,
    );
  const problem = fileProblem(view);
  if (problem) throw new Refusal("invalid", `The file cannot be synced until it is mended. ${problem}`);
  return { revision, automations: view.compiled.automations.length, conflicts: ids, awaitingTrust };
}

export async function sync(cli: Cli) {
  const result = await syncAndTell(cli);
  cli.print(result, () => `In sync: ${counted(result.automations, "automation")}, revision ${result.revision}.`);
}

const side = (content: Content | null) =>
  indent(content ? `${content.event}: ${JSON.stringify(content.entry, null, 2)}` : "deleted", "    ");

export async function conflicts(cli: Cli, key: string | undefined, { keep }: { keep?: "current" | "other" }) {
  const client = cli.client();
  const all = (await client.call("status", {})).conflicts;
  const chosen = key === undefined ? all : all.filter(({ id, automationId }) => key === id || key === automationId);
  if (key !== undefined && !chosen.length)
    throw new Refusal("not_found", `There is no conflict ${JSON.stringify(key)}.`);
  if (!keep) {
    const text = ({ id, name, automationId, current, other, from, at }: (typeof all)[number]) =>
      [
        `Conflict ${id} in "${name}" (${automationId}), ${localTime(at)}`,
        `  current, which is in force:\n${side(current)}`,
        `  other${from ? `, from "${from}"` : ""}:\n${side(other)}`,
        `  Settle it with: xta conflicts ${id} --keep current|other`,
      ].join("\n");
    return cli.print(chosen, () => chosen.map(text).join("\n\n") || "No conflicts.");
  }
  const [conflict] = chosen;
  if (key === undefined || !conflict || chosen.length > 1)
    throw new Refusal("usage", "Name one conflict by the id that `xta conflicts` shows.");
  await client.call("settleConflict", { id: conflict.id, keep });
  await syncAndTell(cli);
  cli.print({ id: conflict.id, kept: keep }, () => `Kept the ${keep} version of "${conflict.name}".`);
}
