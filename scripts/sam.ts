// `npm run sam:invoke -- FUNCTION [EVENT_FILE]` and `npm run sam:start-api [-- SAM_OPTIONS]`.
// They run the bundles in dist/functions, or those in $XTA_BUNDLES.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FUNCTIONS } from "../lib/aws/settings.ts";
import { workspaceOf } from "../lib/engine/engine.ts";
import { history } from "../lib/engine/history.ts";
import { edit } from "../lib/engine/sync.ts";
import { createToken } from "../lib/engine/tokens.ts";
import { MINUTE } from "../lib/protocol/limits.ts";
import { messageOf, Refusal } from "../lib/protocol/refusal.ts";
import { startBackend } from "./sam-backend.ts";
import { writeLocalTemplate } from "./sam-template.ts";

const WORKSPACE = "sam";
const echo = (text: string) => [{ type: "command", command: `echo ${text}` }];
const SAMPLES = [
  { event: "LabelAdd", entry: { id: "label", actions: echo('"$XIANTONG_LABEL"') } },
  { event: "SchedulerTick", entry: { id: "minutely", cron: "* * * * *", timezone: "UTC", actions: echo("tick") } },
];

async function sam(args: string[], input = "") {
  const env = { SAM_CLI_TELEMETRY: "0", ...process.env };
  const child = spawn("sam", ["local", ...args], { env, stdio: ["pipe", "inherit", "inherit"] });
  child.stdin.on("error", () => {}).end(input);
  // SAM removes its containers when it is interrupted, and the store is removed after that.
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => child.kill(signal));
  const [status] = await once(child, "exit").catch(() => {
    throw new Refusal("not_found", "`sam` is not on PATH. Install the AWS SAM CLI, and Docker or Finch.");
  });
  return status ?? 0;
}

async function main(folder: string, [mode, ...rest]: string[]) {
  const name = FUNCTIONS.find((one) => one === rest[0]);
  if (mode === "invoke" && !name)
    throw new Refusal("usage", `Usage: npm run sam:invoke -- ${FUNCTIONS.join("|")} [EVENT_FILE]`);
  const backend = await startBackend(join(folder, "store"), { info: console.error, warn: console.error });
  try {
    const { file, functionIds } = writeLocalTemplate(
      join(folder, "cdk.out"),
      backend.containerEndpoint,
      process.env.XTA_BUNDLES,
    );
    const workspace = workspaceOf(backend.engine, WORKSPACE);
    // Saved as if a minute ago, so that the schedule has a slot for the sample tick.
    const changes = SAMPLES.map((next) => ({ id: next.entry.id, bases: [], next }));
    await edit({ ...workspace, now: () => Date.now() - MINUTE }, { changes });
    const { token } = await createToken(workspace, { scope: "admin" });
    if (!name) {
      console.error(`The workspace "${WORKSPACE}" lasts until this ends. Its admin token: ${token}`);
      return await sam(["start-api", "--template", file, "--warm-containers", "LAZY", ...rest]);
    }
    const values = { token, schedule: [...backend.schedules.keys()][0], now: new Date().toISOString() };
    const event = readFileSync(rest[1] ?? `functions/events/${name}.json`, "utf8").replace(
      /\{\{(token|schedule|now)\}\}/g,
      (_, key: keyof typeof values) => values[key] ?? "",
    );
    const status = await sam(["invoke", functionIds[name], "--template", file, "--event", "-"], event);
    for (const run of (await history(workspace, {})).runs) console.error(`Run of ${run.automationId}: ${run.status}`);
    return status;
  } finally {
    await backend.close();
  }
}

const folder = mkdtempSync(join(tmpdir(), "xta-sam-"));
try {
  process.exitCode = await main(folder, process.argv.slice(2));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = error instanceof Refusal ? error.exitStatus : 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
