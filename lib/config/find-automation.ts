import { Refusal } from "../protocol/refusal.ts";
import { nearMiss, quote } from "../protocol/suggest.ts";

/** The automation that a user means by an id or a name. */
export function findAutomation<T extends { id: string; name: string }>(automations: T[], key: string): T {
  const byId = automations.find(({ id }) => id === key);
  const found = byId ? [byId] : automations.filter(({ name }) => name === key);
  if (found.length > 1)
    throw new Refusal(
      "conflict",
      `${found.length} automations are named ${quote(key)}. Use an id: ${found.map(({ id }) => id).join(", ")}.`,
    );
  if (found[0]) return found[0];
  const meant = nearMiss(
    key,
    automations.flatMap(({ id, name }) => [id, name]),
  );
  throw new Refusal(
    "not_found",
    `No automation has the id or name ${quote(key)}.${meant ? ` Did you mean ${quote(meant)}?` : ""}`,
  );
}
