import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { findingText, stops } from "../config/finding.ts";
import { pendingApprovals } from "../config/trust.ts";
import type { Log } from "../protocol/log.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { AwaitingTrust } from "../protocol/work.ts";
import type { Knowledge } from "./admission.ts";
import { readCatalogueNames } from "./catalogue.ts";
import { Chore } from "./chore.ts";
import type { Link } from "./link.ts";
import { type Place, recordsFile } from "./place.ts";
import { watchPaths } from "./watch.ts";
import { syncWorkspace } from "./workspace/sync.ts";
import { fileProblem, readView, type View } from "./workspace/view.ts";

const SCHEDULES_TOLD = 5;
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
  /** The service may lack an edit of the file. */
  #isBehind = true;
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
    const adopt = (view: View, revision: number, complete: boolean) => {
      [this.view, this.#revision] = [view, revision];
      onView({ view, complete, revision });
    };
    const exchange = async () => {
      if (this.view?.onDisk && !existsSync(place.file)) await sleep(MISSING_GRACE_MS);
      const [wanted, before] = [this.#wanted, this.view];
      this.#isBehind = true;
      try {
        const { view, revision, complete, conflicts } = await syncWorkspace(place, link.client, link.login, before);
        this.#isBehind = false;
        for (const id of conflicts)
          log.warn(`"${id}" was also changed elsewhere. Both versions are kept: see \`xta conflicts\`.`);
        adopt(view, Math.max(revision, wanted), complete);
        this.#tell(view);
        if (before) void this.#tellSchedules(link, before, view);
      } catch (error) {
        // A refusal that will not pass, such as a limit, must not hold up the runs and events that can go on.
        const isFinal = error instanceof Refusal && !error.passing;
        this.#isBehind = !isFinal;
        // An edit counts on this machine at once, whether or not the service can be told.
        adopt(readView(place, before), isFinal ? Math.max(this.#revision, wanted) : this.#revision, false);
        throw error;
      }
    };
    this.sync = new Chore("syncing automations.json", exchange, log, stop);
    watchPaths(place.workspaceDir, [place.file, recordsFile(place)], this.sync.request, stop);
    const timer = setInterval(() => {
      if (JSON.stringify(readCatalogueNames(place)) !== JSON.stringify(this.view?.catalogue)) void this.sync.request();
    }, CATALOGUE_EVERY_MS);
    stop.addEventListener("abort", () => clearInterval(timer));
  }

  /** Syncs if `revision` is news. One lower than the last means that the service was restored. */
  catchUp = (revision: number) => {
    if (revision === this.#wanted || revision === this.#revision) return;
    this.#wanted = revision;
    void this.sync.request();
  };

  /** Resolves once the service has the file as it is, and rejects while it cannot be told. */
  async pushed() {
    if (this.#isBehind) await this.sync.request();
    if (this.#isBehind) throw new Refusal("unavailable", "automations.json has not been synced yet.");
  }

  /** What needs someone's attention on this machine, for the service to show. */
  news = () => ({ awaitingTrust: this.#awaitingTrust(), fileProblem: this.view && fileProblem(this.view) });

  #awaitingTrust(): AwaitingTrust[] {
    const { view } = this;
    return (view ? pendingApprovals(view.records.trust, view.compiled) : []).map(
      ({ id, by, automation, untrusted }) => ({
        id,
        name: automation?.name ?? id,
        reason: `${untrusted ? "written" : "a guard changed or removed"} ${by === "agent" ? "by an agent" : "on another machine"}`,
      }),
    );
  }

  /** A schedule that was saved by hand is answered in the log. The service is asked, since it has the anchor. */
  async #tellSchedules({ client }: Link, before: View, { compiled }: View) {
    const saved = compiled.automations.filter(
      (automation) =>
        automation.enabled && automation.rule?.schedule && automation !== before.compiled.byId.get(automation.id),
    );
    for (const { id, name } of saved.slice(0, SCHEDULES_TOLD)) {
      const { schedule } = await client.call("getAutomation", { id }).catch(() => ({ schedule: undefined }));
      if (schedule)
        this.#log.info(
          `"${name}": ${schedule.description} (${schedule.timezone}); next: ${schedule.nextRuns.slice(0, 3).join(", ") || "never"}`,
        );
    }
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
