import { readFileSync, realpathSync, statSync } from "node:fs";
import { type Edit, EMPTY_FILE, editFile, writeIds } from "../../config/edit-file.ts";
import { parseFile } from "../../config/file.ts";
import { findingText } from "../../config/finding.ts";
import { type Author, observe, recordEdits } from "../../config/trust.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { writeHookIndex } from "../hook/write-index.ts";
import { type Place, recordsFile } from "../place.ts";
import { ifExists, readRecord, replaceFile, stampOf, writeRecord } from "../private-files.ts";
import { withLock } from "./lock.ts";
import { compileHere, fileProblem, lastGoodFile, type Records, readView, type View } from "./view.ts";

// All that changes a workspace's files. The synchronous functions here need the `file` lock.

/** Writes `automations.json`, unless someone has saved it since `view` was read. It stays a link if it is one. */
function writeFile(place: Place, view: View, text: string) {
  const target = ifExists(() => realpathSync(place.file)) ?? place.file;
  const mayReplace = () => ifExists(() => readFileSync(target, "utf8")) === view.onDisk?.text;
  return replaceFile(target, text, { mode: ifExists(() => statSync(target).mode) ?? 0o600, flush: true, mayReplace });
}

export function withRecords(place: Place, view: View, records: Records): View {
  if (JSON.stringify(records) !== JSON.stringify(view.records)) writeRecord(recordsFile(place), records);
  return { ...view, records };
}

/** Stores what follows from a view: its text as the last good one, the guards in force, and the hook's index. */
export function settle(place: Place, view: View): View {
  const { file, onDisk, compiled, records } = view;
  if (onDisk === file && readRecord<{ text: string }>(lastGoodFile(place))?.text !== file.text)
    writeRecord(lastGoodFile(place), { text: file.text });
  const trust = observe(records.trust, compiled, ({ event }) => file.unreadable.includes(event), Date.now());
  const settled = withRecords(place, view, { ...records, trust });
  writeHookIndex(place, settled);
  return settled;
}

/** Reads the workspace, and writes generated ids back to its file. */
export function reload(place: Place, previous?: View): View {
  const view = readView(place, previous);
  if (view.onDisk !== view.file || !view.file.entries.some(({ generated }) => generated)) return settle(place, view);
  const file = parseFile(writeIds(view.file));
  try {
    if (file.root && writeFile(place, view, file.text)) return settle(place, readView(place, { ...view, file }));
  } catch {
    // A file that cannot be written still works: the same ids come out at each reading.
  }
  return settle(place, view);
}

/** Applies edits to the file; with none, restores a missing one. Undefined where someone saved it meanwhile. */
export function commit(place: Place, view: View, author: Author, edits: Edit[]): View | undefined {
  const problem = fileProblem(view);
  if (problem) throw new Refusal("invalid", `Nothing was changed, because the file must be mended first. ${problem}`);
  const base = !view.onDisk && view.file.text === "{}" ? parseFile(EMPTY_FILE) : view.file;
  const file = parseFile(base.root ? editFile({ ...base, root: base.root }, edits) : "");
  if (!file.root) throw new Refusal("too_large", `Nothing was changed. ${file.findings.map(findingText).join(" ")}`);
  const compiled = compileHere(file, view, view.compiled);
  const trust = recordEdits(
    view.records.trust,
    author,
    edits.map(({ id }) => id),
    view.compiled,
    compiled,
  );
  const recorded = withRecords(place, view, { ...view.records, trust });
  if (!writeFile(place, view, file.text)) return undefined;
  // Stamped and read again, in case another save has already followed this one.
  const stamp = stampOf(place.file);
  const stands = ifExists(() => readFileSync(place.file, "utf8")) === file.text;
  return stands
    ? settle(place, { ...recorded, stamp, savedAt: Date.now(), onDisk: file, file, compiled })
    : reload(place, recorded);
}

/** Changes the file as `plan` says. If someone saves it in between, `plan` is asked again, so no edit is overwritten. */
export const editWorkspace = (place: Place, author: Author, plan: (view: View) => Edit[], previous?: View) =>
  withLock(place, "file", () => {
    for (let attempt = 0; attempt < 5; attempt++) {
      const view = reload(place, previous);
      const edits = plan(view);
      const next = edits.length ? commit(place, view, author, edits) : view;
      if (next) return next;
    }
    throw new Refusal("conflict", "automations.json keeps being changed by something else. Nothing was saved.");
  });
