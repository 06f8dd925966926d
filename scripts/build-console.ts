import { readFile, writeFile } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import { build } from "esbuild";
import { notePackages } from "./licences.ts";

const SOURCE = "lib/console";

/** Writes `index.html` and, beside it, files that have their content's hash in their names. */
export async function buildConsole(outdir: string) {
  const folder = join(outdir, "console");
  const { metafile } = await build({
    entryPoints: ["main.tsx", "styles/main.css", "icon.svg"].map((file) => join(SOURCE, file)),
    entryNames: "console-[hash]",
    outdir: folder,
    loader: { ".svg": "copy" },
    bundle: true,
    plugins: [notePackages],
    minify: true,
    format: "esm",
    charset: "utf8",
    target: ["chrome123", "firefox128", "safari17.5"],
    metafile: true,
    logLevel: "warning",
  });
  const built = new Map(Object.keys(metafile.outputs).map((file) => [extname(file), basename(file)]));
  const page = await readFile(join(SOURCE, "index.html"), "utf8");
  await writeFile(
    join(folder, "index.html"),
    page.replace(/assets\/console(\.\w+)/g, (_, extension) => `assets/${built.get(extension)}`),
  );
}
