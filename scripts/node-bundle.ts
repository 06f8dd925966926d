import { isBuiltin } from "node:module";
import type { BuildOptions, Plugin } from "esbuild";
import { notePackages } from "./licences.ts";

/** Importing a built-in module runs all of its lazy getters, which for node:http alone takes 20 ms. `require` does not. */
const requiredBuiltins: Plugin = {
  name: "required-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^[a-z_:/2]+$/ }, ({ path, kind }) =>
      isBuiltin(path) && kind === "import-statement" ? { path, namespace: "builtin", sideEffects: false } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = require("${path}");`,
    }));
  },
};

/** Some dependencies import all of zod, half of which is its messages in sixty languages. */
const englishZod: Plugin = {
  name: "english-zod",
  setup: (bundler) =>
    bundler.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    })),
};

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
  plugins: [requiredBuiltins, englishZod, notePackages],
  logLevel: "warning",
  external: ["classic-level", "bufferutil", "utf-8-validate"],
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
} satisfies BuildOptions;
