import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { buildAll } from "../../scripts/build.ts";

// Each test run gets a build of its own, inside the checkout so that it finds node_modules.
export default async function setup() {
  const outdir = resolve(`.cache/build-${process.pid}`);
  await buildAll(outdir);
  process.env.XTA_TEST_BUILD = outdir;
  return () => rmSync(outdir, { recursive: true, force: true });
}
