import { LIMITS, MINUTE } from "../protocol/limits.ts";
import { messageOf } from "../protocol/refusal.ts";
import type { Offer, Ring } from "../protocol/work.ts";
import { ActiveRuns, type Setting } from "./active-runs.ts";
import { type Admission, admit, type Knowledge } from "./admission.ts";
import { askingRuns, withdrawAsk } from "./asks.ts";
import { Backlog, type Lane } from "./backlog.ts";
import { Chore } from "./chore.ts";

/** How many runs go at once, by their heaviest action. The others wait, unclaimed, so another runner can take them. */
const CAPACITY = { prompt: 8, command: 64, webhook: 256 };

type Weight = keyof typeof CAPACITY;

interface Taken {
  offer: Offer;
  admission: Exclude<Admission, { verdict: "hold" }>;
  /** What it was admitted by. */
  knowledge: Knowledge;
  lane: Lane;
  releases: number;
  weight: Weight;
}

function weightOf(admission: Taken["admission"]): Weight {
  const actions = admission.verdict === "run" ? admission.automation.rule.entry.actions : [];
  return (["prompt", "command"] as const).find((weight) => actions.some(({ type }) => type === weight)) ?? "webhook";
}

/** The claim loop: it decides which of the offered runs to take, and when. */
export class Dispatcher {
  readonly active: ActiveRuns;
  /** The service's clock less this machine's. */
  skewMs = 0;
  readonly #setting: Setting;
  readonly #backlog = new Backlog();
  /** From the decision to claim a run until the service has its result. */
  readonly #taken = new Set<string>();
  readonly #toClaim: Taken[] = [];
  readonly #load = { prompt: 0, command: 0, webhook: 0 };
  readonly #claims: Chore;
  readonly #catchUp: (revision: number) => void;
  #knowledge: (Knowledge & { revision: number }) | undefined;
  #closed = false;

  /** `catchUp` is asked to sync when a run was matched against a newer configuration than the runner has. */
  constructor(setting: Setting, catchUp: (revision: number) => void) {
    this.#setting = setting;
    this.#catchUp = catchUp;
    this.active = new ActiveRuns(setting);
    this.#claims = new Chore("claiming runs", () => this.#claim(), setting.log, setting.stop);
  }

  know(knowledge: Knowledge & { revision: number }) {
    this.#knowledge = knowledge;
    this.reconsider();
  }

  reconsider = () => {
    this.#backlog.reconsider();
    this.#pump();
  };

  hear({ offers = [], cancel = [], ended = [], released = [] }: Ring) {
    const { journal, identity, place } = this.#setting;
    for (const offer of offers) {
      const isKnown = this.#backlog.has(offer.id) || this.#taken.has(offer.id) || journal.runs.has(offer.id);
      if (!isKnown && (offer.target ?? identity.name) === identity.name) this.#backlog.add(offer);
      this.#backlog.release(offer.automationId);
    }
    for (const automationId of released) this.#backlog.release(automationId);
    for (const id of ended) if (this.#backlog.has(id)) withdrawAsk(place, id);
    this.#backlog.forget(ended);
    this.active.cancel(cancel);
    this.#pump();
  }

  /** Takes a poll's answer: all that is on offer. What it lacks is dropped, unless the index may not have had it yet. */
  hearAll(offers: Offer[], askedAt: number) {
    const open = new Set(offers.map(({ id }) => id));
    this.#backlog.forget(this.#backlog.heardBefore(askedAt - MINUTE).filter((id) => !open.has(id)));
    const { place } = this.#setting;
    for (const id of askingRuns(place))
      if (!open.has(id) && !this.#backlog.has(id) && !this.#taken.has(id)) withdrawAsk(place, id);
    this.hear({ offers });
  }

  /** Takes no more runs. One whose claim is still on its way is started by the next runner process. */
  close() {
    this.#closed = true;
    return this.active.windDown();
  }

  #pump() {
    const knowledge = this.#knowledge;
    if (!knowledge || this.#closed) return;
    for (const [automationId, lane] of this.#backlog.lanes) {
      while (this.#advance(lane, knowledge));
      if (!lane.offers.length && !lane.busy) this.#backlog.lanes.delete(automationId);
    }
  }

  /** Deals with the oldest offer of a lane, if it can. */
  #advance(lane: Lane, knowledge: Knowledge & { revision: number }) {
    const [offer] = lane.offers;
    if (!offer || lane.blocked) return false;
    if (offer.revision > knowledge.revision) {
      this.#catchUp(offer.revision);
      return false;
    }
    const admission = this.#admit(offer, knowledge);
    if (admission.verdict === "hold") {
      if (!this.#backlog.hold(lane, admission.reason)) return true;
      this.active.reporter.hold(offer.id, admission.reason);
      this.#setting.log.info(`run ${offer.id} waits. ${admission.reason}`);
      return true;
    }
    const weight = weightOf(admission);
    const isQueued = admission.verdict === "run" && admission.automation.rule.overlap === "queue";
    if (this.#load[weight] >= CAPACITY[weight] || (isQueued && lane.busy)) return false;
    this.#backlog.take(lane);
    this.#taken.add(offer.id);
    this.#load[weight]++;
    lane.busy++;
    this.#toClaim.push({ offer, admission, knowledge, lane, releases: lane.releases, weight });
    void this.#claims.request();
    return true;
  }

  #admit(offer: Offer, knowledge: Knowledge): Admission {
    const { place, identity } = this.#setting;
    try {
      return admit(place, identity.name, knowledge, offer, this.skewMs);
    } catch (error) {
      return { verdict: "hold", reason: `On "${identity.name}": ${messageOf(error)}` };
    }
  }

  /** A claim can take as long as an outage, and the file may have changed meanwhile. A granted run cannot go back to waiting. */
  #readmit({ offer, admission, knowledge }: Taken): Taken["admission"] {
    const now = this.#knowledge && this.#knowledge !== knowledge ? this.#admit(offer, this.#knowledge) : admission;
    return now.verdict === "hold"
      ? { verdict: "skip", reason: `The automation changed while this run was being claimed. ${now.reason}` }
      : now;
  }

  async #claim() {
    // They stay in the list until there is an answer: after a lost reply, the same claim is granted again.
    const batch = this.#toClaim.slice(0, LIMITS.claimsPerRequest);
    if (!batch.length || this.#closed) return;
    const claims = await this.#setting.client.call("claim", {
      ...this.active.caller,
      ids: batch.map(({ offer }) => offer.id),
    });
    if (this.#closed) return;
    this.#toClaim.splice(0, batch.length);
    if (this.#toClaim.length) void this.#claims.request();
    for (const [index, taken] of batch.entries()) {
      const { offer, lane, weight } = taken;
      const claim = claims[index];
      const free = () => void this.#load[weight]--;
      const forget = () => {
        this.#taken.delete(offer.id);
        lane.busy--;
      };
      if (claim?.result === "granted" && claim.id === offer.id && claim.automationId === offer.automationId) {
        const onEnd = () => {
          free();
          this.#pump();
        };
        void this.active.run(claim, this.#readmit(taken), onEnd).then(() => {
          forget();
          if (lane.offers.length || !lane.busy) this.#pump();
        });
        continue;
      }
      free();
      forget();
      if (claim?.result === "busy") {
        this.#backlog.add(offer);
        lane.blocked = lane.releases === taken.releases;
      } else this.#setting.mirror.outdated = true;
    }
    this.#pump();
  }
}
