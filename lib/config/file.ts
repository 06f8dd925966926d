import type { Node } from "jsonc-parser";
import { type Item, SETTINGS_ID } from "../protocol/configuration.ts";
import { digest, fingerprint, isObject } from "../protocol/digest.ts";
import { LIMITS } from "../protocol/limits.ts";
import { quote } from "../protocol/suggest.ts";
import { checkEventName } from "./check-entry.ts";
import { checkKeys } from "./check-keys.ts";
import { error, type Finding, type Path, stops } from "./finding.ts";
import { memberOf, membersOf, offsetOf, parseJsonText } from "./json-text.ts";
import { fileSchema, idSchema } from "./schema.ts";

export type Placed = Finding & { offset: number };

export interface FileEntry extends Item {
  node: Node;
  path: Path;
  /** The file does not hold this id yet. */
  generated?: boolean;
  /**
   * Errors that the entry's value does not show, such as a key that stands twice. Such an entry
   * does not run and is not synced.
   */
  flaws: Placed[];
}

export interface ParsedFile {
  text: string;
  /** Absent where nothing in the file can be relied on; `findings` then says why. */
  root?: Node;
  /** The automations, and the settings under their own id. */
  entries: FileEntry[];
  /** Event names, or `settings`, whose value has the wrong shape: what they held before is not deleted. */
  unreadable: string[];
  findings: Placed[];
}

export const TOO_LARGE = "The file is larger than the limit of 1 MiB.";
export const unusable = (text: string, ...findings: Placed[]): ParsedFile => ({
  text,
  entries: [],
  unreadable: [],
  findings,
});
const at = (node: { offset: number }, finding: Finding): Placed => ({ ...finding, offset: node.offset });

/** Finds the entries of an `automations.json` and gives each an id. It does not look inside them. */
export function parseFile(text: string): ParsedFile {
  if (Buffer.byteLength(text) > LIMITS.fileBytes) return unusable(text, at({ offset: 0 }, error([], TOO_LARGE)));
  const json = parseJsonText(text);
  if (json.problem) return unusable(text, { severity: "error", path: [], ...json.problem });
  const { root, objectAt } = json;
  const repeated = json.repeated.map(({ path, node }) =>
    at(node, error(path, `The key ${quote(path.at(-1))} stands twice.`, "Merge the two, or remove one.")),
  );
  const top = [
    ...checkTop(objectAt(root)).map((finding) => ({ ...finding, offset: offsetOf(root, finding.path) })),
    ...repeated.filter(({ path }) => path.length === 1),
  ];
  const file: ParsedFile = {
    text,
    root,
    entries: [],
    unreadable: [],
    findings: [...top, ...repeated.filter(isEventKey)],
  };
  const inner = repeated.filter((finding) => finding.path.length > 1 && !isEventKey(finding));
  const flawsIn = ({ offset, length }: Node) =>
    inner.filter((flaw) => flaw.offset > offset && flaw.offset < offset + length);
  const member = (name: string) => memberOf(root, name)?.value;

  const settings = member("settings");
  if (settings?.type === "object") {
    const entry = objectAt(settings);
    file.entries.push({
      id: SETTINGS_ID,
      event: "settings",
      entry,
      node: settings,
      path: ["settings"],
      flaws: flawsIn(settings),
    });
  } else if (settings) {
    file.unreadable.push("settings");
    file.findings.push(at(settings, error(["settings"], '"settings" must be an object in { }.')));
  }
  const automations: FileEntry[] = [];
  for (const { key: event, keyNode, value: list } of membersOf(member("automations"))) {
    const path = ["automations", event];
    file.findings.push(...checkEventName(event).map((finding) => at(keyNode, { ...finding, path })));
    if (list.type !== "array")
      file.findings.push(at(list, error(path, `${quote(event)} must be a list.`, "Put [ ] around its entries.")));
    if (list.type !== "array" || list.children?.some((node) => node.type !== "object")) file.unreadable.push(event);
    for (const [index, node] of (list.type === "array" ? (list.children ?? []) : []).entries()) {
      if (node.type !== "object")
        file.findings.push(at(node, error([...path, index], "An automation must be an object in { }.")));
      else
        automations.push({
          id: "",
          event: event.slice(0, 256),
          entry: objectAt(node),
          node,
          path: [...path, index],
          flaws: [],
        });
    }
  }
  if (automations.length > LIMITS.automations) {
    const message = `The file has ${automations.length} automations; the limit is ${LIMITS.automations}.`;
    return unusable(text, at(root, error(["automations"], message, "Move some to another workspace.")));
  }
  for (const entry of automations) entry.flaws = flawsIn(entry.node);
  identify(automations);
  file.entries.push(...automations);
  return top.some(stops) ? { ...file, root: undefined } : file;
}

