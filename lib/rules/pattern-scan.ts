import { type Automaton, type Gaps, gap, type Link, type Position, Side } from "./pattern-automaton.ts";
import { has, WORD } from "./pattern-characters.ts";

interface State {
  /** The ways on from here, a fresh start among them. */
  links: Link[];
  before: number;
  /** Where a match ends here. */
  accepts: Gaps;
  /** By code unit; `true` once a match is certain. */
  next: (State | true | undefined)[];
}

const MOST_STATES = 2000;

/** Whether the automaton matches anywhere in the text, in one pass, making deterministic states as they are needed. */
export function scan(automaton: Automaton, text: string): boolean {
  const states = new Map<string, State>();
  const ends = new Map<Position, Gaps>();
  for (const { position, gaps } of automaton.last) ends.set(position, (ends.get(position) ?? 0) | gaps);

  function stateOf(positions: Position[], before: number) {
    const key = `${before} ${positions.map(({ id }) => id).sort()}`;
    if (states.size > MOST_STATES) states.clear();
    const state = states.get(key) ?? {
      links: automaton.first.concat(...positions.map(({ next }) => next)),
      before,
      accepts: positions.reduce((gaps, position) => gaps | (ends.get(position) ?? 0), automaton.empty),
      next: [],
    };
    states.set(key, state);
    return state;
  }

  function advance(state: State, unit: number) {
    const side = has(WORD, unit) ? Side.word : Side.other;
    const here = gap(state.before, side);
    if (state.accepts & here) return true;
    const taken = state.links.filter(({ position, gaps }) => gaps & here && has(position.characters, unit));
    return stateOf([...new Set(taken.map(({ position }) => position))], side);
  }

  let state = stateOf([], Side.edge);
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    let next = state.next[unit];
    if (next === undefined) {
      next = advance(state, unit);
      state.next[unit] = next;
    }
    if (next === true) return true;
    state = next;
  }
  return (state.accepts & gap(state.before, Side.edge)) !== 0;
}
