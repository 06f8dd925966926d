import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "esbuild";

const bundled = new Set<string>();

/** Notes each package that goes into a bundle, since its licence must ship with it. */
export const notePackages: Plugin = {
  name: "note-packages",
  setup(bundler) {
    bundler.initialOptions.metafile = true;
    bundler.onEnd(({ metafile }) => {
      for (const input of Object.keys(metafile?.inputs ?? {})) {
        const folder = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input)?.[0];
        if (folder) bundled.add(folder);
      }
    });
  },
};

/** The licences of all that has been bundled, each text once, under the packages that it covers. */
export function bundledLicences() {
  const packages = [...bundled].sort().map((folder) => {
    const { name, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const texts = readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice)/i.test(file))
      .map((file) => readFileSync(join(folder, file), "utf8").trim());
    return { name, text: texts.join("\n\n") || `Licence: ${license}` };
  });
  const sections = [...Map.groupBy(packages, ({ text }) => text)].map(
    ([text, users]) => `${users.map(({ name }) => name).join(", ")}\n\n${text}\n`,
  );
  return sections.join(`\n${"-".repeat(80)}\n\n`);
}
