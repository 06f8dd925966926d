import { existsSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { realPath } from "../actions/sandbox-paths.ts";
import { type Driver, defined } from "./driver.ts";
import { groupsSchema, settingsSchema, workspaceOf } from "./hook-handlers.ts";
import { parseJson, readText } from "./json-file.ts";

const OPENAI = "https://api.openai.com/v1";

/** The keys of the user's hooks that could approve a request before the runner sees it. Ours can only deny. */
function approvingHooks(home: string, settings: unknown) {
  const files = { "config.toml": settings, "hooks.json": parseJson(readText(join(home, "hooks.json")) ?? "") ?? {} };
  return Object.entries(files).flatMap(([name, content]) =>
    groupsSchema
      .parse(settingsSchema.parse(content).hooks?.PermissionRequest ?? [])
      .flatMap(({ hooks = [] }, group) =>
        hooks.flatMap((handler, index) =>
          (workspaceOf(handler) ? [] : [home, realPath(home)]).map(
            (folder) => `${join(folder, name)}:permission_request:${group}:${index}`,
          ),
        ),
      ),
  );
}

export const codex: Driver = ({ place, cwd, mode, connection, model, env, servers, hidden }) => {
  const home = env.CODEX_HOME || join(place.userHome, ".codex");
  const settings = parse(readText(join(home, "config.toml")) ?? "");
  const own = Object.keys(settings.mcp_servers ?? {});
  const key = connection.apiKey || env.CODEX_API_KEY || env.OPENAI_API_KEY || undefined;
  const isSetUp = settings.model_provider || settings.openai_base_url || existsSync(join(home, "auth.json"));
  // The built-in provider takes a key only by a login, which would save it in the user's home.
  const keyUrl = connection.apiKey ? OPENAI : key && !isSetUp ? env.OPENAI_BASE_URL || OPENAI : undefined;
  const baseUrl = connection.baseUrl ?? keyUrl;
  const confined = {
    // A command that a rule of the user allows leaves the sandbox, unless the profile denies reading some path.
    permissions: {
      xta: { filesystem: { ":root": "read", ...Object.fromEntries(hidden.map((path) => [path, "deny"])) } },
    },
    default_permissions: "xta",
    approval_policy: "on-request",
    approvals_reviewer: "user",
    hooks: { state: Object.fromEntries(approvingHooks(home, settings).map((key) => [key, { enabled: false }])) },
    projects: { [cwd]: { trust_level: "untrusted" } },
    // The user's own servers run outside the sandbox, and may be set to need no approval.
    mcp_servers: Object.fromEntries(own.map((name) => [name, { enabled: false }])),
  };
  // Offline, Codex would otherwise retry in silence until the timeout.
  const features = {
    unbounded_connection_retries: false,
    ...(mode !== "allow-all" && { apps: false, plugins: false }),
  };
  const provider = baseUrl && {
    model_provider: "xta",
    model_providers: { xta: { name: connection.slug, base_url: baseUrl, ...(key && { env_key: "CODEX_API_KEY" }) } },
  };
  const modeId = mode === "allow-all" ? "agent-full-access" : "read-only";
  return {
    args: [],
    env: defined({
      CODEX_CONFIG: JSON.stringify({
        features,
        ...provider,
        ...(baseUrl && { model }),
        ...(mode !== "allow-all" && confined),
      }),
      CODEX_API_KEY: key,
      MODEL_PROVIDER: baseUrl && "xta",
      INITIAL_AGENT_MODE: modeId,
      NO_BROWSER: "1",
    }),
    modeId,
    // Codex ignores a server that has the name of one in its settings.
    mcpServers: servers.map(({ server }) =>
      own.includes(server.name) ? { ...server, name: `${server.name}-source` } : server,
    ),
  };
};
