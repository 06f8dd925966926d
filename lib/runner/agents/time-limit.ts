import type { ActionContext } from "../actions/context.ts";

/** A session's context: its signal also aborts at the timeout, whose clock stands still during `ask`. */
export function withTimeLimit(context: ActionContext, timeout: number) {
  const expired = new AbortController();
  let left = timeout;
  let since = 0;
  let timer: NodeJS.Timeout | undefined;
  let ended = false;
  const resume = () => {
    since = performance.now();
    if (!ended) timer = setTimeout(() => expired.abort(), Math.max(0, left));
  };
  const pause = () => {
    clearTimeout(timer);
    left -= performance.now() - since;
  };
  // A run shows one question at a time, while an agent may call several tools at once.
  let asking = Promise.resolve(true);
  const ask = (question: string) => {
    asking = asking.then((approved) => {
      if (!approved || ended) return false;
      pause();
      return context.ask(question).finally(resume);
    });
    return asking;
  };
  resume();
  return {
    context: { ...context, ask, signal: AbortSignal.any([context.signal, expired.signal]) },
    end() {
      ended = true;
      clearTimeout(timer);
    },
  };
}
