import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Home } from "../support/home.ts";

const scratch = mkdtempSync(join(tmpdir(), "xta-package-"));
const source = join(scratch, "source");
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });

// A repository of the working tree as it is, so that what is tested does not depend on what was committed or built.
beforeAll(() => {
  mkdirSync(source);
  const files = run(".", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    .split("\0")
    .filter(existsSync);
  execFileSync("tar", ["-xf", "-", "-C", source], {
    input: execFileSync("tar", ["-cf", "-", "--null", "-T", "-"], { input: files.join("\0"), maxBuffer: 1 << 28 }),
  });
  for (const args of [
    ["init"],
    ["add", "."],
    ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Snapshot"],
  ])
    run(source, "git", ...args);
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const WAYS = {
  "npm pack"() {
    symlinkSync(resolve("node_modules"), join(source, "node_modules"));
    run(source, "npm", "pack", "--pack-destination", scratch);
    return join(
      scratch,
      readdirSync(scratch).find((name) => name.endsWith(".tgz")),
    );
  },
  "a git URL": () => `git+file://${source}`,
};

describe.each(Object.keys(WAYS))("installed from %s", (way) => {
  const project = join(scratch, way.replaceAll(" ", "-"));
  const installedHome = () => Object.assign(new Home(), { bin: realpathSync(join(project, "node_modules/.bin/xta")) });

  beforeAll(() => {
    mkdirSync(project);
    writeFileSync(join(project, "package.json"), '{"type":"module"}');
    run(project, "npm", "install", WAYS[way]());
    console.log(`Installed from ${way}: ${run(project, "du", "-sm", "node_modules").split("\t")[0]} MB`);
  });

  test("it brings no CDK, and the command runs", () => {
    expect(readdirSync(join(project, "node_modules")).filter((name) => /cdk|constructs|@aws/.test(name))).toEqual([]);
    expect(run(project, "node_modules/.bin/xta", "--version")).toMatch(/^\d+\.\d+\.\d+/);
  });

  test("it runs the main job, the console, the hook, the MCP server and the client", async () => {
    await using home = installedHome();
    const log = [{ type: "command", command: 'echo "$XIANTONG_EVENT" >> ~/a.log' }];
    home.save({
      LabelAdd: [{ id: "label", actions: log }],
      Stop: [{ id: "stop", actions: log }],
      FlagChange: [{ id: "flag", actions: log }],
    });
    await home.up();
    await home.xta("emit", "LabelAdd");
    await home.hook({ hook_event_name: "Stop" });
    const app = 'import { createHostClient } from "xiantong-automations"; await createHostClient().emit("FlagChange");';
    execFileSync(process.execPath, ["--input-type=module", "-e", app], { cwd: project, env: home.env });
    for (const id of ["label", "stop", "flag"]) await home.runOf(id, "succeeded");

    const page = await (await fetch(home.url)).text();
    expect((await fetch(new URL(/src="([^"]+)"/.exec(page)[1], home.url))).status).toBe(200);

    const agent = new Client({ name: "test", version: "1" });
    await agent.connect(
      new StdioClientTransport({ command: process.execPath, args: [home.bin, "mcp"], env: home.env }),
    );
    const reply = await agent.callTool({ name: "automation_update", arguments: { mode: "list" } });
    await agent.close();
    expect(JSON.stringify(reply)).toContain("flag");
  });

  test("the client and the construct have their types, and the construct finds its bundles", () => {
    mkdirSync(join(project, "node_modules/@types"), { recursive: true });
    for (const name of ["aws-cdk-lib", "constructs", "@types/node"])
      symlinkSync(resolve("node_modules", name), join(project, "node_modules", name));
    writeFileSync(
      join(project, "use.ts"),
      `import { App, Stack } from "aws-cdk-lib";
      import { createClient, createHostClient } from "xiantong-automations";
      import { Automations } from "xiantong-automations/construct";
      export async function unused() {
        // @ts-expect-error
        await createHostClient().emit("NoSuchEvent");
        // @ts-expect-error
        const count: number = (await createClient({ url: "", workspace: "", token: "" }).call("status", {})).workspace;
        // @ts-expect-error
        new Automations(new App(), "x", { noSuchProp: count });
      }
      const app = new App({ outdir: "cdk.out" });
      new Automations(new Stack(app, "Mine"), "Automations");
      console.log(JSON.stringify(app.synth().getStackByName("Mine").template));`,
    );
    run(
      project,
      resolve("node_modules/.bin/tsc"),
      "--noEmit",
      "--strict",
      "--skipLibCheck",
      "--module",
      "nodenext",
      "--types",
      "node",
      "use.ts",
    );
    expect(run(project, process.execPath, "use.ts")).toContain("AWS::Lambda::Function");
  });
});
