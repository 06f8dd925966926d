import { type Automation, compileAutomation } from "../../config/automation.ts";
import { type Finding, findingText, pathText, stops } from "../../config/finding.ts";
import type { Item } from "../../protocol/configuration.ts";
import type { View } from "../workspace/view.ts";

export const findingLine = (finding: Finding) =>
  `${finding.path.length ? `${pathText(finding.path)}: ` : ""}${findingText(finding)}`;

/** The errors that saving `item` would bring. Those that `old` has already do not stand in the way of an edit. */
export function newErrors(item: Item, { compiled, catalogue }: View, old?: Automation): string[] {
  const { findings } = compileAutomation(item, { zone: compiled.zone, catalogue, anchor: Date.now() });
  const known = new Set(old?.findings.map(findingLine));
  return findings
    .filter(stops)
    .map(findingLine)
    .filter((line) => !known.has(line));
}
