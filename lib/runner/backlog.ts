import type { Offer } from "../protocol/work.ts";

export interface Lane {
  /** Oldest first. */
  offers: Offer[];
  /** Runs of it that this runner is claiming, running or reporting. */
  busy: number;
  /** Another runner has its lease. */
  blocked: boolean;
  /** Counts the times that its lease may have come free, so that one which overtakes a refusal is not missed. */
  releases: number;
}

const byAge = (a: Offer, b: Offer) => a.at - b.at || a.seq - b.seq;

/** The runs that a runner has heard of and not taken: a lane for each automation, and those that it holds back. */
export class Backlog {
  readonly lanes = new Map<string, Lane>();
  readonly #heard = new Map<string, number>();
  readonly #held = new Map<string, Offer>();
  readonly #reasons = new Map<string, string>();

  has = (id: string) => this.#heard.has(id);

  add(offer: Offer) {
    const lane = this.lanes.get(offer.automationId) ?? { offers: [], busy: 0, blocked: false, releases: 0 };
    this.lanes.set(offer.automationId, lane);
    this.#heard.set(offer.id, performance.now());
    lane.offers.splice(lane.offers.findLastIndex((other) => byAge(other, offer) <= 0) + 1, 0, offer);
  }

  /** Takes the oldest offer out of a lane. */
  take(lane: Lane) {
    const { id } = lane.offers.shift() as Offer;
    this.#heard.delete(id);
    this.#reasons.delete(id);
  }

  /** Sets the oldest offer of a lane aside. Says whether the reason is news. */
  hold(lane: Lane, reason: string) {
    const offer = lane.offers.shift() as Offer;
    const isNews = this.#reasons.get(offer.id) !== reason;
    this.#held.set(offer.id, offer);
    this.#reasons.set(offer.id, reason);
    return isNews;
  }

  /** Puts the offers that were held back in their lanes, to be judged again. */
  reconsider() {
    for (const offer of [...this.#held.values()].sort(byAge)) this.add(offer);
    this.#held.clear();
  }

  release(automationId: string) {
    const lane = this.lanes.get(automationId);
    if (lane) Object.assign(lane, { blocked: false, releases: lane.releases + 1 });
  }

  forget(ids: string[]) {
    const gone = ids.filter((id) => this.#heard.delete(id));
    for (const id of gone) for (const map of [this.#held, this.#reasons]) map.delete(id);
    if (gone.length)
      for (const lane of this.lanes.values()) lane.offers = lane.offers.filter(({ id }) => this.#heard.has(id));
  }

  heardBefore = (time: number) => [...this.#heard].filter(([, at]) => at < time).map(([id]) => id);
}
