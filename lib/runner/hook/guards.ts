import { type Automation, compileAutomation, hasUsableMatcher, type Rule } from "../../config/automation.ts";
import { findingText, stops } from "../../config/finding.ts";
import { foreignAuthor, untrustedReason } from "../../config/trust.ts";
import { digest } from "../../protocol/digest.ts";
import type { AutomationEvent } from "../../protocol/event.ts";
import { MINUTE } from "../../protocol/limits.ts";
import type { Outcome, Step } from "../../protocol/run.ts";
import type { GuardRun } from "../../protocol/work.ts";
import { fires, judge, matcherResult, type Occasion } from "../../rules/evaluate.ts";
import { execute } from "../execute.ts";
import { identityOf } from "../identity.ts";
import type { Place } from "../place.ts";
import type { View } from "../workspace/view.ts";

/** An agent lets the tool run if its hook times out, which the installed hooks do after ten minutes. */
const GIVE_UP_MS = 9 * MINUTE;

const CLIPPED_DENIAL = /"(permissionDecision|decision|behavior)"\s*:\s*"(deny|block)"|"permissionDecisionReason"/;

interface InForce {
  automation: Automation & { rule: Rule };
  /** Why it cannot run on this machine. */
  obstacle?: string;
}

/** A guard that has never been valid cannot do its job, on any call that its matcher may cover. */
function standIn({ id, name, event, entry, findings }: Automation) {
  const matcher = hasUsableMatcher(findings) ? entry.matcher : undefined;
  const covers = {
    name,
    matcher,
    onError: entry.onError === "allow" ? "allow" : "deny",
    blocking: true,
    actions: [{ type: "command", command: "true" }],
  };
  const obstacle = `It is invalid. ${findings.filter(stops).map(findingText).join(" ")}`;
  return { automation: compileAutomation({ id, event, entry: covers }, { zone: undefined, anchor: 0 }), obstacle };
}

/** The file's guards, and the recorded version of each that is held or has become invalid. */
function guardsInForce({ compiled, records: { trust } }: View, event: AutomationEvent, runner: string): InForce[] {
  const recorded = trust.guards.filter(
    ({ id, event: type, heldAgainst }) => type === event.type && (heldAgainst || !compiled.byId.get(id)?.rule),
  );
  const fromRecords = recorded.map((guard) => ({
    automation: compileAutomation(guard, { zone: guard.zone, anchor: 0 }),
  }));
  const fromFile = compiled.automations.flatMap((automation) => {
    const author = foreignAuthor(trust, automation);
    const isReplaced = author && recorded.some(({ id }) => id === automation.id);
    if (!automation.enabled || automation.entry.blocking !== true || isReplaced) return [];
    if (!automation.rule) return recorded.some(({ id }) => id === automation.id) ? [] : [standIn(automation)];
    return [{ automation, obstacle: author && untrustedReason(author, automation.id) }];
  });
  return [...fromRecords, ...fromFile].filter(
    (guard): guard is InForce =>
      guard.automation.rule !== undefined && (guard.automation.rule.entry.runner ?? runner) === runner,
  );
}

/** A denial by exit status 2, or in the JSON that scripts written for Claude Code or Gemini CLI print. */
function denialIn({ exitCode, stderr, output }: Step, name: string) {
  const fallback = `The guard "${name}" denied this.`;
  if (exitCode === 2) return stderr?.trim() || fallback;
  try {
    const { decision, reason, hookSpecificOutput: specific } = JSON.parse(output);
    const denies = [decision, specific?.permissionDecision, specific?.decision?.behavior].some(
      (word) => word === "deny" || word === "block",
    );
    return denies ? String(specific?.permissionDecisionReason ?? reason ?? fallback) : undefined;
  } catch {
    // Long output has lost its middle, and the agent chooses how long a reason that quotes it is.
    return output.trimStart().startsWith("{") && CLIPPED_DENIAL.test(output) ? fallback : undefined;
  }
}

/** `grep -q x && exit 2` ends with status 1 and no word when it finds nothing. A script that crashes says so. */
const hasNoObjection = ({ status, exitCode, stderr }: Step) =>
  status !== "failed" || (exitCode === 1 && !stderr?.trim());

/** Runs every guard that applies, side by side. They are judged on the uncut event, and read it on standard input. */
export async function runGuards(place: Place, view: View, event: AutomationEvent, uncut: Occasion, stdin: string) {
  const identity = identityOf(place);
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort("It took longer than an agent waits for a hook."), GIVE_UP_MS);
  const interrupt = () => stop.abort("The agent interrupted it.");
  process.once("SIGTERM", interrupt).once("SIGINT", interrupt);

  const run = async ({ automation, obstacle }: InForce) => {
    const { id, name, rule } = automation;
    const matched = matcherResult(rule, uncut);
    if (!matched || !fires(automation, { ...uncut, subjects: undefined })) return [];
    const error = obstacle ?? (matched === "timeout" ? "Its matcher took too long." : undefined);
    const job = {
      place,
      identity,
      runId: digest("guard", id, event.id),
      automation,
      event,
      stdin,
      signal: stop.signal,
      approved: false,
    };
    const outcome: Outcome = error
      ? { status: "blocked", error, steps: [] }
      : await execute({ ...job, onProcessGroup: () => {}, ask: async () => false });
    let denial = outcome.steps.map((step) => denialIn(step, name)).find(Boolean);
    // Refusing a stop again and again would keep the agent going for ever.
    const mayFailOpen = rule.entry.onError === "allow" || event.payload?.stop_hook_active === true;
    if (denial) Object.assign(outcome, { status: "blocked", error: `It denied the agent: ${denial}` });
    else if (outcome.status === "failed" && outcome.steps.every(hasNoObjection))
      Object.assign(outcome, { status: "succeeded", error: undefined });
    else if (!mayFailOpen && outcome.status !== "succeeded" && outcome.status !== "skipped") {
      denial = `The guard "${name}" could not do its job, so this is denied. ${outcome.error ?? ""}`.trim();
    }
    const guardRun: GuardRun = {
      automationId: id,
      automationName: name,
      event,
      reasons: judge(automation, uncut).reasons,
      outcome,
    };
    return [{ denial, guardRun }];
  };
  const results = (await Promise.all(guardsInForce(view, event, identity.name).map(run))).flat();
  clearTimeout(timer);
  return {
    denial: results.flatMap(({ denial }) => denial ?? []).join("\n") || undefined,
    guardRuns: results.map(({ guardRun }) => guardRun),
  };
}
