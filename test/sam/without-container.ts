// Takes the place of `sam local invoke FUNCTION --template FILE --event -` where there is no container engine.
// SAM's own providers read the template, and this process then is the function's container.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const [, , id, , template] = process.argv.slice(2);
const reader = [join(import.meta.dirname, "read_template.py"), template];
const { functions } = JSON.parse(execFileSync(join(process.env.XTA_TEST_PYTHON, "python"), reader).toString());
const { code, handler, env } = functions[id];
const [file, name] = handler.split(".");
// This container's host is this machine.
for (const key of Object.keys(env)) process.env[key] = env[key].replace("host.docker.internal", "127.0.0.1");
process.env.POWERTOOLS_LOG_LEVEL = "WARN";
const bundle = await import(pathToFileURL(join(code, `${file}.mjs`)).href);
const context = { awsRequestId: "local", getRemainingTimeInMillis: () => 60_000 };
console.log(JSON.stringify((await bundle[name](await json(process.stdin), context)) ?? null));
