// Each Lambda bundle's size, and how long a fresh Node process takes to import it. Nothing is called.
import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { FUNCTIONS } from "../../lib/aws/settings.ts";

const ROUNDS = 9;
const env = {
  XTA_TABLE: "bench",
  AWS_REGION: "us-east-1",
  AWS_ENDPOINT_URL: "http://127.0.0.1:9",
  AWS_ACCESS_KEY_ID: "bench",
  AWS_SECRET_ACCESS_KEY: "bench",
  AWS_EC2_METADATA_DISABLED: "true",
};
const SCRIPT = "const t = performance.now(); await import(process.argv[1]); console.log(performance.now() - t)";

export default async function () {
  return FUNCTIONS.flatMap((name) => {
    const folder = join(process.env.XTA_TEST_BUILD, "functions", name);
    const files = readdirSync(folder, { recursive: true }).map((file) => statSync(join(folder, file)));
    const bytes = files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0);
    const args = ["--input-type=module", "--eval", SCRIPT, pathToFileURL(join(folder, "index.mjs")).href];
    const times = Array.from({ length: ROUNDS }, () => Number(execFileSync(process.execPath, args, { env })));
    const median = times.sort((a, b) => a - b)[ROUNDS >> 1];
    return [
      { name: `${name} function: bundle size`, value: bytes / 1024, unit: "KiB" },
      { name: `${name} function: import time`, value: median, unit: "ms", target: "< 100" },
    ];
  });
}
