import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { type FileEntry, type ParsedFile, parseFile, TOO_LARGE, unusable } from "../../config/file.ts";
import { error, findingText } from "../../config/finding.ts";
import { NO_RECORDS, type Trust } from "../../config/trust.ts";
import { type Compiled, compileFile, fileIssues } from "../../config/validate.ts";
import type { CatalogueNames } from "../../protocol/catalogue.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { messageOf } from "../../protocol/refusal.ts";
import { readCatalogueNames } from "../catalogue.ts";
import { type Place, recordsFile } from "../place.ts";
import { ifExists, readRecord, stampOf } from "../private-files.ts";

export interface Records {
  trust: Trust;
  /** The zone of the machine that first synced the workspace. */
  zone?: string;
  /** Whether a rule can occur at all can depend on its anchor, and the machine must agree with the service on that. */
  anchors?: Record<string, number>;
}

/** A workspace as this machine sees it. */
export interface View {
  /** Of `automations.json`, taken before it was read. */
  stamp: string;
  /** When a user last saved it. Writing ids back does not count. */
  savedAt: number;
  /** Absent where there is no such file. */
  onDisk: ParsedFile | undefined;
  /** What is in force: the file or, while that is missing or unusable, its last good text. */
  file: ParsedFile;
  compiled: Compiled;
  records: Records;
  catalogue: CatalogueNames;
}

export const lastGoodFile = (place: Place) => join(place.stateDir, "last-good.json");
export const machineZone = () => new Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";

/** Parses a file of any size or encoding, or says why not. Undefined where there is no such file. */
export function readConfigFile(path: string, known?: ParsedFile): ParsedFile | undefined {
  const refused = (message: string, fix?: string) => unusable("", { ...error([], message, fix), offset: 0 });
  try {
    if ((ifExists(() => statSync(path).size) ?? 0) > LIMITS.fileBytes) return refused(TOO_LARGE);
    // The byte-order mark is kept, so that an edit writes it back.
    const text = ifExists(() => new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path)));
    if (text === undefined) return undefined;
    return known?.root && known.text === text ? known : parseFile(text);
  } catch (problem) {
    if ((problem as NodeJS.ErrnoException).code !== "ERR_ENCODING_INVALID_ENCODED_DATA")
      return refused(`The file cannot be read: ${messageOf(problem)}`);
    return refused("The file is not UTF-8 text.", "Save it with the encoding UTF-8.");
  }
}

export const readRecords = (place: Place): Records => readRecord<Records>(recordsFile(place)) ?? { trust: NO_RECORDS };

export const compileHere = (
  file: ParsedFile,
  { records, catalogue }: Pick<View, "records" | "catalogue">,
  previous?: Compiled,
  now = Date.now(),
) => compileFile(file, { zone: records.zone ?? machineZone(), catalogue, anchors: records.anchors, now }, previous);

/** Reads and changes nothing. What `previous` has compiled is used again; `only` narrows what is compiled. */
export function readView(place: Place, previous?: View, only?: (entry: FileEntry) => boolean): View {
  const stamp = stampOf(place.file);
  const onDisk = readConfigFile(place.file, previous?.file);
  const file = onDisk?.root ? onDisk : parseFile(readRecord<{ text: string }>(lastGoodFile(place))?.text ?? "{}");
  // After the file: whoever writes foreign content into it has listed that first.
  const records = readRecords(place);
  const catalogue = readCatalogueNames(place);
  const wanted = only ? { ...file, entries: file.entries.filter(only) } : file;
  return {
    stamp,
    savedAt:
      previous?.file === onDisk && previous
        ? previous.savedAt
        : (ifExists(() => statSync(place.file).mtimeMs) ?? Date.now()),
    onDisk,
    file,
    records,
    catalogue,
    compiled: compileHere(wanted, { records, catalogue }, previous?.compiled),
  };
}

/** Why the file on disk is not the one in force, if it is not. */
export function fileProblem({ onDisk }: View) {
  const issue = onDisk && !onDisk.root && fileIssues(onDisk).find(({ severity }) => severity === "error");
  return issue ? `automations.json, line ${issue.line}: ${findingText(issue)}` : undefined;
}
