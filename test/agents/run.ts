// `npm run test:agents`: installs the pinned agents once, then runs the suite with no way out to the network.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const manifest = JSON.stringify({
  private: true,
  dependencies: {
    "@agentclientprotocol/claude-agent-acp": "0.117.1",
    "@agentclientprotocol/codex-acp": "2.14.1",
    "@anthropic-ai/claude-code": "2.1.358",
    "@google/gemini-cli": "0.72.0",
    "@openai/codex": "0.177.3",
    "opencode-ai": "1.19.5",
  },
  allowScripts: { "@anthropic-ai/claude-code": true, "opencode-ai": true },
});
const version = createHash("sha256").update(manifest).digest("hex").slice(0, 12);
const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "xta-test-agents", version);

if (!existsSync(join(folder, "installed"))) {
  console.error(`Installing the agents in ${folder}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), manifest);
  // `npm run` exports this project's own npm settings, which are not meant for the agents.
  const { npm_config_local_prefix: _, ...env } = process.env;
  execFileSync("npm", ["install", "--no-audit", "--no-fund", "--prefix", folder], { env, stdio: "inherit" });
  writeFileSync(join(folder, "installed"), "");
}

const offline = ["-n", "-rn"]
  .map((flags) => ["unshare", flags, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"])
  .find(([program, ...args]) => spawnSync(program, [...args, "true"]).status === 0);
if (!offline) console.error("`unshare -n` is not available here, so the agents are not cut off from the network.");

const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--project", "agents"];
const [program, ...args] = [...(offline ?? []), ...vitest, ...process.argv.slice(2)];
const env = { ...process.env, XTA_TEST_AGENTS: join(folder, "node_modules", ".bin") };
process.exitCode = spawnSync(program, args, { env, stdio: "inherit" }).status ?? 1;
