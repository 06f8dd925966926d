import { join } from "node:path";
import { handle, type LambdaEvent } from "@hono/aws-lambda";
import { createApp } from "../lib/api/app.ts";
import { start } from "./start.ts";

const { engine, lambda } = start("api");
const answer = handle(createApp({ engine }, join(import.meta.dirname, "console")));

export const handler = lambda((event: LambdaEvent) => answer(event));
