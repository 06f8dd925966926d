import { statSync } from "node:fs";
import type { Automation, Rule } from "../config/automation.ts";
import type { Action } from "../config/schema.ts";
import type { AutomationEvent } from "../protocol/event.ts";
import { isAgentEvent } from "../protocol/event-types.ts";
import { messageOf } from "../protocol/refusal.ts";
import type { ActionResult, Outcome, Step } from "../protocol/run.ts";
import { fitOutcome } from "../rules/outcome.ts";
import { eventVariables } from "../rules/variables.ts";
import { runCommand } from "./actions/command.ts";
import type { ActionContext } from "./actions/context.ts";
import { runWebhook } from "./actions/webhook.ts";
import { payloadOf } from "./hook/payload.ts";
import { type Identity, isOwnFolder } from "./identity.ts";
import { type Place, userPath } from "./place.ts";

export interface Job
  extends Pick<ActionContext, "place" | "runId" | "event" | "signal" | "approved" | "onProcessGroup" | "ask"> {
  identity: Identity;
  automation: Automation & { rule: Rule };
  /** In place of the event. */
  stdin?: string;
}

/** The folders that an automation's own text gives it. */
export const ownFolders = (place: Place, { entry }: Rule) =>
  entry.cwds?.length ? [...new Set(entry.cwds.map((cwd) => userPath(place, cwd)))] : [place.workspaceDir];

function foldersOf({ place, identity, automation: { rule }, event }: Job) {
  const { cwd } = event.data;
  // The entry's own type counts too: the service could send any event for it.
  const offered =
    !rule.entry.cwds?.length && isAgentEvent(rule.type) && event.type === rule.type && typeof cwd === "string";
  if (offered && isOwnFolder(identity, event)) return { folders: [userPath(place, cwd)] };
  const note = offered
    ? "The event's cwd did not come from this machine, so the workspace's folder was used."
    : undefined;
  return { folders: ownFolders(place, rule), note };
}

function stdinOf({ proof: _proof, guarded: _guarded, payload, ...event }: AutomationEvent) {
  return JSON.stringify(payload ? payloadOf({ data: event.data, payload }) : event);
}

async function perform(action: Action, context: ActionContext): Promise<ActionResult> {
  try {
    if (action.type === "webhook") return await runWebhook(action, context);
    if (!statSync(context.cwd, { throwIfNoEntry: false })?.isDirectory())
      throw new Error(`The folder ${context.cwd} does not exist.`);
    if (action.type === "command") return await runCommand(action, context);
    return await (await import("./actions/prompt.ts")).runPrompt(action, context);
  } catch (error) {
    return { status: "failed", output: "", error: messageOf(error) };
  }
}

/** Runs an automation's actions in order, once in each of its folders. */
export async function execute(job: Job): Promise<Outcome> {
  const { place, runId, event, signal, approved, onProcessGroup, ask } = job;
  const { id, name, rule } = job.automation;
  const automation = { id, name, permissionMode: rule.entry.permissionMode ?? "safe", labels: rule.entry.labels ?? [] };
  const { folders, note } = foldersOf(job);
  const stdin = job.stdin ?? stdinOf(event);
  const steps: Step[] = [];
  const ended = (status: Outcome["status"], error?: string) => fitOutcome({ status, error, steps });
  let gatedFolders = 0;

  for (const [folder, cwd] of folders.entries()) {
    let output = event.type === "RunFinished" && typeof event.data.output === "string" ? event.data.output : "";
    for (const [index, action] of rule.entry.actions.entries()) {
      if (signal.aborted) return ended("cancelled", messageOf(signal.reason));
      const variables = eventVariables({ event, workspace: place.workspace, runId, output });
      const context = {
        place,
        runId,
        stepKey: `${runId}-${folder}-${index}`,
        automation,
        event,
        stdin,
        cwd,
        variables,
        approved,
        signal,
        onProcessGroup,
        ask,
      };
      const began = performance.now();
      const result = await perform(action, context);
      const notes = note && !steps.length ? [note, ...(result.notes ?? [])] : result.notes;
      steps.push({
        ...result,
        notes,
        action: index,
        type: action.type,
        cwd: cwd === place.workspaceDir ? undefined : cwd,
        durationMs: Math.round(performance.now() - began),
      });
      if (result.status === "blocked" || result.status === "cancelled") return ended(result.status, result.error);
      if (result.status === "skipped") gatedFolders++;
      // A gate that could not answer has not opened either.
      if (result.status !== "succeeded" && action.type === "command" && action.gate) break;
      output = result.output;
    }
  }
  const failure = steps.find(({ status }) => status === "failed");
  if (failure) return ended("failed", failure.error);
  return gatedFolders === folders.length
    ? ended("skipped", steps.find(({ status }) => status === "skipped")?.error)
    : ended("succeeded");
}
