import { pathText } from "../config/finding.ts";
import { idOfTrustKey, pendingApprovals } from "../config/trust.ts";
import { issueOf } from "../config/validate.ts";
import type { AutomationView } from "../protocol/messages.ts";
import { fileProblem, readRecords, readView, type View } from "../runner/workspace/view.ts";
import type { Cli } from "./cli.ts";
import { issueText, localTime, table } from "./format.ts";

const UNSYNCED = { version: "", lastRunAt: null, recent: [], createdAt: "", updatedAt: "" };

type Listed = AutomationView & { awaitsTrust?: boolean };

/** The service's list, with what only this machine knows: entries that are too flawed to sync, and what awaits trust. */
function withLocalNews(listed: AutomationView[], view: View): Listed[] {
  const all = new Map<string, Listed>(listed.map((automation) => [automation.id, automation]));
  for (const { id, flaws } of view.file.entries) {
    const local = flaws.length ? view.compiled.byId.get(id) : undefined;
    if (!local) continue;
    const { name, event, entry, enabled, findings } = local;
    all.set(id, {
      ...UNSYNCED,
      ...all.get(id),
      id,
      name,
      event,
      entry,
      enabled,
      valid: false,
      issues: findings.map(issueOf),
      nextRunAt: null,
    });
  }
  // What is not even an object has no id, and stands under its path.
  for (const finding of view.file.findings.filter(
    ({ path }) => view.file.unreadable.includes(String(path[1])) && path[0] === "automations",
  )) {
    const [id, event] = [pathText(finding.path), String(finding.path[1])];
    all.set(id, {
      ...UNSYNCED,
      id,
      name: "",
      event,
      entry: {},
      enabled: true,
      valid: false,
      issues: [issueOf({ ...finding, path: [] })],
      nextRunAt: null,
    });
  }
  for (const { id, untrusted } of pendingApprovals(view.records.trust, view.compiled)) {
    const automation = all.get(id);
    if (automation && untrusted) all.set(id, { ...automation, awaitsTrust: true });
  }
  return [...all.values()];
}

function stateOf({ valid, enabled, pausedReason, awaitsTrust }: Listed) {
  if (!valid) return "invalid";
  if (!enabled) return pausedReason ? "paused" : "off";
  return awaitsTrust ? "needs trust" : "on";
}

function triggerOf({ event, entry, schedule }: Listed) {
  if (schedule) return `${schedule.description} (${schedule.timezone})`;
  return typeof entry.matcher === "string" ? `${event} /${entry.matcher}/` : event;
}

export async function list(cli: Cli) {
  const asked = cli.client().call("listAutomations", { language: cli.language });
  const suspects = new Set(Object.keys(readRecords(cli.place).trust.foreign).map(idOfTrustKey));
  const view = readView(cli.place, undefined, ({ id, flaws }) => flaws.length > 0 || suspects.has(id));
  const automations = withLocalNews(await asked, view);
  const row = (automation: Listed) => {
    const { id, name, nextRunAt, recent } = automation;
    return [
      id,
      name,
      triggerOf(automation),
      stateOf(automation),
      localTime(nextRunAt),
      recent[0] ? `${recent[0].status} ${localTime(recent[0].at)}` : "-",
    ];
  };
  const whyNot = ({ id, issues, pausedReason, awaitsTrust }: Listed) =>
    [
      ...issues.filter(({ severity }) => severity === "error").map(issueText),
      pausedReason,
      awaitsTrust && `Run \`xta trust ${id}\`.`,
    ].flatMap((why) => (why ? `${id}: ${why}` : []));
  cli.print(automations, () =>
    automations.length
      ? [
          table(["ID", "NAME", "TRIGGER", "STATE", "NEXT RUN", "LAST RUN"], automations.map(row)),
          ...automations.flatMap(whyNot),
        ].join("\n")
      : `No automations yet. They go in ${cli.place.file}; \`xta init\` writes a first one.`,
  );
  const problem = fileProblem(view);
  if (problem) cli.note(`${problem} This list is of the last good version.`);
}