const isEventKey = ({ path }: Finding) => path.length === 2 && path[0] === "automations";

function checkTop(top: Record<string, unknown>) {
  // Automations outside "automations" would otherwise read as an empty file, and delete everything.
  const isMisplaced = (key: string) => key === "actions" || !checkEventName(key).some(stops);
  const findings = checkKeys(top, Object.keys(fileSchema.shape), []).map((finding) =>
    isMisplaced(String(finding.path[0]))
      ? error(
          finding.path,
          `${quote(finding.path[0])} cannot stand at the top of the file.`,
          'Write { "automations": { "EventName": [ … ] } }.',
        )
      : finding,
  );
  const { version, automations } = top;
  if (!fileSchema.shape.version.safeParse(version).success) {
    const isNewer = typeof version === "number" && version > 2;
    const message = isNewer
      ? `Version ${version} is newer than this xta reads.`
      : `"version" cannot be ${quote(version)}.`;
    findings.push(error(["version"], message, isNewer ? "Upgrade xta." : "Write the number 2."));
  }
  if (automations !== undefined && !isObject(automations)) {
    findings.push(error(["automations"], '"automations" must be an object whose keys are event names.'));
  }
  return findings;
}

/** An id that only the entry's content decides, so that one file on three machines is one set of automations. */
export function generateId(event: string, entry: object, isTaken: (id: string) => boolean) {
  const content = fingerprint([event, entry]);
  for (let twin = 0; ; twin++) {
    const id = digest(content, twin).slice(0, 8);
    if (!isTaken(id)) return id;
  }
}

function identify(entries: FileEntry[]) {
  const taken = new Set([SETTINGS_ID]);
  for (const entry of entries) {
    const id = idSchema.safeParse(entry.entry.id).data;
    if (id === undefined) continue;
    if (taken.has(id)) {
      const finding = error(
        [...entry.path, "id"],
        `The id ${quote(id)} is already in use.`,
        "Remove this one, and a new one is made.",
      );
      entry.flaws.push({ ...finding, offset: offsetOf(entry.node, ["id"]) });
      // Which of the two is the guard cannot be told, so the version that was in force stays.
      const first = entries.find((other) => other.id === id);
      if (first && (first.entry.blocking || entry.entry.blocking)) {
        first.flaws.push({ ...finding, path: [...first.path, "id"], offset: offsetOf(first.node, ["id"]) });
      }
    } else entry.id = id;
    taken.add(id);
  }
  const isTaken = (id: string) => taken.has(id);
  // Twins are counted, so that a file of identical entries does not take quadratic time.
  const twins = new Map<string, number>();
  for (const entry of entries.filter(({ id }) => !id)) {
    const first = generateId(entry.event, entry.entry, () => false);
    const count = twins.get(first) ?? 0;
    twins.set(first, count + 1);
    entry.id = count === 0 && !isTaken(first) ? first : generateId(entry.event, [entry.entry, count], isTaken);
    taken.add(entry.id);
    if (!("id" in entry.entry)) Object.assign(entry, { generated: true, entry: { id: entry.id, ...entry.entry } });
  }
}
