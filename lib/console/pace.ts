import { MINUTE } from "../protocol/limits.ts";

const IDLE_MS = MINUTE;
const SLOWEST_MS = 2 * MINUTE;

let lastInput = Date.now();
const sleepers = new Set<() => void>();

function noteInput() {
  const wasIdle = Date.now() - lastInput > IDLE_MS;
  lastInput = Date.now();
  if (wasIdle) wakeAll();
}

function wakeAll() {
  for (const wake of [...sleepers]) wake();
}

for (const type of ["pointermove", "pointerdown", "keydown", "wheel"])
  addEventListener(type, noteInput, { passive: true, capture: true });

document.addEventListener("visibilitychange", () => {
  lastInput = Date.now();
  wakeAll();
});

/**
 * Calls `next` when it is time to ask again, and gives a way to call that off. Requests cost money on AWS, so a hidden
 * tab asks nothing, and each idle minute doubles the wait. Coming back asks at once.
 */
export function afterPause(ms: number, next: () => void) {
  const slowed = Math.min(ms * 2 ** Math.floor((Date.now() - lastInput) / IDLE_MS), SLOWEST_MS);
  const timer = setTimeout(wake, slowed);
  function cancel() {
    clearTimeout(timer);
    sleepers.delete(wake);
  }
  function wake() {
    if (document.hidden) return;
    cancel();
    next();
  }
  sleepers.add(wake);
  return cancel;
}
