import { signal } from "@preact/signals";
import type { AutomationView, Output } from "../protocol/messages.ts";
import { language } from "./preferences.ts";
import { client } from "./session.ts";
import { useAnswer } from "./use-answer.ts";

/** Kept fresh by the page's frame. */
export const status = signal<Output<"status"> | undefined>(undefined);

export function useStatus() {
  const { value } = useAnswer({}, (input) => client.call("status", input), { everyMs: () => 10_000 });
  if (value) status.value = value;
}

let lastList: AutomationView[] | undefined;

/** Every automation. A page that is opened again shows the last list while the new one is on its way. */
export function useAutomations(everyMs?: (automations: AutomationView[]) => number) {
  const answer = useAnswer({ language: language.value }, (input) => client.call("listAutomations", input), { everyMs });
  lastList = answer.value ?? lastList;
  return { ...answer, value: lastList };
}

/** The runners on which an automation waits for `xta trust`. */
export const distrusting = (id: string) =>
  (status.value?.runners ?? []).filter(({ awaitingTrust }) => awaitingTrust.some((item) => item.id === id));
