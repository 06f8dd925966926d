import { nearMiss, quote } from "../protocol/suggest.ts";
import { error, type Finding, type Path, warning } from "./finding.ts";

/** Words that people reach for in place of a real key, and that no spelling distance would catch. */
const MEANT = new Map([
  ["match", "matcher"],
  ["regex", "matcher"],
  ["pattern", "matcher"],
  ["tz", "timezone"],
  ["disabled", "enabled"],
  ["permission", "permissionMode"],
  ["days", "weekday"],
  ["timeoutMs", "timeout"],
  ["hooks", "automations"],
]);

/** A slip for a real key would silently change what runs, so it is an error; a foreign key is only a warning. */
export function checkKeys(value: Record<string, unknown>, known: readonly string[], path: Path): Finding[] {
  return Object.keys(value)
    .filter((key) => !known.includes(key))
    .map((key) => {
      const meant = known.find((name) => name === MEANT.get(key)) ?? nearMiss(key, known);
      return meant
        ? error([...path, key], `There is no key ${quote(key)}.`, `Did you mean "${meant}"?`)
        : warning([...path, key], `The key ${quote(key)} is not known here, and is ignored.`);
    });
}
