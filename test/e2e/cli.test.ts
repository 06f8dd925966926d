import { chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { serviceUnit } from "../../lib/runner/service-unit.ts";
import { Home } from "../support/home.ts";

const actions = [{ type: "command", command: "echo hi" }];

describe.concurrent("without a service", () => {
  test.each([
    [["nope"], 2, /unknown command/],
    [["emit"], 2, /missing required argument/],
    [["emit", "LabelAdd", "--data", "{oops"], 2, /--data is not JSON/],
    [["list", "--workspace", "../x"], 2, /not a workspace id/],
    [["next", "--cron", "* * * * *", "--count", "0"], 2, /whole number/],
    [["login", "http://example.com", "--token", "x"], 2, /https/],
    [["next", "--cron", "0 0 30 2 *"], 1, /never/],
    [["list"], 1, /xta up/],
    [["runner"], 1, /xta login/],
    [["validate"], 1, /xta init/],
  ])("%j exits with %i, and names the cause on standard error", async (args, code, cause) => {
    await using home = new Home();
    const result = await home.xta(...args);
    expect(result).toEqual({ code, stdout: "", stderr: expect.stringMatching(cause) });
    expect(result.stderr).not.toMatch(/^\s+at /m);
  });

  test("validate gives places that an editor can follow, and no control characters", async () => {
    await using home = new Home();
    home.write("a.json", '{"automations": {\n  "Label\\u001b[2JAdd": []\n}}');
    const { code, stdout } = await home.xta("validate", "a.json");
    expect([code, stdout.includes("\u001b")]).toEqual([1, false]);
    expect(stdout).toMatch(/^a.json:2:3 error: /);
  });

  test("a file in another encoding is refused by name", async () => {
    await using home = new Home();
    home.write("a.json", Buffer.from('\uFEFF{"automations": {}}', "utf16le"));
    expect((await home.json("validate", "a.json")).issues).toMatchObject([
      { message: expect.stringContaining("UTF-8") },
    ]);
  });

  test("next and explain answer in the workspace's zone", async () => {
    await using home = new Home();
    const file = home.save(
      { LabelAdd: [{ id: "a", conditions: [{ condition: "time", before: "10:00" }], actions }] },
      { timezone: "Europe/Budapest" },
    );
    expect(await home.json("next", "--cron", "0 9 * * *", "--from", "2030-01-07", "--count", "1")).toEqual([
      "2030-01-07T08:00:00.000Z",
    ]);
    expect(await home.json("explain", "LabelAdd", "--at", "2030-01-07T09:30", "--file", file)).toMatchObject([
      { id: "a", fires: true },
    ]);
  });

  test("an edit is saved, and doctor names what is missing", async () => {
    await using home = new Home();
    home.save({
      LabelAdd: [
        { id: "a", actions },
        { id: "b", actions: [{ type: "prompt", prompt: "go" }] },
      ],
    });
    expect(await home.xta("disable", "a")).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("The file is saved"),
    });
    const { healthy, checks } = await home.json("doctor");
    expect([healthy, checks.filter(({ state }) => state === "problem").map(({ name }) => name)]).toEqual([
      false,
      ["service", "agent"],
    ]);
  });

  test.runIf(process.platform === "linux")(
    "service install writes a unit and has systemd start it; uninstall takes it away",
    async () => {
      await using home = new Home();
      chmodSync(home.write("bin/systemctl", '#!/bin/sh\necho "$*" >> ~/calls\n'), 0o755);
      home.env.PATH = `${home.dir}/bin:${home.env.PATH}`;
      const { file } = await home.json("service", "install", "--runner");
      expect(home.read(file)).toMatch(/^ExecStart=.*xta\.cjs" "runner"$/m);
      await home.xta("service", "uninstall");
      expect([home.read(file), home.lines("calls")]).toEqual([
        "",
        ["--user daemon-reload", "--user enable --now xta.service", "--user disable --now xta.service"],
      ]);
    },
  );

  test("a path with special characters stays one word in both kinds of unit", async () => {
    await using home = new Home();
    const words = ["/node", '/a b/100% "$x" <&>/xta.cjs', "up"];
    expect(serviceUnit(home.place, words, "linux", 1).text).toContain('"/a b/100%% \\"$$x\\" <&>/xta.cjs" "up"');
    expect(serviceUnit(home.place, words, "darwin", 1).text).toContain(
      '<string>/a b/100% "$x" &#60;&#38;&#62;/xta.cjs</string>',
    );
  });
});
