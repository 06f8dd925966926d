import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const PURE = ["config", "rules", "schedule", "share", "protocol"];

/** What each part may import besides itself and the pure folders. */
const MAY_IMPORT = {
  ...Object.fromEntries(PURE.map((folder) => [folder, []])),
  store: [],
  engine: ["store"],
  api: ["engine"],
  aws: ["engine", "store", "api"],
  client: ["runner"],
  runner: ["client"],
  console: ["client"],
  mcp: ["client", "runner"],
  local: ["api", "engine", "store", "client", "runner"],
  cli: ["client", "runner", "mcp", "local", "aws"],
  functions: ["api", "aws", "engine", "store"],
  infra: ["store", "aws"],
};

const partOf = (path) => path.replace(/^lib\//, "").split("/")[0];
const sources = globSync("{lib,functions,infra}/**/*.{ts,tsx}").map((path) => {
  const text = readFileSync(path, "utf8");
  return {
    path,
    text,
    part: partOf(path),
    imports: Array.from(text.matchAll(/(?:\bfrom|\bimport\(?)\s*"([^"\s]+)"/g), ([, name]) => name),
  };
});

test("imports point toward the pure folders, and only the hosts reach the engine", () => {
  const wrong = sources.flatMap(({ path, part, imports }) =>
    imports
      .filter((name) => name.startsWith(".") && /\.tsx?$/.test(name))
      .filter((name) => ![part, ...PURE, ...MAY_IMPORT[part]].includes(partOf(join(dirname(path), name))))
      .map((name) => `${path} imports ${name}`),
  );
  expect(sources.length).toBeGreaterThan(100);
  expect(wrong).toEqual([]);
});

test("the pure folders do no I/O, and read neither the clock nor the environment", () => {
  const impure = sources
    .filter(({ part }) => PURE.includes(part))
    .filter(
      ({ text, imports }) =>
        /Date\.now\(|new Date\(\)|process\.env|Math\.random\(/.test(text) ||
        imports.some((name) => /^node:(?!crypto|vm|util|buffer|string_decoder)/.test(name)),
    );
  expect(impure.map(({ path }) => path)).toEqual([]);
});
