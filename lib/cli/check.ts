import { findingText } from "../config/finding.ts";
import { fileIssues } from "../config/validate.ts";
import { Refusal } from "../protocol/refusal.ts";
import { explain as explainEvent, type Verdict } from "../rules/evaluate.ts";
import { readEvent } from "../rules/read-event.ts";
import { readCatalogueNames } from "../runner/catalogue.ts";
import { compileHere, machineZone, readConfigFile, readRecords, readView } from "../runner/workspace/view.ts";
import { isoWithOffset, parseMoment, startOf } from "../schedule/moment.ts";
import { compileSchedule, upcoming } from "../schedule/schedule.ts";
import { describeSchedule } from "../schedule/words.ts";
import { checkZone } from "../schedule/zone.ts";
import { parseData } from "./arguments.ts";
import type { Cli } from "./cli.ts";
import { counted, issueText, reasonLine } from "./format.ts";

export interface ExplainOptions {
  data?: string;
  at?: string;
  file?: string;
}

export interface NextOptions {
  cron?: string;
  rrule?: string;
  timezone?: string;
  from?: string;
  count: number;
}

function open({ place }: Cli, path: string, now?: number) {
  const file = readConfigFile(path);
  if (!file)
    throw new Refusal(
      "not_found",
      `There is no file ${path}.${path === place.file ? " `xta init` writes a first one." : ""}`,
    );
  return {
    file,
    compiled: compileHere(file, { records: readRecords(place), catalogue: readCatalogueNames(place) }, undefined, now),
  };
}

function instant(flag: string, text: string | undefined, zone: string) {
  if (text === undefined) return Date.now();
  const moment = parseMoment(text);
  if (!moment) throw new Refusal("usage", `${flag} must be an ISO 8601 time, such as 2030-01-07T09:00:00Z.`);
  return startOf(moment, zone);
}

export function validate(cli: Cli, path = cli.place.file) {
  const { file, compiled } = open(cli, path);
  const issues = fileIssues(file, compiled);
  const errors = issues.filter(({ severity }) => severity === "error").length;
  const summary = `${errors ? "Not valid" : "Valid"}: ${counted(compiled.automations.length, "automation")}, ${counted(errors, "error")}, ${counted(issues.length - errors, "warning")}.`;
  cli.print({ valid: !errors, issues }, () =>
    [
      ...issues.map((issue) => `${path}:${issue.line}:${issue.column} ${issue.severity}: ${issueText(issue)}`),
      summary,
    ].join("\n"),
  );
  if (errors) cli.fail();
}

export async function explain(cli: Cli, type: string, options: ExplainOptions) {
  const data = parseData(options.data);
  const eventIn = (zone = machineZone()) => ({
    type,
    data,
    time: new Date(instant("--at", options.at, zone)).toISOString(),
  });
  let verdicts: Verdict[];
  if (options.file) {
    // A rule that has no anchor yet is taken to have begun by the time that is asked about.
    const { file, compiled } = open(cli, options.file, Math.min(Date.now(), instant("--at", options.at, "Etc/GMT-14")));
    if (!file.root)
      throw new Refusal(
        "invalid",
        fileIssues(file)
          .map((issue) => `${options.file}:${issue.line}:${issue.column} ${issueText(issue)}`)
          .join("\n"),
      );
    verdicts = explainEvent(compiled.automations, readEvent(eventIn(compiled.zone), 0));
  } else verdicts = await cli.client().call("explain", eventIn(workspaceZone(cli)));
  const lines = ({ id, name, fires, reasons }: Verdict) => [
    `${fires ? "Fires" : "Does not fire"}: ${name} (${id})`,
    ...reasons.map(reasonLine),
  ];
  cli.print(verdicts, () => verdicts.flatMap(lines).join("\n") || `There is no automation for ${type}.`);
}

const workspaceZone = ({ place }: Cli) => readView(place, undefined, ({ event }) => event === "settings").compiled.zone;

export function next(cli: Cli, { cron, rrule, from, count, ...options }: NextOptions) {
  if ((cron === undefined) === (rrule === undefined)) throw new Refusal("usage", "Give either --cron or --rrule.");
  const timezone = options.timezone ?? workspaceZone(cli) ?? machineZone();
  const badZone = checkZone(timezone);
  if (badZone) throw new Refusal("invalid", badZone);
  const anchor = instant("--from", from, timezone);
  const compiled = compileSchedule({ cron, rrule, timezone, anchor });
  if ("problems" in compiled) throw new Refusal("invalid", compiled.problems.map(findingText).join("\n"));
  const { schedule } = compiled;
  const slots = upcoming(schedule, anchor, count);
  cli.print(
    slots.map((slot) => new Date(slot).toISOString()),
    () =>
      [
        `${describeSchedule(schedule, cli.language)} (${schedule.zone})`,
        ...slots.map((slot) => isoWithOffset(slot, schedule.zone)),
      ].join("\n"),
  );
}
