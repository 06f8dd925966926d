import { pendingApprovals } from "../config/trust.ts";
import { fileIssues } from "../config/validate.ts";
import type { Output } from "../protocol/messages.ts";
import { messageOf, Refusal } from "../protocol/refusal.ts";
import { sandboxKind } from "../runner/actions/sandbox.ts";
import { HOOK_AGENTS, type HookAgent, hookStatus } from "../runner/agents/hooks.ts";
import { findAgents } from "../runner/agents/installed.ts";
import { readCatalogue } from "../runner/catalogue.ts";
import { findService, runningHost } from "../runner/connection.ts";
import { waitingLetters } from "../runner/outbox.ts";
import type { Place } from "../runner/place.ts";
import { readView, type View } from "../runner/workspace/view.ts";
import { builtFile } from "./built-files.ts";
import type { Cli } from "./cli.ts";
import { counted, issueText } from "./format.ts";

interface Check {
  name: string;
  state: "ok" | "warning" | "problem";
  message: string;
  fix?: string;
}

const ok = (name: string, message: string): Check => ({ name, state: "ok", message });
const warn = (name: string, message: string, fix: string): Check => ({ name, state: "warning", message, fix });
const problem = (name: string, message: string, fix: string): Check => ({ name, state: "problem", message, fix });

const CLOCK_TOLERANCE_MS = 60_000;

function hooksAreOutdated(place: Place, agent: HookAgent) {
  try {
    return hookStatus(place, agent, { node: process.execPath, script: builtFile("xta.cjs") }) === "outdated";
  } catch {
    // Settings that cannot be read are the agent's own to complain about.
    return false;
  }
}

async function machineChecks({ place }: Cli, view: View): Promise<Check[]> {
  const { onDisk, file, compiled, records } = view;
  const errors = onDisk
    ? fileIssues(onDisk, onDisk === file ? compiled : undefined).filter(({ severity }) => severity === "error")
    : [];
  const actions = compiled.automations.flatMap(({ rule, enabled }) => (enabled && rule?.entry.actions) || []);
  const [sandbox, agents, pending] = [
    await sandboxKind(place.env),
    findAgents(place),
    pendingApprovals(records.trust, compiled),
  ];
  const installed = agents.filter(({ path }) => path).map(({ title }) => title);
  const stale = waitingLetters(place).filter((name) => Date.now() - Number.parseInt(name, 10) > 60_000);
  const needs = (isNeeded: boolean) => (isNeeded ? problem : warn);
  return [
    !onDisk
      ? warn("file", `There is no ${place.file}.`, "Run `xta init`.")
      : errors[0]
        ? problem(
            "file",
            `${counted(errors.length, "error")}; the first is on line ${errors[0].line}: ${issueText(errors[0])}`,
            "Run `xta validate`.",
          )
        : ok("file", `${counted(compiled.automations.length, "automation")}, all valid`),
    ...readCatalogue(place).problems.map(({ file: path, message }) =>
      problem("catalogue", `${path}: ${message}`, "Mend that file."),
    ),
    pending.length
      ? problem("trust", `${counted(pending.length, "automation")} awaiting approval here.`, "Run `xta trust`.")
      : ok("trust", "nothing awaits approval"),
    sandbox
      ? ok("sandbox", sandbox)
      : needs(actions.some((action) => action.type === "command" && action.sandbox))(
          "sandbox",
          'There is no OS sandbox: safe commands have only the allowlist, and those with "sandbox" are blocked.',
          "Install bubblewrap, and let it make user namespaces.",
        ),
    installed.length
      ? ok("agent", installed.join(", "))
      : needs(actions.some(({ type }) => type === "prompt"))(
          "agent",
          "No agent is on PATH, so prompts need a host app or a configured agent.",
          `Install one: ${agents[0]?.install}`,
        ),
    ...HOOK_AGENTS.filter((agent) => hooksAreOutdated(place, agent)).map((agent) =>
      problem(
        "hooks",
        `The hooks of ${agent} call another copy of Node or xta, or lack an event.`,
        `Run \`xta hooks install ${agent}\`.`,
      ),
    ),
    ...(stale.length
      ? [
          problem(
            "outbox",
            `${counted(stale.length, "agent event")} waiting on disk.`,
            "Start `xta up` or `xta runner`.",
          ),
        ]
      : []),
  ];
}

