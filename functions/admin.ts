import { administer } from "../lib/aws/admin.ts";
import { start } from "./start.ts";

const { engine, settings, lambda } = start("admin");

export const handler = lambda((event: unknown) => administer(engine, settings, event));
