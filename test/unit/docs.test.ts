import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parseFile } from "../../lib/config/file.ts";
import { compileFile, fileIssues } from "../../lib/config/validate.ts";
import { previewImport } from "../../lib/share/import.ts";

const read = (path) => readFileSync(path, "utf8");
const pages = globSync(["README*.md", "docs/*.md", "plugin/**/*.md"]);
const blocks = pages.flatMap((page) =>
  Array.from(read(page).matchAll(/^```json\n(.*?)^```/gms), ([, text], index) => [`${page} #${index + 1}`, text]),
);
const files = [
  ...blocks.filter(([, text]) => text.includes('"automations":')),
  ...globSync("examples/*/automations.json").map((path) => [path, read(path)]),
];
const others = blocks.filter((block) => !files.includes(block));

test("there are examples to check", () => {
  expect(files.length).toBeGreaterThan(10);
});

test.each(files)("%s is a valid file, whose only warning may be for allow-all", (_, text) => {
  const file = parseFile(text);
  const issues = fileIssues(file, compileFile(file, { zone: "UTC", now: 0 }));
  expect(issues.filter(({ path }) => !path.endsWith("permissionMode"))).toEqual([]);
});

test.each(others)("%s is JSON and, if it is a shared task, imports", (_, text) => {
  const value = JSON.parse(text);
  const isShared = [value].flat().every((task) => task.scheduleType && !task.mode);
  const imported = isShared
    ? previewImport(text, { timezone: "UTC", language: "en", now: 0, existing: [] }).tasks
    : [value].flat();
  expect(imported).toHaveLength([value].flat().length);
});

test.each(pages)("the links of %s lead to files and headings that exist", (page) => {
  const anchorsOf = (path) =>
    Array.from(read(path).matchAll(/^#+ (.*)/gm), ([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\p{L}\p{N} -]/gu, "")
        .replaceAll(" ", "-"),
    );
  const broken = Array.from(read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)).filter(
    ([, target, anchor]) => {
      const path = target ? join(dirname(page), target) : page;
      return !existsSync(path) || (anchor && !anchorsOf(path).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});
