import { type Driver, defined, plainName } from "./driver.ts";

const READING = ["Read", "Grep", "Glob", "WebFetch", "WebSearch"];
const WRITING = ["Bash", "Edit", "Write", "NotebookEdit"];

export const claude: Driver = ({ mode, connection, model, servers, hidden }) => {
  const { baseUrl, apiKey } = connection;
  const env = defined({
    ANTHROPIC_BASE_URL: baseUrl,
    ANTHROPIC_MODEL: model,
    ...(apiKey && { ANTHROPIC_API_KEY: "", ANTHROPIC_AUTH_TOKEN: "" }),
  });
  // The user's settings outrank the environment, and these outrank the user's. They travel on a command line,
  // so they only name the key.
  const settings = { env, ...(apiKey && { apiKeyHelper: "printenv XTA_CONNECTION_KEY" }) };
  const names = (kind: "readOnly" | "others") =>
    servers.flatMap((each) => each[kind].map((tool) => `mcp__${each.server.name}__${plainName(tool)}`));
  // No mode of Claude Code overrules an allow rule. A tool that is absent cannot be allowed, and an ask rule wins.
  const confined = {
    tools: mode === "safe" ? READING : [...READING, ...WRITING],
    disallowedTools: mode === "safe" ? names("others") : [],
    strictMcpConfig: true,
    // A project's settings can name programs to run. The user's stay, for their guards and their provider.
    settingSources: ["user"],
    settings: {
      ...settings,
      permissions: {
        allow: [...READING, ...names("readOnly")],
        ask: [...WRITING, ...names("others")],
        deny: hidden.flatMap((path) => [`Read(/${path})`, `Read(/${path}/**)`]),
      },
    },
  };
  return {
    args: [],
    env: defined({ ...env, XTA_CONNECTION_KEY: apiKey }),
    modeId: "default",
    meta: { claudeCode: { options: mode === "allow-all" ? { settings } : confined } },
  };
};
