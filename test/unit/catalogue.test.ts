import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { findMentions, mentioned } from "../../lib/rules/mentions.ts";
import { modelMismatch } from "../../lib/rules/models.ts";
import { agentSettingsFile, catalogueNames, hostSettingsFile, readCatalogue } from "../../lib/runner/catalogue.ts";
import { freshPlace, writeFile } from "../support/prompt-context.ts";

test.each([
  ["检查@github，@linear", ["github", "linear"]],
  ["运行 @daily-standup 技能", ["daily-standup"]],
  ["看@github的issue和＠linear。", ["github", "linear"]],
  ["(@a_b), @a_b. @c- @d/@e", ["a_b", "c", "d", "e"]],
  ["mail bob@github.com, root@localhost, josé@x.es or 张三@example.com", []],
  ["https://medium.com/@github 和 @linear", ["linear"]],
  ["meet @ noon", []],
])("%s mentions %j", (prompt, names) => {
  expect(findMentions(prompt)).toEqual(names);
});

test("no e-mail address is a mention", async () => {
  await fc.assert(
    fc.property(fc.emailAddress(), (address) => {
      fc.pre(/[\w.+-]@/.test(address));
      expect(findMentions(`write to ${address} today`)).toEqual([]);
    }),
    { seed: 1 },
  );
});

test("a Chinese name may run on into the sentence, and a Latin one may not", () => {
  const items = ["日", "日报", "git"].map((slug) => ({ slug }));
  expect(["日报技能", "Git", "github"].map((name) => mentioned(name, items)?.slug)).toEqual(["日报", "git", undefined]);
});

test.each([
  ["gpt-5", { providerType: "anthropic" }, true],
  ["claude-sonnet-4-6", { providerType: "anthropic" }, false],
  ["some-new-model", { providerType: "anthropic" }, false],
  ["anthropic/claude-sonnet-4.6", { providerType: "openrouter" }, false],
  ["gemini-3-pro-preview", { providerType: "copilot" }, false],
  ["b", { providerType: "openrouter", models: ["a"] }, true],
])("%s on %j is a mismatch: %s", (model, connection, mismatch) => {
  expect(modelMismatch(model, { slug: "c", ...connection }) !== undefined).toBe(mismatch);
});

test("an empty workspace has an empty catalogue, and no label list to check against", () => {
  expect(catalogueNames(readCatalogue(freshPlace()))).toEqual({ sources: [], skills: [], connections: [] });
});

test("files are read as editors save them, and only names come out", () => {
  const place = freshPlace();
  const save = (path, content) => writeFile(join(place.workspaceDir, path), content);
  save(
    "labels/config.json",
    '\uFEFF{"labels": [ // mine\r\n{"id": "a", "name": "A", "children": [{"id": "b", "children": [{"id": "c"}]}]},\r\n]}',
  );
  save("sources/github/config.json", { type: "mcp", mcp: { command: "gh", env: { TOKEN: "secret" } } });
  save("sources/.DS_Store", "");
  save("skills/weather/SKILL.md", "Look outside.");
  save("skills/empty/notes.txt", "");
  const host = { slug: "work", providerType: " Anthropic", baseUrl: null, models: ["x", { id: "y" }] };
  writeFile(hostSettingsFile(place), { llmConnections: [host], defaultLlmConnection: "work" });
  writeFile(agentSettingsFile(place), { connections: { work: { apiKey: "secret" }, goose: { command: "goose" } } });
  writeFile(join(place.userHome, "bin/codex-acp"), "", { mode: 0o755 });
  const catalogue = readCatalogue(place);
  expect(catalogue).toMatchObject({ problems: [], defaultConnection: "work" });
  expect(catalogueNames(catalogue)).toEqual({
    labels: ["a", "A", "b", "c"],
    sources: ["github"],
    skills: ["weather"],
    connections: [
      { slug: "work", providerType: "anthropic", models: ["x", "y"] },
      { slug: "goose", providerType: "other" },
      { slug: "codex", providerType: "openai" },
    ],
  });
});

test("a broken file is listed and does not hide the others", () => {
  const place = freshPlace();
  const labels = writeFile(join(place.workspaceDir, "labels/config.json"), "[".repeat(100_000));
  const bad = writeFile(join(place.workspaceDir, "sources/bad/config.json"), '{\n"slug": }');
  writeFile(join(place.workspaceDir, "sources/good/config.json"), {});
  writeFile(hostSettingsFile(place), { llmConnections: [{ slug: 1 }, { slug: "ok", providerType: "openai" }] });
  const catalogue = readCatalogue(place);
  expect(catalogue.problems.map(({ file }) => file)).toEqual([labels, bad, hostSettingsFile(place)]);
  expect(catalogue.problems[1].message).toContain("line 2");
  expect(catalogueNames(catalogue)).toEqual({
    sources: ["good"],
    skills: [],
    connections: [{ slug: "ok", providerType: "openai" }],
  });
});
