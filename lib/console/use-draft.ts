import { useState } from "preact/hooks";
import { session } from "./session.ts";

/** State that outlasts a reload, a visit to another page and a new sign-in. Setting `undefined` forgets it. */
export function useDraft<T>(name: string) {
  const key = `xta.draft ${session.value?.workspace} ${name}`;
  const [draft, setDraft] = useState<T | undefined>(
    () => JSON.parse(sessionStorage.getItem(key) ?? "null") ?? undefined,
  );
  function keep(next: T | undefined) {
    setDraft(next);
    if (next === undefined) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, JSON.stringify(next));
  }
  return [draft, keep] as const;
}
