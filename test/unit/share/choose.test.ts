import { expect, test } from "vitest";
import { choose } from "../../../lib/share/choose.ts";

const automations = [
  ["a1", "日报", "写周报之前的日报"],
  ["a2", "团队日报", "p"],
  ["a3", "Weekly Report", "p"],
  ["a4", "a1", "check the deploy"],
].map(([id, name, prompt]) => ({ id, name, entry: { actions: [{ type: "prompt", prompt }] } }));
const ids = (...keys) => choose(automations, keys).map(({ id }) => id);

test("an id or a whole name means that one automation, though others hold the word", () => {
  expect([ids("a1"), ids("日报"), ids("weekly report")]).toEqual([["a1"], ["a1"], ["a3"]]);
});

test("a keyword finds names before prompts, and each automation once", () => {
  expect([ids("报"), ids("ＤＥＰＬＯＹ"), ids("团队", "a2")]).toEqual([["a1", "a2"], ["a4"], ["a2"]]);
});

test("a word that finds nothing refuses them all, and an empty one does not mean everything", () => {
  expect(() => ids("日报", "Weekly Repotr")).toThrow('Did you mean "Weekly Report"?');
  expect(() => ids(" ")).toThrow("No automation");
});
