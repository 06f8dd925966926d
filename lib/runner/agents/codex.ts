import { join } from "node:path";
import { parse } from "smol-toml";
import { type Driver, defined, type Setup } from "./driver.ts";
import { readText } from "./json-file.ts";

export const codex: Driver = ({ place, cwd, mode, connection, model, env, servers, hidden }: Setup) => {
  const home = env.CODEX_HOME || join(place.userHome, ".codex");
  const own = Object.keys(parse(readText(join(home, "config.toml")) ?? "").mcp_servers ?? {});
  const { baseUrl, apiKey } = connection;
  const key = apiKey ?? env.CODEX_API_KEY ?? env.OPENAI_API_KEY;
  const confined = {
    permissions: {
      xta: { filesystem: { ":root": "read", ...Object.fromEntries(hidden.map((path) => [path, "deny"])) } },
    },
    default_permissions: "xta",
    approval_policy: "on-request",
    approvals_reviewer: "user",
    projects: { [cwd]: { trust_level: "untrusted" } },
    mcp_servers: Object.fromEntries(own.map((name) => [name, { enabled: false }])),
    features: { apps: false, plugins: false },
  };
  const provider = baseUrl && {
    model_provider: "xta",
    model_providers: { xta: { name: connection.slug, base_url: baseUrl, ...(key && { env_key: "CODEX_API_KEY" }) } },
  };
  const modeId = { safe: "permission-profile:xta", ask: "read-only", "allow-all": "agent-full-access" }[mode];
  return {
    args: [],
    env: defined({
      CODEX_CONFIG: JSON.stringify({ ...provider, ...(baseUrl && { model }), ...(mode !== "allow-all" && confined) }),
      CODEX_API_KEY: key,
      MODEL_PROVIDER: baseUrl && "xta",
      DEFAULT_AUTH_REQUEST: key && JSON.stringify({ methodId: "api-key" }),
      INITIAL_AGENT_MODE: modeId,
      NO_BROWSER: "1",
    }),
    modeId,
    mcpServers: servers.map(({ server }) =>
      own.includes(server.name) ? { ...server, name: `${server.name}-source` } : server,
    ),
  };
};
