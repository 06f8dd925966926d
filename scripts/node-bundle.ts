import type { BuildOptions } from "esbuild";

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
  external: ["classic-level", "bufferutil", "utf-8-validate"],
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
} satisfies BuildOptions;
