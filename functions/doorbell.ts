import { acceptConnection, type ConnectEvent } from "../lib/aws/connections.ts";
import { start } from "./start.ts";

const { engine, lambda } = start("doorbell");

export const handler = lambda((event: ConnectEvent) => acceptConnection(engine, event));
