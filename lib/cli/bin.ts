import { existsSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { cacheCompiledCode } from "../runner/code-cache.ts";
import { hook } from "../runner/hook/hook.ts";
import { locate } from "../runner/place.ts";

// An agent calls `xta hook` on every tool call, so that form is answered here, before the rest of the CLI is loaded.
const [command, flag, workspace, ...more] = process.argv.slice(2);

if (command === "hook" && (flag === undefined || (flag === "--workspace" && workspace && !more.length))) {
  const deny = (reason: string | undefined) => {
    if (reason === undefined) return;
    process.stderr.write(`${reason}\n`);
    process.exitCode = 2;
  };
  void Promise.resolve()
    .then(() => hook(locate(process.env, workspace)))
    .then(deny, (error) => deny(`xta could not check its guards: ${error.message}`));
} else if (Number.parseInt(process.versions.node, 10) < 22) {
  process.stderr.write(`xta needs Node 22.12 or later, and this is ${process.version}.\n`);
  process.exitCode = 1;
} else if (command === "--help" && flag === undefined && existsSync(join(__dirname, "help.txt"))) {
  writeSync(1, readFileSync(join(__dirname, "help.txt")));
} else {
  cacheCompiledCode(locate(process.env, "default"));
  void import("./main.ts");
}
