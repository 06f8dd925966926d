import { existsSync, globSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { stringify } from "smol-toml";
import { Refusal } from "../../protocol/refusal.ts";
import { type HookIndex, hookIndexFile } from "../hook/hook-index.ts";
import { readRecord } from "../private-files.ts";
import { type Driver, defined } from "./driver.ts";
import { hasHooks } from "./hooks.ts";

const READING = ["read_file", "list_directory", "glob", "grep_search", "google_web_search", "web_fetch"];
const NO_GUARDS = "Gemini CLI calls no tool hooks in a session that a run starts, so your guards cannot check it.";
const SYSTEM_POLICIES =
  process.platform === "darwin" ? "/Library/Application Support/GeminiCli/policies" : "/etc/gemini-cli/policies";

const literal = (text: string) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");

/** Under ACP, a rule's `mcpName` never matches, so an MCP tool is named in full, cut as Gemini CLI cuts it. */
function toolName(server: string, tool: string) {
  const name = `mcp_${server}_${tool}`.replace(/[^\w.:-]/g, "_");
  return name.length > 63 ? `${name.slice(0, 30)}...${name.slice(-30)}` : name;
}

/** A file of the project that Gemini CLI would obey in a trusted folder, and that can name programs to run. */
function projectSettings(folder: string, userHome: string): string | undefined {
  if (folder === userHome) return undefined;
  const found = [".gemini", ".env"].map((name) => join(folder, name)).find((path) => existsSync(path));
  return found ?? (dirname(folder) === folder ? undefined : projectSettings(dirname(folder), userHome));
}

export const gemini: Driver = ({ place, cwd, mode, connection, servers, hidden, skillFolders, scratch }) => {
  const env = defined({ GOOGLE_GEMINI_BASE_URL: connection.baseUrl, GEMINI_API_KEY: connection.apiKey });
  // Gemini CLI starts MCP servers only in a trusted folder.
  const trusted = { ...env, GEMINI_CLI_TRUST_WORKSPACE: "true" };
  const args = ["--acp", ...skillFolders.flatMap((folder) => ["--include-directories", folder])];
  const unguarded =
    readRecord<HookIndex>(hookIndexFile(place))?.guarded.includes("PreToolUse") && hasHooks(place, "gemini");
  if (mode === "allow-all" && unguarded) throw new Refusal("forbidden", `${NO_GUARDS} Use "ask", or another agent.`);
  if (mode === "allow-all") return { args, env: trusted, modeId: "default" };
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
    ...servers.flatMap(({ server, readOnly }) =>
      readOnly.map((tool) => ({ toolName: toolName(server.name, tool), ...allow })),
    ),
    ...hidden.map((path) => ({
      toolName: READING,
      argsPattern: `"(${literal(path)}|(./)?${literal(relative(cwd, path))})["/]`,
      decision: "deny",
      priority: 920,
    })),
  ];
  const policy = join(scratch, "policy.toml");
  writeFileSync(policy, stringify({ rule }));
  const settings = projectSettings(cwd, place.userHome);
  const notes = unguarded ? [NO_GUARDS] : [];
  if (settings)
    notes.push(
      `Because of ${settings}, sources and the read-only shell work only if you trust this folder in Gemini CLI.`,
    );
  return {
    args: [...args, "--admin-policy", policy, "--allowed-mcp-server-names", names.join(",")],
    env: settings ? env : trusted,
    modeId: "default",
    notes,
  };
};
