import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Place } from "./place.ts";

/** Lets Node reuse what it compiles from here on. Its own default folder is one that other users could prepare. */
export function cacheCompiledCode({ privateDir }: Place) {
  if (existsSync(privateDir))
    process.getBuiltinModule("node:module").enableCompileCache(join(privateDir, "code-cache"));
}
