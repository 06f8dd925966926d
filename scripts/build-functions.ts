import { cp } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { FUNCTIONS } from "../lib/aws/settings.ts";
import { nodeBundle } from "./node-bundle.ts";

/** The Lambda bundles, and the construct that deploys them. They are built ahead, so that a synth needs no bundler. */
export async function buildFunctions(outdir: string) {
  await Promise.all([
    ...FUNCTIONS.map((name) =>
      build({
        ...nodeBundle,
        target: "node24",
        entryPoints: { index: `functions/${name}.ts` },
        outdir: join(outdir, "functions", name),
        outExtension: { ".js": ".mjs" },
      }),
    ),
    build({
      ...nodeBundle,
      entryPoints: { construct: "infra/index.ts" },
      outdir,
      external: ["aws-cdk-lib", "constructs"],
      minifyWhitespace: false,
      banner: {},
      plugins: [],
    }),
  ]);
  await cp(join(outdir, "console"), join(outdir, "functions", "api", "console"), { recursive: true });
}
