import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "../client/client.ts";
import type { Log } from "../protocol/log.ts";
import { messageOf } from "../protocol/refusal.ts";
import type { Outcome } from "../protocol/run.ts";
import type { Claim } from "../protocol/work.ts";
import { type Admission, approvalQuestion } from "./admission.ts";
import { isApproved, withdrawAsk } from "./asks.ts";
import { Chore } from "./chore.ts";
import { execute } from "./execute.ts";
import type { Identity } from "./identity.ts";
import type { Journal } from "./journal.ts";
import type { Mirror } from "./mirror.ts";
import type { Place } from "./place.ts";
import { type Caller, Reporter } from "./reporter.ts";

export interface Setting {
  place: Place;
  identity: Identity;
  client: Client;
  journal: Journal;
  mirror: Mirror;
  log: Log;
  /** Aborts when nothing more is to be sent. */
  stop: AbortSignal;
}

interface Active {
  abort: AbortController;
  question?: string;
  ended?: Promise<unknown>;
}

/** A third of the service's lease. */
const HEARTBEAT_MS = 15_000;

/** The runs that this runner has been granted, from their start until the service has their results. */
export class ActiveRuns {
  readonly caller: Caller;
  readonly reporter: Reporter;
  readonly heartbeat: Chore;
  readonly #setting: Setting;
  readonly #runs = new Map<string, Active>();

  constructor(setting: Setting) {
    const { identity, journal, client, log, stop } = setting;
    this.#setting = setting;
    this.caller = { runner: identity.name, claimToken: journal.claimToken };
    this.reporter = new Reporter(client, this.caller, log, stop);
    this.heartbeat = new Chore("the heartbeat", () => this.#beat(), log, stop);
    const timer = setInterval(this.heartbeat.request, HEARTBEAT_MS);
    stop.addEventListener("abort", () => clearInterval(timer));
    for (const { id, outcome } of journal.results()) void this.#deliver(id, outcome);
    if (journal.earlier.length) void this.#deliverEarlier();
  }

  /** Runs what was granted. `onEnd` is called when its actions are over; the promise resolves once the service knows. */
  async run(
    claim: Claim & { result: "granted" },
    admission: Exclude<Admission, { verdict: "hold" }>,
    onEnd: () => void,
  ) {
    const active: Active = { abort: new AbortController() };
    this.#runs.set(claim.id, active);
    const ended = this.#outcome(claim, admission, active).catch(
      (error): Outcome => ({ status: "failed", error: messageOf(error), steps: [] }),
    );
    active.ended = ended;
    const outcome = await ended;
    this.#setting.journal.finished(claim.id, outcome);
    onEnd();
    await this.#deliver(claim.id, outcome);
    this.#runs.delete(claim.id);
  }

  cancel(ids: string[]) {
    for (const id of ids) this.#runs.get(id)?.abort.abort("It was cancelled.");
  }

  /** Gives what is running a moment to finish, stops the rest, and tries to report it all. */
  async windDown() {
    const within = (ms: number, work: Promise<unknown>) => Promise.race([work, sleep(ms, undefined, { ref: false })]);
    const allEnded = () => Promise.all([...this.#runs.values()].map(({ ended }) => ended));
    await within(1000, allEnded());
    for (const { abort } of this.#runs.values()) abort.abort("The runner was stopped while this ran.");
    await within(5500, allEnded());
    await sleep(0);
    await within(1000, this.reporter.idle());
  }

  async #outcome(
    claim: Claim & { result: "granted" },
    admission: Exclude<Admission, { verdict: "hold" }>,
    active: Active,
  ): Promise<Outcome> {
    if (admission.verdict === "skip") return { status: "skipped", error: admission.reason, steps: [] };
    const { place, identity, journal } = this.#setting;
    const { id: runId, event } = claim;
    const { automation, approved } = admission;
    const deadline = Date.now() + claim.startWithinMs;
    try {
      journal.started(runId);
      if (approved) withdrawAsk(place, runId);
    } catch (error) {
      return {
        status: "failed",
        error: `It was not started, because the runner cannot write its journal: ${messageOf(error)}`,
        steps: [],
      };
    }
    const onProcessGroup = (pid: number) => journal.spawned(runId, pid);
    let asked: Promise<unknown> = Promise.resolve();
    // One question at a time, so that an approval is always for the one that shows.
    const ask = (question: string) => {
      const answer = asked.then(() => this.#ask(runId, active, question, deadline));
      asked = answer.catch(() => {});
      return answer;
    };
    return execute({
      place,
      identity,
      runId,
      automation,
      event,
      approved,
      signal: active.abort.signal,
      onProcessGroup,
      ask,
    });
  }

  async #ask(runId: string, active: Active, what: string, deadline: number) {
    const { place, identity } = this.#setting;
    const ask = { question: approvalQuestion(identity.name, runId, what), subject: randomUUID() };
    try {
      while (!isApproved(place, runId, ask)) {
        if (active.abort.signal.aborted || Date.now() > deadline) return false;
        if (!active.question) void this.heartbeat.request();
        active.question = ask.question;
        await sleep(200);
      }
      return true;
    } finally {
      active.question = undefined;
      withdrawAsk(place, runId);
      void this.heartbeat.request();
    }
  }

  async #deliver(id: string, outcome: Outcome) {
    const finished = await this.reporter.result(id, outcome);
    this.#setting.journal.confirmed(id);
    if (finished) this.#setting.mirror.add(finished, outcome);
  }

  async #deliverEarlier() {
    const { journal, client, log, stop, mirror } = this.#setting;
    for (const { claimToken, results } of journal.earlier) {
      const reporter = new Reporter(client, { ...this.caller, claimToken }, log, stop);
      await Promise.all(results.map(({ id, outcome }) => reporter.result(id, outcome)));
    }
    journal.earlier.length = 0;
    mirror.refresh();
  }

  async #beat() {
    const beats = [...this.#runs].map(([id, { question }]) => ({ id, question }));
    if (beats.length) this.cancel((await this.#setting.client.call("report", { ...this.caller, beats })).cancel);
  }
}
