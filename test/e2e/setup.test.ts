import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Home } from "../support/home.ts";

const JSON_SETTINGS = '{\r\n\t// mine\r\n\t"theme": "dark",\r\n\t"SECTION": { "own": { "command": "own" } }\r\n}\r\n';
const AGENTS = {
  claude: [".claude.json", JSON_SETTINGS.replace("SECTION", "mcpServers"), ".claude/skills"],
  codex: [".codex/config.toml", '# mine\nmodel = "m"\n\n[mcp_servers.own]\ncommand = "own"\n', ".codex/skills"],
  gemini: [".gemini/settings.json", JSON_SETTINGS.replace("SECTION", "mcpServers"), ".gemini/skills"],
  opencode: [".config/opencode/opencode.jsonc", JSON_SETTINGS.replace("SECTION", "mcp"), ".config/opencode/skills"],
};

test.each(Object.keys(AGENTS))(
  "setting up %s twice changes nothing more, and undoing restores its settings",
  async (agent) => {
    const [file, original, skills] = AGENTS[agent];
    await using home = new Home();
    home.write(file, original);
    const changed = async (...flags) =>
      (await home.json("setup", agent, ...flags)).changes.map(({ changed }) => changed);
    const parts = agent === "opencode" ? 2 : 3;
    expect(await changed()).toEqual(Array(parts).fill(true));
    expect(home.read(file)).toMatch(/mine.*own.*xiantong.*xta\.cjs/s);
    expect(readdirSync(join(home.dir, skills))).toEqual(["xiantong-automations", "xiantong-share"]);
    expect(await changed()).toEqual(Array(parts).fill(false));
    await changed("--undo");
    expect(home.read(file)).toBe(original);
    expect(readdirSync(join(home.dir, skills))).toEqual([]);
  },
);

test.each([
  ["codex", ".codex/config.toml", "[mcp_servers]\n# none yet\n"],
  ["opencode", ".config/opencode/opencode.json", '{\n  "mcp": {\n    // none yet\n  }\n}\n'],
])("undoing keeps the empty section of %s and its comment", async (agent, file, original) => {
  await using home = new Home();
  home.write(file, original);
  await home.json("setup", agent);
  await home.json("setup", agent, "--undo");
  expect(home.read(file)).toBe(original);
});

test("each workspace gets its own server, and the skills stay while one is left", async () => {
  await using home = new Home();
  const file = ".codex/config.toml";
  await home.json("setup", "codex");
  home.write(file, `${home.read(file)}\n# theirs\n[projects."/p"]\ntrust_level = "trusted"\n`);
  await home.json("setup", "codex", "--workspace", "work");
  await home.json("setup", "codex", "--undo");
  expect(home.read(file)).toMatch(/^# theirs\n\[projects.*\[mcp_servers.xiantong-work\].*"--workspace", "work"/s);
  expect(readdirSync(join(home.dir, ".codex/skills"))).toHaveLength(2);
});

test.each([
  ["claude", ".claude/settings.json", "{ broken", /settings.json was left as it is/],
  ["claude", ".claude/settings.json", '{"enabledPlugins":{"xiantong@xiantong-automations":true}}', /come twice/],
  ["gemini", ".gemini/settings.json", '{"mcpServers":{"xiantong":{"command":"other"}}}', /another server/],
  ["codex", ".codex/config.toml", 'mcp_servers = { own = { command = "own" } }\n', /config.toml was left as it is/],
])("%s is left untouched where %s holds %s", async (agent, file, text, message) => {
  await using home = new Home();
  home.write(file, text);
  expect(await home.xta("setup", agent)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  expect(readdirSync(home.dir, { recursive: true })).toEqual([file.split("/")[0], file]);
  expect(home.read(file)).toBe(text);
});
