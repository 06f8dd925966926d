import { existsSync, globSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "smol-toml";
import { Refusal } from "../../protocol/refusal.ts";
import { type Driver, defined } from "./driver.ts";

const READING = ["read_file", "list_directory", "glob", "grep_search", "google_web_search", "web_fetch"];
const SYSTEM_POLICIES =
  process.platform === "darwin" ? "/Library/Application Support/GeminiCli/policies" : "/etc/gemini-cli/policies";

/** A file of the project that Gemini CLI would obey in a trusted folder, and that can name programs to run. */
function projectSettings(folder: string, userHome: string): string | undefined {
  if (folder === userHome) return undefined;
  const found = [".gemini", ".env"].map((name) => join(folder, name)).find((path) => existsSync(path));
  return found ?? (dirname(folder) === folder ? undefined : projectSettings(dirname(folder), userHome));
}

export const gemini: Driver = ({ place, cwd, mode, connection, servers, hidden, scratch }) => {
  const env = defined({ GOOGLE_GEMINI_BASE_URL: connection.baseUrl, GEMINI_API_KEY: connection.apiKey });
  // Gemini CLI starts MCP servers only in a trusted folder.
  const trusted = { ...env, GEMINI_CLI_TRUST_WORKSPACE: "true" };
  if (mode === "allow-all") return { args: ["--acp"], env: trusted, modeId: "default" };
  if (globSync("*.toml", { cwd: SYSTEM_POLICIES }).length > 0) {
    throw new Refusal(
      "forbidden",
      `Gemini CLI cannot be held to "${mode}" here: the policies in ${SYSTEM_POLICIES} make it ignore any other. Use another agent.`,
    );
  }
  const names = servers.map(({ server }) => server.name);
  const allow = { decision: "allow", priority: 910 };
  // The admin tier outranks every allow rule of the user and the project.
  const rule = [
    { toolName: "*", decision: mode === "safe" ? "deny" : "ask_user", priority: 900 },
    { toolName: READING, ...allow },
    ...names.map((mcpName) => ({ toolName: "*", mcpName, toolAnnotations: { readOnlyHint: true }, ...allow })),
    ...hidden.map((path) => ({
      toolName: READING,
      argsPattern: `${(path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : path).replace(/[^\p{L}\p{N}/ ]/gu, ".")}["/]`,
      decision: "deny",
      priority: 920,
    })),
  ];
  const policy = join(scratch, "policy.toml");
  writeFileSync(policy, stringify({ rule }));
  const settings = projectSettings(cwd, place.userHome);
  return {
    args: ["--acp", "--admin-policy", policy, "--allowed-mcp-server-names", names.join(",")],
    env: settings ? env : trusted,
    modeId: "default",
    notes: settings
      ? [`Because of ${settings}, sources and the read-only shell work only if you trust this folder in Gemini CLI.`]
      : [],
  };
};
