import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { findingText, stops } from "../config/finding.ts";
import { pendingApprovals } from "../config/trust.ts";
import type { Log } from "../protocol/log.ts";
import type { AwaitingTrust } from "../protocol/work.ts";
import type { Knowledge } from "./admission.ts";
import { catalogueNames, readCatalogue } from "./catalogue.ts";
import { Chore } from "./chore.ts";
import type { Link } from "./link.ts";
import type { Place } from "./place.ts";
import { watchPaths } from "./watch.ts";
import { syncWorkspace } from "./workspace/sync.ts";
import { fileProblem, readView, recordsFile, type View } from "./workspace/view.ts";

const CATALOGUE_EVERY_MS = 5000;
/** Some editors save by moving the old file away and then writing the new one. */
const MISSING_GRACE_MS = 400;

/** Keeps a runner's view of its workspace in step with the file, the trust records and the service. */
export class Follower {
  readonly sync: Chore;
  view: View | undefined;
  /** The newest revision that has been dealt with, and the newest that has been heard of. */
  #revision = -1;
  #wanted = -1;
  #complete = false;
  #said = new Set<string>();
  readonly #log: Log;

  constructor(
    place: Place,
    link: Link,
    log: Log,
    stop: AbortSignal,
    onView: (knowledge: Knowledge & { revision: number }) => void,
  ) {
    this.#log = log;
    const adopt = (view: View) => {
      this.view = view;
      onView({ view, complete: this.#complete, revision: this.#revision });
    };
    const exchange = async () => {
      if (this.view?.onDisk && !existsSync(place.file)) await sleep(MISSING_GRACE_MS);
      const wanted = this.#wanted;
      const { view, revision, complete, conflicts } = await syncWorkspace(
        place,
        link.client,
        link.login,
        this.view,
      ).catch((error) => {
        // An edit counts on this machine at once, whether or not the service can be told.
        adopt(readView(place, this.view));
        throw error;
      });
      [this.#revision, this.#complete] = [Math.max(revision, wanted), complete];
      for (const id of conflicts)
        log.warn(`"${id}" was also changed elsewhere. Both versions are kept: see \`xta conflicts\`.`);
      this.#tell(view);
      adopt(view);
    };
    this.sync = new Chore("syncing automations.json", exchange, log, stop);
    watchPaths(place.workspaceDir, [place.file, recordsFile(place)], this.sync.request, stop);
    const timer = setInterval(() => {
      if (JSON.stringify(catalogueNames(readCatalogue(place))) !== JSON.stringify(this.view?.catalogue))
        void this.sync.request();
    }, CATALOGUE_EVERY_MS);
    stop.addEventListener("abort", () => clearInterval(timer));
  }

  /** Syncs if `revision` is news. One lower than the last means that the service was restored. */
  catchUp = (revision: number) => {
    if (revision === this.#wanted || revision === this.#revision) return;
    this.#wanted = revision;
    void this.sync.request();
  };

  awaitingTrust(): AwaitingTrust[] {
    const { view } = this;
    return (view ? pendingApprovals(view.records.trust, view.compiled) : []).map(
      ({ id, by, automation, untrusted }) => ({
        id,
        name: automation?.name ?? id,
        reason: `${untrusted ? "written" : "a guard changed or removed"} ${by === "agent" ? "by an agent" : "on another machine"}`,
      }),
    );
  }

  /** Logs what is new about the file. */
  #tell(view: View) {
    const { automations } = view.compiled;
    const problem = fileProblem(view);
    const invalid = automations.filter(({ rule }) => !rule);
    const warnings = [
      ...(problem
        ? [`${problem} The last good version stays in force.`]
        : view.file.findings.filter(stops).map(findingText)),
      ...invalid.map(
        ({ name, findings }) =>
          `"${name}" is invalid and does not run. ${findings.filter(stops).map(findingText).join(" ")}`,
      ),
    ];
    for (const warning of warnings) if (!this.#said.has(warning)) this.#log.warn(warning);
    const summary = `${automations.length} ${automations.length === 1 ? "automation" : "automations"} loaded (revision ${this.#revision})`;
    if (!this.#said.has(summary)) this.#log.info(summary);
    this.#said = new Set([...warnings, summary]);
  }
}
