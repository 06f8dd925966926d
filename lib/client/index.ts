export type { EventType } from "../protocol/event-types.ts";
export type { Input, Output } from "../protocol/messages.ts";
export { Refusal } from "../protocol/refusal.ts";
export type { Run } from "../protocol/run.ts";
export { type Client, type Connection, createClient } from "./client.ts";
export { createHostClient, type HostClient, type HostOptions } from "./host.ts";
export type { Prompt, PromptHandler } from "./host-prompts.ts";
export type { PromptOutcome, PromptSource } from "./host-protocol.ts";
export type { SessionSnapshot } from "./host-sessions.ts";
