import type { CatalogueNames } from "../protocol/catalogue.ts";
import { type Issue, type Item, SETTINGS_ID } from "../protocol/configuration.ts";
import { digest } from "../protocol/digest.ts";
import type { EventType } from "../protocol/event-types.ts";
import { type Automation, compileAutomation } from "./automation.ts";
import { checkEventName, checkSettings } from "./check-entry.ts";
import type { ParsedFile, Placed } from "./file.ts";
import { type Finding, pathText } from "./finding.ts";
import { offsetOf, positionsIn } from "./json-text.ts";

export interface WorkspaceContext {
  /** The zone of the machine that first synced the workspace. */
  zone: string | undefined;
  catalogue?: CatalogueNames;
  now: number;
  /** The anchors that the service has stored, by `anchorKey`, for items that do not carry their own. */
  anchors?: Record<string, number>;
}

export const anchorKey = ({ id, entry }: Item) => digest(id, entry.rrule).slice(0, 12);

export interface Compiled {
  zone: string | undefined;
  rateLimits: Partial<Record<EventType, number>>;
  settingsFindings: Finding[];
  automations: Automation[];
  byId: Map<string, Automation>;
  /** Each automation under all that went into it, so that the next compilation can take over unchanged ones. */
  reusable: { surroundings: string; automations: Map<string, Automation> };
}

export function compileItems(
  items: (Item & { anchor?: number })[],
  context: WorkspaceContext,
  previous?: Compiled,
): Compiled {
  const settings = checkSettings(items.find(({ id }) => id === SETTINGS_ID)?.entry);
  const zone = settings.timezone === null ? undefined : (settings.timezone ?? context.zone);
  const { catalogue, now } = context;
  const reusable = { surroundings: JSON.stringify([zone, catalogue]), automations: new Map<string, Automation>() };
  const known = previous?.reusable.surroundings === reusable.surroundings ? previous.reusable.automations : undefined;
  const automations = items
    .filter(({ id }) => id !== SETTINGS_ID)
    .map((item) => {
      const anchor = item.anchor ?? (item.entry.rrule ? context.anchors?.[anchorKey(item)] : undefined);
      const key = JSON.stringify([item.id, item.event, item.entry, anchor]);
      const automation = known?.get(key) ?? compileAutomation(item, { zone, catalogue, anchor: anchor ?? now, now });
      reusable.automations.set(key, automation);
      return automation;
    });
  const byId = new Map(automations.map((automation) => [automation.id, automation]));
  return { zone, rateLimits: settings.rateLimits, settingsFindings: settings.findings, automations, byId, reusable };
}

/** The automations of a file. One whose text is flawed is invalid, whatever its value. */
export function compileFile(file: ParsedFile, context: WorkspaceContext, previous?: Compiled): Compiled {
  const compiled = compileItems(file.entries, context, previous);
  for (const { id, flaws, path } of file.entries) {
    const automation = compiled.byId.get(id);
    if (!automation || !flaws.length) continue;
    const findings = flaws.map((flaw) => ({ ...flaw, path: flaw.path.slice(path.length) }));
    compiled.byId.set(id, { ...automation, rule: undefined, findings: [...findings, ...automation.findings] });
  }
  return { ...compiled, automations: [...compiled.byId.values()] };
}

export const issueOf = ({ severity, path, message, fix }: Finding): Issue => ({
  severity,
  path: pathText(path),
  message,
  fix,
});

/** All issues of a file, in the order of their places in it. Without `compiled`, only those outside its entries. */
export function fileIssues(file: ParsedFile, compiled?: Compiled): Issue[] {
  const placed: Placed[] = [...file.findings];
  for (const { id, event, node, path, flaws } of compiled ? file.entries : []) {
    const automation = compiled?.byId.get(id);
    // The file reports flaws in their own places, and an unknown event once for all its entries.
    const reported = flaws.length + (automation?.type ? 0 : checkEventName(event).length);
    const findings = automation ? automation.findings.slice(reported) : (compiled?.settingsFindings ?? []);
    placed.push(...flaws);
    for (const finding of findings) {
      placed.push({ ...finding, path: [...path, ...finding.path], offset: offsetOf(node, finding.path) });
    }
  }
  const position = positionsIn(file.text);
  return placed
    .sort((a, b) => a.offset - b.offset)
    .map((finding) => ({ ...issueOf(finding), ...position(finding.offset) }));
}
