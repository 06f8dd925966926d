import { sweep } from "../lib/engine/sweep.ts";
import { start } from "./start.ts";

const { engine, lambda } = start("sweep");

export const handler = lambda(async () => {
  const { done, failed } = await sweep(engine);
  // The chores stay due. Failing is what sets off the alarm.
  if (failed) throw new Error(`${failed} of ${done + failed} chores failed.`);
  return { done };
});
