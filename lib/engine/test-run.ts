import { randomUUID } from "node:crypto";
import { findingText, stops } from "../config/finding.ts";
import { digest } from "../protocol/digest.ts";
import { kindOf } from "../protocol/event-types.ts";
import type { Input } from "../protocol/messages.ts";
import { Refusal } from "../protocol/refusal.ts";
import { judge, occasionOf, tickData } from "../rules/evaluate.ts";
import { fitEvent } from "../rules/event-size.ts";
import { readEvent } from "../rules/read-event.ts";
import { automationIn, loadConfiguration } from "./configuration.ts";
import type { Workspace } from "./engine.ts";
import { publish } from "./evaluate.ts";
import { queuedRun, storeRuns } from "./run-record.ts";
import { refuseMoved } from "./sync.ts";

/** Starts a run as a real firing would, even of a disabled automation. Its reasons say whether a real event would have. */
export async function testAutomation(workspace: Workspace, { id, data, runner }: Input<"testAutomation">) {
  const configuration = await loadConfiguration(workspace);
  refuseMoved(configuration);
  const automation = automationIn(configuration, id);
  const { rule } = automation;
  if (!rule)
    throw new Refusal(
      "invalid",
      `"${automation.name}" is invalid. ${automation.findings.filter(stops).map(findingText).join(" ")}`,
    );
  const now = workspace.now();
  const sample = rule.schedule ? tickData(now, rule.schedule.zone) : kindOf(rule.type).sample;
  const given = { sessionId: "test", sessionName: "Test session", ...sample, ...data };
  const event = { ...fitEvent(readEvent({ type: rule.type, data: given, runner }, now)), id: `test:${randomUUID()}` };
  const { reasons } = judge(automation, occasionOf(event));
  const run = {
    ...queuedRun({ id: digest(id, event.id), automation, event, reasons, revision: configuration.head.revision }, now),
    test: true,
  };
  await publish(workspace, configuration, await storeRuns(workspace, [run]));
  return { runId: run.id };
}
