import { type TickInput, tickOf } from "../lib/aws/scheduler.ts";
import { workspaceOf } from "../lib/engine/engine.ts";
import { tick } from "../lib/engine/tick.ts";
import { start } from "./start.ts";

const { engine, lambda } = start("tick");

export const handler = lambda((input: TickInput) => tick(workspaceOf(engine, input.workspace), tickOf(input)));
