import { type Detail, deliveriesIn } from "../lib/aws/bus.ts";
import { finishAll } from "../lib/aws/client.ts";
import { workspaceOf } from "../lib/engine/engine.ts";
import { evaluate } from "../lib/engine/evaluate.ts";
import { start } from "./start.ts";

const { engine, lambda } = start("evaluate");

export const handler = lambda(({ detail }: { detail: Detail }) =>
  finishAll(deliveriesIn(detail).map((delivery) => evaluate(workspaceOf(engine, delivery.workspace), delivery))),
);
