import { readdirSync, rmSync } from "node:fs";
import { cpus } from "node:os";
import { resolve } from "node:path";
import { buildAll } from "../../scripts/build.ts";

// Each file here is one part. `npm run bench -- NAME...` runs only those.
const all = readdirSync(import.meta.dirname).flatMap((name) =>
  name.endsWith(".ts") && name !== "run.ts" ? name.slice(0, -3) : [],
);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
const outdir = resolve(`.cache/build-${process.pid}`);
await buildAll(outdir);
process.env.XTA_TEST_BUILD = outdir;
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}`);
try {
  for (const part of chosen) {
    console.log(`\n${part}`);
    for (const { name, value, unit, target } of await (await import(`./${part}.ts`)).default()) {
      const figure = value >= 100 ? value.toFixed(0) : String(Number(value.toPrecision(3)));
      console.log(`  ${figure.padStart(8)} ${unit.padEnd(7)} ${name}${target ? ` (target: ${target})` : ""}`);
    }
  }
} finally {
  rmSync(outdir, { recursive: true });
}
process.exit(0);
