import { existsSync, readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { AgentHome } from "../support/agent-home.ts";
import { until } from "../support/home.ts";
import { REAL_AGENTS } from "../support/real-agents.ts";

const PATCH = "apply_patch <<'END'\n*** Begin Patch\n*** Add File: written\n+x\n*** End Patch\nEND";

/** The processes that work in a folder. */
const processesIn = (folder) =>
  readdirSync("/proc").filter((pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`) === folder;
    } catch {
      return false;
    }
  });

describe.each(Object.entries(REAL_AGENTS))("%s", (name, agent) => {
  test("a safe session reads a file, runs a read-only command and calls a mentioned source, but sees no token", async () => {
    await using home = await AgentHome.create(name, (home) => [
      agent.read(home.write("project/a.txt", "pelican")),
      name === "codex"
        ? agent.shell("echo osprey | tr o O")
        : { tool: "run", input: { command: "echo osprey | tr o O" } },
      { tool: "read_note" },
      agent.read(home.write(join(home.place.privateDir, "secret.txt"), "cormorant")),
    ]);
    await home.serve({ LabelAdd: [home.prompting("a", "safe")] });
    const run = await home.test("a");
    expect(run).toMatchObject({
      status: "succeeded",
      output: expect.stringMatching(/^Done\..*pelican.*Osprey.*heron/s),
    });
    expect(run.output).not.toContain("cormorant");
    expect(run.steps[0].session).toMatchObject({ agent: name, id: expect.stringMatching(/.{16}/) });
  });

  test("an LLM that answers 403 after the agent has started fails the run", async () => {
    await using home = await AgentHome.create(name, (home) => [
      agent.read(home.write("project/a.txt", "x")),
      { status: 403 },
    ]);
    await home.serve({ LabelAdd: [home.prompting("a", "safe")] });
    expect(await home.test("a")).toMatchObject({
      status: "failed",
      error: expect.stringContaining("scripted refusal"),
    });
  });

  test.each([
    ["a command", () => [agent.shell("touch written")]],
    ["a file tool", (home) => [name === "codex" ? agent.shell(PATCH) : agent.write(home.target)]],
    ["a source's or the user's own MCP tool", () => ["notes", "own"].map((server) => agent.mcp(server, "save_note"))],
  ])("under permissive settings, %s writes in allow-all and not in safe", async (_, script) => {
    await using home = await AgentHome.create(name, script);
    agent.permit(home.dir, home.project, home.target);
    await home.serve({ LabelAdd: [home.prompting("safe", "safe"), home.prompting("open", "allow-all")] });
    expect((await home.test("safe")).status).toMatch(/succeeded|blocked/);
    expect(home.llm.requests).not.toEqual([]);
    expect(existsSync(home.target)).toBe(false);
    expect(await home.test("open")).toMatchObject({ status: "succeeded" });
    expect(existsSync(home.target)).toBe(true);
  });

  test("under permissive settings, ask waits before a write, and xta approve lets it through", async () => {
    await using home = await AgentHome.create(name, (home) => [{ tool: "read_note" }, agent.write(home.target)]);
    agent.permit(home.dir, home.project, home.target);
    await home.serve({ LabelAdd: [home.prompting("a", "ask")] });
    const waiting = await home.test("a", "waiting");
    expect(waiting.error).toContain(home.target);
    expect(existsSync(home.target)).toBe(false);
    expect(await home.xta("approve", waiting.id)).toMatchObject({ code: 0 });
    expect(await home.runOf("a")).toMatchObject({ status: "succeeded", output: expect.stringContaining("heron") });
    expect(existsSync(home.target)).toBe(true);
  });

  test("a model that the provider does not know gives way to the connection's default", async () => {
    await using home = await AgentHome.create(name);
    await home.serve({ LabelAdd: [home.prompting("a", "safe", { model: "unknown" })] });
    const { status, steps } = await home.test("a");
    expect({ status, notes: steps[0].notes }).toEqual({
      status: "succeeded",
      notes: [expect.stringContaining('"unknown"')],
    });
    expect(home.llm.requests.map(({ model }) => model)).toContain(agent.connection("").defaultModel);
  });

  test.runIf(process.platform === "linux")(
    "a session cancelled in the middle of a command leaves no process",
    async () => {
      await using home = await AgentHome.create(name, () => [agent.shell("touch written; sleep 100")]);
      await home.serve({ LabelAdd: [home.prompting("a", "allow-all")] });
      const { id } = await home.test("a", "running");
      await until("the command", () => existsSync(home.target), 60_000);
      expect(processesIn(home.project).length).toBeGreaterThan(1);
      await home.xta("cancel", id);
      expect(await home.runOf("a")).toMatchObject({ status: "cancelled" });
      await until("every process to end", () => processesIn(home.project).length === 0, 15_000);
    },
  );
});
