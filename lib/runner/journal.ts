import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, closeSync, openSync, readFileSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { Refusal } from "../protocol/refusal.ts";
import type { Outcome } from "../protocol/run.ts";
import { endProcessGroup } from "./actions/process.ts";
import type { Place } from "./place.ts";
import { ifExists, MACHINE_FORMAT, replaceFile } from "./private-files.ts";

/** A run that this machine has started, and whose result the service has not confirmed yet. */
interface Unconfirmed {
  groups: { pid: number; at: number }[];
  outcome?: Outcome;
}

interface Header {
  format: number;
  claimToken: string;
  /** Tells one boot of the machine from another. */
  boot: string;
}

const COMPACT_AFTER_BYTES = 1 << 20;
const bootId = () =>
  ifExists(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()) ??
  String(Math.round((Date.now() / 1000 - uptime()) / 60));

/**
 * What the runner has started, written before it starts, so that no crash makes it start a run twice.
 * Lines are not flushed to the disk, so a power cut can lose some. The claim token therefore lasts for
 * one boot only: after the next, the service grants none of the earlier claims again.
 */
export class Journal {
  readonly claimToken: string;
  readonly runs = new Map<string, Unconfirmed>();
  /** Results from before a reboot, which the service takes only with their own token. */
  readonly earlier: { claimToken: string; results: { id: string; outcome: Outcome }[] }[] = [];
  readonly #path: string;
  readonly #boot = bootId();
  #file = -1;
  #bytes = 0;

  constructor(place: Place) {
    this.#path = join(place.stateDir, "journal.jsonl");
    const [first, ...lines] = (ifExists(() => readFileSync(this.#path, "utf8")) ?? "").split("\n").flatMap(parseLine);
    const header = first as (Header & Pick<Journal, "earlier">) | undefined;
    if (header && header.format !== MACHINE_FORMAT)
      throw new Refusal("internal", `Cannot read ${this.#path}: it has format ${header.format}. Upgrade xta.`);
    for (const { id, run } of lines as { id: string; run?: Unconfirmed }[]) {
      if (run) this.runs.set(id, run);
      else this.runs.delete(id);
    }
    for (const run of this.runs.values()) {
      if (run.outcome) continue;
      if (header?.boot === this.#boot)
        for (const group of run.groups) if (isSameGroup(group)) void endProcessGroup(group.pid);
      run.outcome = {
        status: "lost",
        error: "The runner died while this ran. It may or may not have finished, and is not started again.",
        steps: [],
      };
    }
    this.earlier.push(...(header?.earlier ?? []));
    this.claimToken = header?.boot === this.#boot ? header.claimToken : randomUUID();
    if (header && header.claimToken !== this.claimToken && this.runs.size) {
      this.earlier.push({ claimToken: header.claimToken, results: this.results() });
      this.runs.clear();
    }
    this.compact();
  }

  results = () => [...this.runs].flatMap(([id, { outcome }]) => (outcome ? [{ id, outcome }] : []));

  /** Throws if it cannot be written, and the run must then not start. */
  started(id: string) {
    this.#append(id, { groups: [] });
    this.runs.set(id, { groups: [] });
  }

  spawned(id: string, pid: number) {
    this.#note(id, { groups: [...(this.runs.get(id)?.groups.slice(-15) ?? []), { pid, at: Date.now() }] });
  }

  finished(id: string, outcome: Outcome) {
    this.#note(id, { groups: [], outcome });
  }

  confirmed(id: string) {
    this.#note(id, undefined);
  }

  compact() {
    const header = { format: MACHINE_FORMAT, claimToken: this.claimToken, boot: this.#boot, earlier: this.earlier };
    const text = [header, ...[...this.runs].map(([id, run]) => ({ id, run }))]
      .map((line) => JSON.stringify(line))
      .join("\n");
    replaceFile(this.#path, text);
    this.close();
    [this.#file, this.#bytes] = [openSync(this.#path, "a"), -text.length];
  }

  close() {
    if (this.#file >= 0) closeSync(this.#file);
    this.#file = -1;
  }

  /** A full disk must not hold back a run that has started, or its result. */
  #note(id: string, run: Unconfirmed | undefined) {
    if (run) this.runs.set(id, run);
    else this.runs.delete(id);
    try {
      this.#append(id, run);
      if (this.#bytes > COMPACT_AFTER_BYTES) this.compact();
    } catch {}
  }

  #append(id: string, run: Unconfirmed | undefined) {
    // The line break comes first, so that a line that was cut short never spoils the next.
    const line = `\n${JSON.stringify({ id, run })}`;
    appendFileSync(this.#file, line);
    this.#bytes += line.length;
  }
}

function parseLine(line: string): unknown[] {
  try {
    return [JSON.parse(line)];
  } catch {
    return [];
  }
}

/** A process id is used again once its group is gone, so a leader that started at another time is a stranger. */
function isSameGroup({ pid, at }: { pid: number; at: number }) {
  try {
    const started = execFileSync("ps", ["-o", "lstart=", "-p", String(pid)], {
      encoding: "utf8",
      env: { PATH: "/usr/bin:/bin", LC_ALL: "C", TZ: "UTC" },
    });
    return Math.abs(Date.parse(`${started.trim()} UTC`) - at) < 5000;
  } catch (error) {
    // With status 1 there is no such leader, and an id is never given out while its group has members.
    return (error as { status?: number }).status === 1;
  }
}
