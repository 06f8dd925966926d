import { EVENT_TYPES, isAgentEvent } from "../../protocol/event-types.ts";
import { quote as alwaysQuote } from "../../rules/safe/words.ts";

export const HOOK_AGENTS = ["claude", "codex", "gemini"] as const;
export type HookAgent = (typeof HOOK_AGENTS)[number];

const CLAUDE_EVENTS = EVENT_TYPES.filter(isAgentEvent);
const NOT_IN_CODEX = ["PostToolUseFailure", "Notification", "Setup"];
const EVENTS: Record<HookAgent, string[]> = {
  claude: CLAUDE_EVENTS,
  codex: CLAUDE_EVENTS.filter((event) => !NOT_IN_CODEX.includes(event)),
  gemini: [
    "BeforeTool",
    "AfterTool",
    "BeforeAgent",
    "AfterAgent",
    "SessionStart",
    "SessionEnd",
    "Notification",
    "PreCompress",
  ],
};

// An agent goes on when a hook times out, so a guard must have ended itself, denying, before this.
const GUARD_SECONDS = 600;
const SESSION_END_SECONDS = 3;

const quote = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : alwaysQuote(word));

/** The matcher group that runs `words` on each of an agent's events. It has no matcher: `xta hook` matches. */
export function hookGroups(agent: HookAgent, words: string[]) {
  const call =
    agent === "claude" ? { command: words[0], args: words.slice(1) } : { command: words.map(quote).join(" ") };
  return EVENTS[agent].map((event) => {
    const seconds = event === "SessionEnd" ? SESSION_END_SECONDS : GUARD_SECONDS;
    const timeout = agent === "gemini" ? seconds * 1000 : seconds;
    return { event, group: { hooks: [{ type: "command", ...call, timeout }] } };
  });
}

/** The content of a Claude Code plugin's `hooks/hooks.json`. `words` is the whole call, `hook` included. */
export const pluginHooks = (words = ["node", "${CLAUDE_PLUGIN_ROOT}/dist/xta.cjs", "hook"]) => ({
  hooks: Object.fromEntries(hookGroups("claude", words).map(({ event, group }) => [event, [group]])),
});
