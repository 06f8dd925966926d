import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { buildAll } from "./build.ts";

// Shows the main job on examples/sample, in a temporary home that is removed afterwards.
const bin = resolve("dist/xta.cjs");
if (!existsSync(bin)) await buildAll("dist");
const home = mkdtempSync(join(tmpdir(), "xta-demo-"));
const env = { PATH: process.env.PATH, LANG: process.env.LANG, HOME: home };
cpSync("examples/sample", join(home, ".xiantong/workspaces/default"), { recursive: true });

const xta = (...args: string[]) =>
  execFileSync(process.execPath, [bin, ...args], { env, encoding: "utf8", stdio: "pipe" });
const show = (...args: string[]) =>
  console.log(`$ xta ${args.map((arg) => (arg.includes("{") ? `'${arg}'` : arg)).join(" ")}\n${xta(...args)}`);

async function until(what: string, isDone: () => boolean) {
  for (const end = Date.now() + 20_000; !isDone(); await sleep(50))
    if (Date.now() > end) throw new Error(`${what} did not happen.`);
}

const service = spawn(process.execPath, [bin, "up", "--port", "0"], { env, stdio: ["ignore", "ignore", "pipe"] });
const ended = once(service, "exit");
let log = "";
service.stderr.on("data", (text) => {
  log += text;
});
try {
  await until("The start of xta up", () => log.includes("xta is up") || service.exitCode !== null);
  console.log(`$ xta up &\n${log}`);
  show("list");
  show("emit", "LabelAdd", "--data", '{"label":"urgent"}');
  await until("The run", () => xta("history").includes("succeeded"));
  show("history");
  console.log(`$ cat ~/xiantong-automations.log\n${readFileSync(join(home, "xiantong-automations.log"), "utf8")}`);
  show("explain", "LabelAdd", "--data", '{"label":"urgent"}');
  console.log("That ran in a temporary home. For your own: `npx xta init`, then `npx xta up`.");
} finally {
  service.kill();
  await ended;
  rmSync(home, { recursive: true });
}
