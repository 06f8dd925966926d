import type { Run, Step } from "../protocol/run.ts";
import { indent, localTime, reasonLine } from "./format.ts";

function stepLines({
  action,
  type,
  status,
  durationMs,
  cwd,
  protection,
  session,
  notes = [],
  error,
  output,
  stderr,
}: Step) {
  const facts = [`${durationMs} ms`, cwd && `in ${cwd}`, protection && `protection: ${protection}`].filter(Boolean);
  const labels = session?.labels.length ? `, labels: ${session.labels.join(", ")}` : "";
  return [
    `Action ${action + 1} (${type}): ${status}, ${facts.join(", ")}`,
    session && `  Session ${session.id} (${[session.agent, session.model].filter(Boolean).join(", ")}${labels})`,
    ...notes.map((note) => `  Note: ${note}`),
    error && `  ${error}`,
    output && indent(output.trimEnd(), "  | "),
    stderr && indent(stderr.trimEnd(), "  ! "),
  ];
}

export function runText({
  id,
  automationName,
  automationId,
  status,
  error,
  test,
  event,
  createdAt,
  runner,
  reasons,
  steps,
}: Run) {
  const lines = [
    `${test ? "Test run" : "Run"} ${id} of "${automationName}" (${automationId}): ${status}`,
    !steps.some((step) => step.error === error) && error,
    `Event: ${event.type} ${JSON.stringify(event.data)}${event.truncated ? " (cut)" : ""}`,
    `Time: ${localTime(createdAt)}${runner ? `, runner: ${runner}` : ""}`,
    ...reasons.map(reasonLine),
    ...steps.flatMap(stepLines),
  ];
  return lines.filter(Boolean).join("\n");
}
