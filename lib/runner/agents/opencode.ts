import { randomUUID } from "node:crypto";
import { relative } from "node:path";
import { makerOf } from "../../rules/models.ts";
import { type Driver, defined, plainName, type Setup } from "./driver.ts";
import { parseJson } from "./json-file.ts";

const READING = ["glob", "grep", "list", "webfetch", "websearch", "todowrite"];

/** The last rule that matches wins, and an agent's rules come after the user's and the project's. */
function permissions({ mode, cwd, servers, hidden }: Setup) {
  const readOnly = servers.flatMap(({ server, readOnly }) =>
    readOnly.map((tool) => `${server.name}_${plainName(tool)}`),
  );
  // `read` is judged by the path from the repository's root, which is one of these.
  const roots = cwd.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/") || "/");
  const denied = hidden
    .flatMap((path) => [path, ...roots.map((root) => relative(root, path))])
    .flatMap((path) => [path, `${path}/*`])
    .map((pattern) => [pattern, "deny"]);
  const allButHidden = { "*": "allow", ...Object.fromEntries(denied) };
  return {
    "*": mode === "safe" ? "deny" : "ask",
    ...Object.fromEntries([...READING, ...readOnly].map((tool) => [tool, "allow"])),
    read: allButHidden,
    external_directory: allButHidden,
    // A subagent would work under rules of its own.
    task: "deny",
  };
}

function provider({ connection, model }: Setup) {
  const { providerType, baseUrl, apiKey } = connection;
  const known = makerOf(providerType);
  // The makers' own agents add the API's version to an address, and opencode does not.
  const version = providerType.startsWith("anthropic") ? "/v1" : known === "google" ? "/v1beta" : undefined;
  const baseURL = version ? baseUrl?.replace(/(\/v1(beta)?)?\/?$/, version) : baseUrl;
  const options = defined({ baseURL, apiKey });
  if (baseUrl && !known) {
    const npm = providerType.startsWith("anthropic") ? "@ai-sdk/anthropic" : "@ai-sdk/openai-compatible";
    return { id: "xta", settings: { npm, options, models: model ? { [model]: {} } : {} } };
  }
  const id = known ?? (providerType === "copilot" ? "github-copilot" : providerType);
  return id === "opencode" || id === "other" ? undefined : { id, settings: { options } };
}

export const opencode: Driver = (setup) => {
  const { mode, env, model } = setup;
  const own = parseJson(env.OPENCODE_CONFIG_CONTENT ?? "") as { provider?: object } | undefined;
  const chosen = provider(setup);
  // No settings file can add rules to an agent whose name it cannot know.
  const agent = `xta-${randomUUID()}`;
  const confined = mode !== "allow-all";
  const config = {
    ...own,
    ...(chosen && { provider: { ...own?.provider, [chosen.id]: chosen.settings }, enabled_providers: [chosen.id] }),
    ...(confined && { agent: { [agent]: { mode: "primary", permission: permissions(setup) } }, lsp: false }),
  };
  return {
    args: ["acp"],
    env: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
      // Plugins can answer permission requests, and a project's settings can name programs to run.
      ...(confined && { OPENCODE_PURE: "1", OPENCODE_DISABLE_PROJECT_CONFIG: "1" }),
    },
    modeId: confined ? agent : "build",
    model: model && chosen ? `${chosen.id}/${model}` : model,
  };
};
