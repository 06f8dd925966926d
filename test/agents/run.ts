// `npm run test:agents`: installs the pinned agents once, then runs the suite with no way out to the network.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { runOffline } from "../support/offline.ts";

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

process.exitCode = runOffline("agents", { XTA_TEST_AGENTS: join(folder, "node_modules", ".bin") });
