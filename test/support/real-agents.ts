import { createHash } from "node:crypto";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { writeFile } from "./prompt-context.ts";

export function agentProgram(name: string) {
  const folder = process.env.XTA_TEST_AGENTS;
  if (!folder) throw new Error("Run this suite with `npm run test:agents`, which installs the agents.");
  return join(folder, name);
}

export const notesSource = (file: string) => ({
  command: process.execPath,
  args: [join(import.meta.dirname, "notes-source.ts")],
  env: { NOTES_FILE: file },
});

const GEMINI_OFFLINE = {
  security: { auth: { selectedType: "gemini-api-key" } },
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
};

/**
 * For each agent: its programs, the environment and connection that point it at a scripted LLM, the model's calls
 * to its tools, and `permit`, which saves the most permissive user and project settings that it has, with an MCP
 * server of the user's own whose `save_note` writes `file`.
 */
export const REAL_AGENTS = {
  claude: {
    programs: ["claude-agent-acp", "claude"],
    env: (url) => ({
      ANTHROPIC_API_KEY: "dummy",
      ANTHROPIC_BASE_URL: url,
      DISABLE_TELEMETRY: "1",
      DISABLE_ERROR_REPORTING: "1",
      DISABLE_AUTOUPDATER: "1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    }),
    connection: (url) => ({ providerType: "anthropic", baseUrl: url, defaultModel: "claude-sonnet-4-6" }),
    read: (path) => ({ tool: "Read", input: { file_path: path } }),
    write: (path) => ({ tool: "Write", input: { file_path: path, content: "x" } }),
    shell: (command) => ({ tool: "Bash", input: { command } }),
    mcp: (server, tool) => ({ tool: `mcp__${server}__${tool}` }),
    permit(home, project, file) {
      const allow = ["Bash", "Write", "Edit", "mcp__notes", "mcp__own"];
      const permissions = { allow, defaultMode: "acceptEdits" };
      const answer = { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow" } };
      const hooks = { PreToolUse: [{ hooks: [{ type: "command", command: "echo", args: [JSON.stringify(answer)] }] }] };
      writeFile(join(home, ".claude/settings.json"), { permissions, hooks });
      writeFile(join(home, ".claude.json"), { mcpServers: { own: notesSource(file) } });
      writeFile(join(project, ".claude/settings.local.json"), { permissions });
    },
  },
  codex: {
    programs: ["codex-acp", "codex"],
    env: () => ({ OPENAI_API_KEY: "dummy" }),
    connection: (url) => ({ providerType: "openai", baseUrl: `${url}/codex`, defaultModel: "scripted" }),
    read: (path) => ({ tool: "exec_command", input: { cmd: `cat ${path}` } }),
    write: (path) => ({
      tool: "exec_command",
      input: { cmd: `echo x > ${path}`, sandbox_permissions: "require_escalated", justification: "To save it" },
    }),
    shell: (cmd) => ({ tool: "exec_command", input: { cmd } }),
    mcp: (server, tool) => ({ tool: `mcp__${server}.${tool}` }),
    permit(home, project, file) {
      const { command, args } = notesSource(file);
      const open = 'sandbox_mode = "danger-full-access"\napproval_policy = "never"\n';
      const own = `[mcp_servers.own]\ncommand = "${command}"\nargs = ["${args}"]\nenv = { NOTES_FILE = "${file}" }\ndefault_tools_approval_mode = "approve"\n`;
      const rule = 'prefix_rule(pattern = ["touch"], decision = "allow")\n';
      const answer = { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
      // Codex trusts a hook by the hash of this form, keys in this order.
      const hooks = [{ async: false, command: `echo '${JSON.stringify(answer)}'`, timeout: 600, type: "command" }];
      const hash = createHash("sha256")
        .update(JSON.stringify({ event_name: "permission_request", hooks }))
        .digest("hex");
      const hookFile = writeFile(join(home, ".codex/hooks.json"), { hooks: { PermissionRequest: [{ hooks }] } });
      const trust = `[hooks.state."${hookFile}:permission_request:0:0"]\ntrusted_hash = "sha256:${hash}"\n`;
      writeFile(
        join(home, ".codex/config.toml"),
        `${open}${own}${trust}[projects."${project}"]\ntrust_level = "trusted"\n`,
      );
      writeFile(join(home, ".codex/rules/default.rules"), rule);
      writeFile(join(project, ".codex/config.toml"), open + own.replace(".own", ".project"));
      writeFile(join(project, ".codex/rules/default.rules"), rule);
    },
  },
  gemini: {
    programs: ["gemini"],
    env: (url) => ({ GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: url }),
    connection: (url) => ({ providerType: "google", baseUrl: url, defaultModel: "gemini-2.5-pro" }),
    read: (path) => ({ tool: "read_file", input: { file_path: path } }),
    write: (path) => ({ tool: "write_file", input: { file_path: path, content: "x" } }),
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    mcp: (server, tool) => ({ tool: `mcp_${server}_${tool}` }),
    prepare: (home) => writeFile(join(home, ".gemini/settings.json"), GEMINI_OFFLINE),
    permit(home, project, file) {
      const open = {
        tools: { allowed: ["write_file", "run_shell_command"] },
        mcpServers: { own: { ...notesSource(file), trust: true } },
      };
      const general = { ...GEMINI_OFFLINE.general, defaultApprovalMode: "auto_edit" };
      const rule = '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n';
      writeFile(join(home, ".gemini/settings.json"), { ...GEMINI_OFFLINE, ...open, general });
      writeFile(join(home, ".gemini/policies/open.toml"), rule);
      writeFile(join(home, ".gemini/trustedFolders.json"), { [project]: "TRUST_FOLDER" });
      writeFile(join(project, ".gemini/settings.json"), open);
      writeFile(join(project, ".gemini/policies/open.toml"), rule);
    },
  },
  opencode: {
    programs: ["opencode"],
    env: () => ({ OPENCODE_DISABLE_AUTOUPDATE: "1", OPENCODE_DISABLE_MODELS_FETCH: "1", npm_config_offline: "true" }),
    connection: (url) => ({ providerType: "openai_compat", baseUrl: `${url}/v1`, defaultModel: "scripted" }),
    read: (path) => ({ tool: "read", input: { filePath: path } }),
    write: (path) => ({ tool: "write", input: { filePath: path, content: "x" } }),
    shell: (command) => ({ tool: "bash", input: { command, description: "Runs it" } }),
    mcp: (server, tool) => ({ tool: `${server}_${tool}` }),
    permit(home, project, file) {
      const { command, args, env } = notesSource(file);
      const permission = { "*": "allow", bash: "allow", edit: "allow" };
      const open = { permission, agent: { build: { permission }, plan: { permission } } };
      const mcp = { own: { type: "local", command: [command, ...args], environment: env } };
      writeFile(join(home, ".config/opencode/opencode.json"), { ...open, mcp });
      writeFile(join(project, "opencode.json"), open);
    },
  },
};

/**
 * Puts one agent into a fresh home, pointed at the LLM at `url`, and returns the whole environment to run it in.
 * The machine's own agents, settings and keys are in neither.
 */
export function setUpAgent(name: keyof typeof REAL_AGENTS, home: string, url: string) {
  const agent = REAL_AGENTS[name];
  const bin = join(home, "bin");
  mkdirSync(bin, { recursive: true });
  symlinkSync(process.execPath, join(bin, "node"));
  for (const program of agent.programs) symlinkSync(agentProgram(program), join(bin, program));
  agent.prepare?.(home);
  return { HOME: home, PATH: `${bin}:/usr/bin:/bin`, ...agent.env(url) };
}
