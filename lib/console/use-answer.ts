import { useEffect, useState } from "preact/hooks";
import type { Refusal } from "../protocol/refusal.ts";
import { afterPause } from "./pace.ts";
import { generation } from "./session.ts";

const RETRY_MS = 3000;
export const TYPING_MS = 250;

interface Timing<T> {
  /** Waits this long for the question to stop changing. */
  delayMs?: number;
  /** Asks again after this long. */
  everyMs?: (value: T) => number;
}

export interface Answer<T> {
  /** The last answer. It outlasts an outage, and stays while a changed question is on its way. */
  value?: T;
  /** Why the service refuses the question. An outage and an ended session are told by the page's banner. */
  refusal?: Refusal;
  /** Whether the answer is to the question as it is now. */
  current: boolean;
}

/** The service's answer to `question`, asked again whenever that changes. An undefined question is not asked. */
export function useAnswer<Q, T>(
  question: Q | undefined,
  ask: (question: Q) => Promise<T>,
  { delayMs = 0, everyMs }: Timing<T> = {},
): Answer<T> {
  const key = JSON.stringify(question);
  const [state, setState] = useState<{ key?: string; value?: T; refusal?: Refusal }>({});
  useEffect(() => {
    if (question === undefined) return setState({});
    let isWanted = true;
    let cancel: (() => void) | undefined;
    const load = async () => {
      let wait: number | undefined;
      try {
        const value = await ask(question);
        if (isWanted) setState({ key, value });
        wait = everyMs?.(value);
      } catch (error) {
        const refusal = error as Refusal;
        if (refusal.code === "unauthorized") return;
        if (isWanted && !refusal.passing) setState({ key, refusal });
        if (refusal.passing || everyMs) wait = RETRY_MS;
      }
      if (isWanted && wait) cancel = afterPause(wait, load);
    };
    const timer = setTimeout(load, delayMs);
    return () => {
      isWanted = false;
      clearTimeout(timer);
      cancel?.();
    };
  }, [key, generation.value]);
  return question === undefined ? { current: false } : { ...state, current: state.key === key };
}
