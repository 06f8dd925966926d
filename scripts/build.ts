import { chmod, rm } from "node:fs/promises";
import { join } from "node:path";
import { type BuildOptions, build } from "esbuild";

/** Options for code that runs on Node. CommonJS dependencies need a `require` in an ES module bundle. */
export const nodeBundle = {
  bundle: true,
  platform: "node",
  target: "node22",
  format: "esm",
  splitting: true,
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: "warning",
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
} satisfies BuildOptions;

export async function buildAll(outdir: string) {
  await rm(outdir, { recursive: true, force: true });
  await Promise.all([
    build({
      ...nodeBundle,
      entryPoints: { cli: "lib/cli/main.ts" },
      outdir,
      external: ["dynalite", "bufferutil", "utf-8-validate"],
    }),
    // CommonJS starts several milliseconds sooner, and this file is all that most hook calls load.
    build({
      ...nodeBundle,
      entryPoints: ["lib/cli/bin.ts"],
      outfile: join(outdir, "xta.cjs"),
      format: "cjs",
      splitting: false,
      banner: { js: "#!/usr/bin/env node" },
      plugins: [
        {
          name: "cli",
          setup: (on) => on.onResolve({ filter: /^\.\/main\.ts$/ }, () => ({ path: "./cli.js", external: true })),
        },
      ],
    }),
  ]);
  await chmod(join(outdir, "xta.cjs"), 0o755);
}

if (import.meta.main) await buildAll(process.argv[2] ?? "dist");
