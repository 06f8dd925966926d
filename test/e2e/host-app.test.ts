import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { createHostClient } from "../../lib/client/index.ts";
import { Home } from "../support/home.ts";

test("the example app fires a prompt, holds its conversation, and continues the chain", async () => {
  await using home = new Home();
  home.write(home.place.file, readFileSync("examples/host-app/automations.json"));
  await (await home.up()).loaded("triage");
  const built = pathToFileURL(join(process.env.XTA_TEST_BUILD, "index.js"));
  home.write("node_modules/xiantong-automations/package.json", '{"type": "module", "exports": "./index.js"}');
  home.write("node_modules/xiantong-automations/index.js", `export * from "${built}";`);
  const script = home.write("app.mjs", readFileSync("examples/host-app/app.js"));
  const app = spawn(process.execPath, [script], { env: home.env, stdio: ["ignore", "ignore", "inherit"] });
  onTestFinished(() => void app.kill("SIGKILL"));

  const run = await home.runOf("triage");
  expect(run).toMatchObject({ status: "succeeded", output: expect.stringContaining('about "Login is broken"?') });
  expect(await home.json("sessions", "--label", "from::urgent")).toMatchObject([
    { id: `conversation-${run.id}`, agent: "app" },
  ]);
  expect(await home.runOf("done")).toMatchObject({ output: "Triage is done\n", event: { depth: 1 } });
  app.kill("SIGINT");
  expect(await once(app, "exit")).toEqual([0, null]);
});

test("changes made while the service is down run once it is back, and an emit token is enough", async () => {
  await using home = new Home();
  home.save({ LabelAdd: [{ id: "a", actions: [{ type: "command", command: 'echo "$XIANTONG_LABEL"' }] }] });
  const local = createHostClient({ home: home.place.home });
  await local.syncSession("s", {});
  await expect(local.syncSession("s", { labels: ["early"] })).rejects.toThrow("No service is running");
  await (await home.up()).loaded("a");
  await local.close();
  const { token } = await home.json("token", "create", "--scope", "emit");
  const remote = createHostClient({ url: home.url, token, home: home.place.home });
  await remote.emit("LabelAdd", { label: "late", cwd: home.dir });
  await expect
    .poll(async () => (await home.history()).map(({ output }) => output).sort(), { timeout: 30_000 })
    .toEqual(["early\n", "late\n"]);
});
