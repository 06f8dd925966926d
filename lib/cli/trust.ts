import { nameOf } from "../config/automation.ts";
import { findAutomation } from "../config/find-automation.ts";
import { type Pending, pendingApprovals, whatRuns } from "../config/trust.ts";
import { fingerprint, isObject } from "../protocol/digest.ts";
import { Refusal } from "../protocol/refusal.ts";
import { referencedVariables } from "../rules/variables.ts";
import { approveShown, syncIfPossible } from "../runner/workspace/save.ts";
import { readView } from "../runner/workspace/view.ts";
import type { Cli } from "./cli.ts";
import { indent } from "./format.ts";

export interface TrustOptions {
  yes?: boolean;
  seal?: string;
  wholeWorkspace?: "on" | "off";
}

/** As JSON, so that line breaks and invisible characters in a command show for what they are. */
const exactly = (value: unknown) =>
  indent(
    JSON.stringify(value, null, 2).replace(/\p{Cf}/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`),
    "    ",
  );

function warningsOf({ automation }: Pending) {
  const { actions, permissionMode } = automation?.entry ?? {};
  const prompts = (Array.isArray(actions) ? actions : []).flatMap((action) =>
    isObject(action) && typeof action.prompt === "string" ? [action.prompt] : [],
  );
  const variables = permissionMode === "allow-all" ? referencedVariables(prompts.join("\n")) : [];
  if (!variables.length) return [];
  return [
    `This allow-all prompt expands event data (${variables.join(", ")}): whoever can send the event can instruct an agent that has no limits.`,
  ];
}

function describe(pending: Pending) {
  const { id, by, automation, untrusted, held } = pending;
  const name = automation?.name ?? nameOf(held?.entry ?? {});
  const event = automation?.event ?? held?.event;
  const guard = held && { inForce: held.entry, becomes: automation?.entry ?? null };
  return {
    id,
    name,
    event,
    by,
    runs: untrusted && automation ? whatRuns(automation) : undefined,
    guard,
    warnings: warningsOf(pending),
    pending,
  };
}

function textOf({ id, name, event, by, runs, guard, warnings }: ReturnType<typeof describe>) {
  const lines = [
    `"${name}" (${id}) on ${event}, changed ${by === "agent" ? "by an agent" : "on another machine or in a console"}`,
    runs && `  It would run:\n${exactly(runs)}`,
    guard && `  This guard is still in force:\n${exactly(guard.inForce)}`,
    guard && (guard.becomes ? `  Approving replaces it with:\n${exactly(guard.becomes)}` : "  Approving removes it."),
    ...warnings.map((warning) => `  WARNING: ${warning}`),
  ];
  return lines.filter(Boolean).join("\n");
}

export async function trust(cli: Cli, keys: string[], { yes, seal, wholeWorkspace }: TrustOptions) {
  const { place } = cli;
  const view = (await syncIfPossible(place)).view ?? readView(place);
  const all = pendingApprovals(view.records.trust, view.compiled).map(describe);
  if (wholeWorkspace) {
    const isOn = wholeWorkspace === "on";
    await approveShown(place, isOn ? all.filter(({ by }) => by === "sync").map(({ pending }) => pending) : [], isOn);
    const text = isOn
      ? "This machine now runs whatever sync brings: anyone with a runner or admin token can run commands here."
      : "What sync brings from now on needs approval.";
    return cli.print({ wholeWorkspace: isOn }, () => text);
  }
  const everything = [...all, ...view.compiled.automations.filter(({ id }) => !all.some((item) => item.id === id))];
  const named = new Set(keys.map((key) => findAutomation<{ id: string; name: string }>(everything, key).id));
  const chosen = all.filter(({ id }) => !keys.length || named.has(id));
  const shownSeal = fingerprint(chosen.map(({ pending }) => pending.seal))
    .replace(/^\W/, "0")
    .slice(0, 22);
  if (seal !== undefined && seal !== shownSeal)
    throw new Refusal("conflict", "What awaits approval has changed since it was shown. Nothing was approved.");

  const asks = cli.interactive && !cli.json && !yes && !seal;
  const approved = new Set(yes || seal ? chosen : []);
  for (const item of asks ? chosen : []) {
    cli.note(textOf(item));
    if (/^y(es)?$/i.test(await cli.ask("Approve this on this machine? [y/N] "))) approved.add(item);
  }
  if (approved.size)
    await approveShown(
      place,
      [...approved].map(({ pending }) => pending),
    );
  const verdict = (item: (typeof all)[number]) => `${approved.has(item) ? "Approved" : "Not approved"}: "${item.name}"`;
  cli.print(
    chosen.map((item) => ({ ...item, pending: undefined, approved: approved.has(item), seal: shownSeal })),
    () =>
      chosen.map((item) => (asks ? verdict(item) : `${textOf(item)}\n${verdict(item)}`)).join("\n\n") ||
      "Nothing awaits approval on this machine.",
  );
  if (chosen.length && !approved.size && !asks && !cli.json)
    cli.note(`To approve exactly this: ${["xta trust", ...named, "--seal", shownSeal].join(" ")}`);
}
