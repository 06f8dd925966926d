import { isObject } from "../protocol/digest.ts";
import { Refusal } from "../protocol/refusal.ts";
import { nearMiss, quote } from "../protocol/suggest.ts";
import { foldName } from "./warnings.ts";

interface Choosable {
  id: string;
  name: string;
  entry: Record<string, unknown>;
}

/** Whether a keyword is in an automation's name, prompts or commands, whatever its letter case and width. */
export function mentions({ name, entry }: Choosable, keyword: string) {
  const actions = Array.isArray(entry.actions) ? entry.actions.filter(isObject) : [];
  const texts = [name, ...actions.map((action) => action.prompt ?? action.command)];
  return texts.some((text) => typeof text === "string" && foldName(text).includes(foldName(keyword)));
}

/** What each key means: an id, else a whole name, else part of a name, else a keyword of a prompt. */
export function choose<T extends Choosable>(automations: T[], keys: string[]): T[] {
  const meaning = (key: string) => {
    const word = foldName(key);
    const tests: ((automation: T) => boolean)[] = [
      ({ id }) => id === key,
      ({ name }) => name === key,
      ({ name }) => foldName(name) === word,
      ({ name }) => foldName(name).includes(word),
      (automation) => mentions(automation, key),
    ];
    const test = word ? tests.find((candidate) => automations.some(candidate)) : undefined;
    if (test) return automations.filter(test);
    const meant = nearMiss(
      key,
      automations.map(({ name }) => name),
    );
    const hint = meant ? ` Did you mean ${quote(meant)}?` : "";
    throw new Refusal("not_found", `No automation has the id, name or keyword ${quote(key)}.${hint}`);
  };
  return [...new Set(keys.flatMap(meaning))];
}
