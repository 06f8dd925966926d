import { wholeHistory } from "../client/client.ts";
import { findAutomation } from "../config/find-automation.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { Run } from "../protocol/run.ts";
import { clip } from "../rules/output.ts";
import { clientFor } from "../runner/connection.ts";
import { identityOf } from "../runner/identity.ts";
import { type Context, neededKeys, page } from "./context.ts";
import { trustNotes } from "./describe.ts";
import type { Call } from "./input.ts";
import { checkTestData } from "./rights.ts";

const LISTED = 20;
const BRIEF_BYTES = 600;

export async function test({ editor }: Context, call: Call) {
  const { place } = editor;
  const { view, unsynced } = await editor.sync();
  const automation = findAutomation(view.compiled.automations, neededKeys(call)[0]);
  checkTestData(automation, call.data);
  if (unsynced) throw new Refusal("unavailable", `No run was started. ${unsynced}`);
  const { id } = automation;
  const { runId } = await clientFor(place).call("testAutomation", {
    id,
    data: call.data,
    runner: identityOf(place).name,
  });
  const notes = ['Mode "history" with this runId shows how it goes.', ...trustNotes(place, view, [id])];
  return { result: "started", runId, notes };
}

function briefOf({ id, automationId, automationName, status, test, count, createdAt, finishedAt, error, output }: Run) {
  const texts = { error: error && clip(error, BRIEF_BYTES), output: clip(output, BRIEF_BYTES) };
  return { runId: id, automationId, automationName, status, test, count, createdAt, finishedAt, ...texts };
}

export async function history({ editor }: Context, { id, runId, offset = 0, limit = LISTED }: Call) {
  const client = clientFor(editor.place);
  if (runId) {
    const run = await client.call("getRun", { id: runId });
    const steps = run.steps.map(({ output: _, stderr, ...step }) => ({
      ...step,
      stderr: stderr && clip(stderr, BRIEF_BYTES),
    }));
    const { error, output, reasons, event } = run;
    return { run: { ...briefOf(run), error, output, reasons, steps, data: clip(JSON.stringify(event.data), 2000) } };
  }
  // One more than is shown tells whether there is another page.
  const runsOf = (automationId?: string) =>
    wholeHistory(client, { automationId, limit: Math.min(offset + limit + 1, 2000) });
  // By id first, which also finds the runs of an automation that has been deleted.
  let runs = await runsOf(id);
  if (id && !runs.length) runs = await runsOf(findAutomation(editor.read().compiled.automations, id).id);
  const { rows, nextOffset } = page(runs, { offset, limit }, briefOf);
  return { runs: rows, nextOffset };
}
