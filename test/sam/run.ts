// `npm run test:sam`: installs the pinned SAM CLI once, then runs the suite.
import { spawnSync } from "node:child_process";
import { runOffline } from "../support/offline.ts";
import { pythonTools } from "../support/python-tools.ts";

const env = { XTA_TEST_PYTHON: pythonTools("aws-sam-cli==1.170.0") };
if (spawnSync("docker", ["info"], { timeout: 20_000 }).status === 0) {
  // Containers need the machine's own network.
  const vitest = ["node_modules/vitest/vitest.mjs", "run", "--project", "sam", ...process.argv.slice(2)];
  const options = { env: { ...process.env, ...env, XTA_TEST_CONTAINERS: "1" }, stdio: "inherit" } as const;
  process.exitCode = spawnSync(process.execPath, vitest, options).status ?? 1;
} else {
  console.error("No container engine answers, so `sam local invoke` and `start-api` themselves are not run.");
  process.exitCode = runOffline("sam", env);
}
