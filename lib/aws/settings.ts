/** The environment variables by which the construct tells a function where its resources are. */
export type Setting =
  | "XTA_TABLE"
  | "XTA_BUS"
  | "XTA_DOORBELL_URL"
  | "XTA_SCHEDULE_GROUP"
  | "XTA_SCHEDULER_ROLE"
  | "XTA_TICK_FUNCTION"
  | "XTA_EVALUATE_FUNCTION"
  | "XTA_DEAD_LETTER_ARN"
  | "XTA_DEAD_LETTER_URL"
  | "XTA_API_URL";

export type Settings = (name: Setting) => string;

/** A function is given only the settings that go with its rights, so one is missed when it is used and no sooner. */
export function readSettings(env: Record<string, string | undefined>): Settings {
  const values = { ...env };
  return (name) => {
    const value = values[name];
    if (!value) throw new Error(`This function has no ${name} in its environment.`);
    return value;
  };
}

export const FUNCTIONS = ["api", "evaluate", "tick", "sweep", "doorbell", "admin"] as const;
export type FunctionName = (typeof FUNCTIONS)[number];

/** What the bus's rule matches. */
export const BUS_EVENT = { source: "xiantong.automations", detailType: "Matched events" };

export const DEFAULT_STACK = "XiantongAutomations";
export const adminFunctionOf = (stack: string) => `${stack}-admin`;
