import { LIMITS } from "../protocol/limits.ts";
import type { Outcome, Step } from "../protocol/run.ts";
import { clip } from "./output.ts";

const MOST_STEPS = 64;
const MESSAGE_BYTES = 1024;

const short = (text: string) => clip(text, MESSAGE_BYTES);
const printed = (steps: Step[]) => steps.flatMap(({ output, stderr }) => [output, stderr ?? ""]).filter(Boolean);

/** All that a run's steps printed, each part on lines of its own. */
export const outputOf = (steps: Step[]) =>
  printed(steps).reduce((all, part) => (all === "" || all.endsWith("\n") ? all + part : `${all}\n${part}`), "");

/** The largest size that each text may keep, so that short ones stay whole and long ones share the rest. */
function fairShare(sizes: number[], budget: number) {
  let left = budget - Math.max(0, sizes.length - 1);
  for (const [index, size] of sizes.sort((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return share;
    left -= size;
  }
  return budget;
}

/** An outcome of bounded size: 16 KiB of output for the whole run, and of very many steps the first and the last. */
export function fitOutcome({ status, error, steps: all }: Outcome): Outcome {
  const steps = all.length > MOST_STEPS ? all.toSpliced(MOST_STEPS / 2, all.length - MOST_STEPS) : all;
  const share = fairShare(
    printed(steps).map((text) => Buffer.byteLength(text)),
    LIMITS.outputBytes,
  );
  return {
    status,
    error: error && short(error),
    steps: steps.map((step) => ({
      ...step,
      output: clip(step.output, share),
      stderr: step.stderr && clip(step.stderr, share),
      error: step.error && short(step.error),
      notes: step.notes?.slice(0, 8).map((note) => clip(note, 300)),
      session: step.session && {
        ...step.session,
        labels: step.session.labels.slice(0, 32).map((label) => clip(label, 256)),
      },
    })),
  };
}
