import { cpSync, readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { nodeBundle } from "../../scripts/node-bundle.ts";
import { killStorm } from "./kill-storm.ts";
import { sized } from "./scale.ts";

test("under kill -9, every accepted event is exactly one run, no command starts twice, and only claimed runs are lost", async () => {
  const size = sized({ events: 10_000, kills: 100 }, { events: 1500, kills: 15 });
  const { violations, lost } = await killStorm({ ...size, seed: 1 });
  console.log(`${size.events} events, ${size.kills} kills: ${lost} runs lost`);
  expect(violations).toEqual([]);
});

/** A copy of the build with one piece of one source file taken out. */
async function mutant(file, piece, replacement) {
  const outdir = `${process.env.XTA_TEST_BUILD}-mutant`;
  onTestFinished(() => rmSync(outdir, { recursive: true }));
  cpSync(process.env.XTA_TEST_BUILD, outdir, { recursive: true });
  const source = readFileSync(file, "utf8");
  expect(source).toContain(piece);
  const setup = (bundler) =>
    bundler.onLoad({ filter: new RegExp(`${file}$`) }, () => ({
      contents: source.replace(piece, replacement),
      loader: "ts",
    }));
  await build({
    ...nodeBundle,
    entryPoints: { main: "lib/cli/main.ts" },
    outdir,
    plugins: [...nodeBundle.plugins, { name: "mutate", setup }],
  });
  return `${outdir}/xta.cjs`;
}

test("the same check fails without the store's dedupe condition", async () => {
  const bin = await mutant("lib/store/store.ts", '{ ConditionExpression: "attribute_not_exists(rev)" }', "{}");
  const { violations } = await killStorm({ events: 800, kills: 8, seed: 1, bin });
  expect(violations).toContainEqual(expect.stringMatching(/has \d+ runs|started \d+ times/));
});

test("the same check fails without the runner's journal", async () => {
  const bin = await mutant("lib/runner/journal.ts", "appendFileSync(this.#file, line);", "");
  const { violations } = await killStorm({ events: 800, kills: 8, seed: 1, bin });
  expect(violations).toContainEqual(expect.stringMatching(/started \d+ times/));
});
