import { execFileSync } from "node:child_process";
import { chmod, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build, type Plugin } from "esbuild";
import * as z from "zod";
import { openApiDocument } from "../lib/api/openapi.ts";
import { fileSchema } from "../lib/config/schema.ts";
import manifest from "../package.json" with { type: "json" };
import { buildConsole } from "./build-console.ts";
import { buildFunctions } from "./build-functions.ts";
import { bundledLicences } from "./licences.ts";
import { nodeBundle } from "./node-bundle.ts";

/** What the command's small entry file imports lazily stays outside it, in the ES module build. */
const lazyParts: Plugin = {
  name: "lazy-parts",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\/(main|matched)\.ts$/ }, ({ path }) => ({
      path: path.replace(".ts", ".js"),
      external: true,
    })),
};

export async function buildAll(outdir: string) {
  await rm(outdir, { recursive: true, force: true });
  const entryPoints = { main: "lib/cli/main.ts", matched: "lib/runner/hook/matched.ts", index: "lib/client/index.ts" };
  await Promise.all([
    build({ ...nodeBundle, entryPoints, outdir }),
    // CommonJS starts several milliseconds sooner, and this file is all that most hook calls load.
    build({
      ...nodeBundle,
      entryPoints: ["lib/cli/bin.ts"],
      outfile: join(outdir, "xta.cjs"),
      format: "cjs",
      splitting: false,
      banner: { js: "#!/usr/bin/env node" },
      plugins: [lazyParts],
    }),
    // The API's bundle serves the console's build, so that comes first.
    buildConsole(outdir).then(() => buildFunctions(outdir)),
  ]);
  const editorSchema = {
    ...z.toJSONSchema(fileSchema, { io: "input", target: "draft-7" }),
    allowComments: true,
    allowTrailingCommas: true,
  };
  await Promise.all([
    // The entry file prints this, so that `xta --help` loads nothing more.
    writeFile(join(outdir, "help.txt"), execFileSync(process.execPath, [join(outdir, "xta.cjs"), "--help"])),
    writeFile(join(outdir, "THIRD-PARTY-LICENCES.txt"), bundledLicences()),
    chmod(join(outdir, "xta.cjs"), 0o755),
    writeFile(join(outdir, "automations.schema.json"), JSON.stringify(editorSchema, null, 2)),
    writeFile(join(outdir, "openapi.json"), JSON.stringify(openApiDocument(manifest.version))),
  ]);
}

if (import.meta.main) await buildAll(process.argv[2] ?? "dist");