function stateChecks(
  { place }: Cli,
  status: Output<"status">,
  skewMs: number,
  { stuckRuns, missingSchedules, overdueChores }: Output<"diagnose">,
): Check[] {
  const online = status.runners.filter((runner) => runner.online).map(({ name }) => name);
  const absent = [
    ...new Set(stuckRuns.flatMap(({ target }) => (target && !online.includes(target) ? `"${target}"` : []))),
  ];
  const start = "Start `xta runner`, or keep it going with `xta service install --runner`.";
  return [
    ok("token", `accepted, with the scope ${status.scope}`),
    Math.abs(skewMs) > CLOCK_TOLERANCE_MS
      ? problem(
          "clock",
          `This machine's clock is ${Math.round(Math.abs(skewMs) / 1000)} s ${skewMs > 0 ? "ahead of" : "behind"} the service's.`,
          "Switch on network time.",
        )
      : ok("clock", "agrees with the service"),
    !online.length
      ? problem("runner", "No runner is online.", start)
      : runningHost(place)
        ? ok("runner", `online: ${online.join(", ")}`)
        : warn("runner", `None runs on this machine; online: ${online.join(", ")}.`, start),
    stuckRuns.length
      ? problem(
          "queue",
          `${counted(stuckRuns.length, "run")} queued for over five minutes.`,
          absent.length
            ? `Start the runner ${absent.join(", ")}.`
            : "Start a runner, or cancel what holds the queue up: see `xta history`.",
        )
      : ok("queue", "nothing is stuck"),
    missingSchedules.length
      ? problem(
          "schedule",
          `The scheduler has no schedule for: ${missingSchedules.join(", ")}.`,
          "The sweeper fires their slots and makes them again. If this stays, read its log for the scheduler's refusal.",
        )
      : ok("schedule", "none is missing"),
    ...(overdueChores
      ? [
          problem(
            "sweeper",
            `${counted(overdueChores, "chore")} over five minutes late.`,
            "Read the service's log; on AWS, check the sweeper's rule and alarm.",
          ),
        ]
      : []),
    ...(status.conflicts.length
      ? [warn("sync", `${counted(status.conflicts.length, "conflict")}.`, "Run `xta conflicts`.")]
      : []),
  ];
}

async function serviceChecks(cli: Cli): Promise<Check[]> {
  try {
    const { url } = findService(cli.place);
    const status = await cli.client().call("status", {});
    const skewMs = Date.now() - Date.parse(status.now);
    return [ok("service", url), ...stateChecks(cli, status, skewMs, await cli.client().call("diagnose", {}))];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.code === "unauthorized" || error.code === "forbidden") {
      return [
        problem(
          "token",
          error.message,
          "Get a runner token with `xta token create --scope runner`, and run `xta login` again.",
        ),
      ];
    }
    return [problem("service", messageOf(error), "Start `xta up`, or check the URL given to `xta login`.")];
  }
}

export async function doctor(cli: Cli) {
  const checks = (await Promise.all([serviceChecks(cli), machineChecks(cli, readView(cli.place))])).flat();
  const healthy = checks.every(({ state }) => state !== "problem");
  const line = ({ name, state, message, fix }: Check) =>
    `${state.padEnd(8)} ${name.padEnd(10)} ${message}${fix ? `\n${" ".repeat(20)}Fix: ${fix}` : ""}`;
  cli.print({ healthy, checks }, () => checks.map(line).join("\n"));
  if (!healthy) cli.fail();
}
