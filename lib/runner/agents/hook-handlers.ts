import * as z from "zod";

const handlerSchema = z.looseObject({ command: z.string().optional(), args: z.array(z.string()).optional() });
/** What an agent's settings list under one event. */
export const groupsSchema = z.array(z.looseObject({ hooks: z.array(handlerSchema).optional() }));
export const settingsSchema = z.looseObject({ hooks: z.record(z.string(), z.unknown()).optional() });

/** The workspace that a handler reports to, if it is one of ours. */
export function workspaceOf({ command, args = [] }: z.infer<typeof handlerSchema>) {
  const call = /\bxta\.cjs'? hook(?: --workspace '?([^\s']+)'?)?$/.exec([command, ...args].join(" "));
  return call ? (call[1] ?? "default") : undefined;
}
