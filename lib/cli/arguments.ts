import { messageOf, Refusal } from "../protocol/refusal.ts";

export function parseData(text = "{}"): Record<string, unknown> {
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    throw new Refusal("usage", `--data is not JSON: ${messageOf(error)}`);
  }
  if (typeof data === "object" && data !== null && !Array.isArray(data)) return { ...data };
  throw new Refusal("usage", `--data must be a JSON object, such as '{"label":"urgent"}'.`);
}
