import { type EventType, kindOf } from "../protocol/event-types.ts";

/** Other agents' names for the tools that matchers call by Claude Code's. */
const TOOL_NAMES: Record<string, string[]> = {
  Bash: ["run_shell_command", "shell", "shell_command", "local_shell", "exec_command", "unified_exec", "bash"],
  Edit: ["replace", "edit", "apply_patch", "patch"],
  Write: ["write_file", "write", "apply_patch"],
  Read: ["read_file", "read_many_files", "read"],
  Glob: ["glob"],
  Grep: ["grep_search", "search_file_content", "grep"],
  LS: ["list_directory", "list_dir"],
  WebFetch: ["web_fetch", "webfetch"],
  WebSearch: ["google_web_search", "web_search", "websearch"],
  TodoWrite: ["write_todos", "update_plan", "todowrite"],
};

/** The texts of which a matcher must match one. Undefined for the types that always match. */
export function subjectsOf(type: EventType, data: Record<string, unknown>): string[] | undefined {
  const key = kindOf(type).subject;
  if (!key) return undefined;
  const value = data[key] ?? "";
  const text = typeof value === "string" ? value : JSON.stringify(value);
  if (key !== "toolName") return [text];
  return [text, ...Object.keys(TOOL_NAMES).filter((name) => TOOL_NAMES[name]?.includes(text))];
}
