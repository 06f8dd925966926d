import { realpathSync } from "node:fs";
import { expect, test } from "vitest";
import { Home } from "../support/home.ts";

const daily = { name: "日报", prompt: "写日报", scheduleType: "recurring", rrule: "FREQ=DAILY;BYHOUR=21;BYMINUTE=0" };
const past = { name: "Launch", prompt: "Tell {{team}}", scheduleType: "once", scheduledAt: "2020-01-01T09:00" };
const prompting = (prompt) => [{ type: "prompt", prompt }];
const importing = (home, tasks, ...flags) => home.run(["import", ...flags], JSON.stringify(tasks));
const outcomes = ({ stdout }) => JSON.parse(stdout).tasks.map(({ name, outcome }) => `${name} ${outcome}`);
const entries = (home) => JSON.parse(home.read(home.place.file)).automations.SchedulerTick;

test("what one workspace exports, another imports with the same next runs", async () => {
  await using home = new Home();
  home.save({
    SchedulerTick: [
      { id: "a", name: "Briefing", cron: "0 9 * * 1-5", timezone: "Europe/Budapest", actions: prompting("Brief me") },
      { id: "b", name: "Vault", cron: "0 8 * * *", timezone: "Europe/Budapest", actions: prompting("my password") },
    ],
    LabelAdd: [{ name: "Logger", actions: [{ type: "command", command: "date" }] }],
  });
  await home.up();
  const held = await home.xta("export", "--all");
  expect(held).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(/Logger.*password.*--yes/s) });
  expect(await home.json("export", "--all", "--yes")).toHaveLength(2);
  expect(await home.xta("export", "nothing")).toMatchObject({ code: 1, stderr: expect.stringContaining("keyword") });

  const { stdout, stderr } = await home.xta("export", "brief");
  expect(stderr).toMatch(/--timezone Europe\/Budapest.*workspace/s);
  const flags = ["--workspace", "theirs", "--timezone", "Europe/Budapest", "--yes"];
  expect((await home.run(["import", "-", ...flags], stdout)).code).toBe(0);
  const [theirs] = await home.json("list", "--workspace", "theirs");
  expect(theirs.nextRunAt).toBe((await home.loaded("a")).nextRunAt);
  expect(theirs.entry.cwds).toEqual([realpathSync(home.dir)]);
});

test("the preview needs no service, highlights in Chinese, and keeps control characters from the terminal", async () => {
  await using home = new Home({ LANG: "zh_CN.UTF-8" });
  const shown = await importing(
    home,
    { ...past, name: "a\u001b]0;x\u0007", prompt: "\u009b2JTell {{team}}" },
    "--dry-run",
  );
  expect(shown.stdout).toMatch(/Asia\/Shanghai.*Tell ⟦\{\{team\}\}⟧.*占位符.*创建后不会触发/s);
  expect(shown.stdout + shown.stderr).not.toMatch(/(?!\n)\p{Cc}/u);
  expect(await importing(home, daily)).toMatchObject({ code: 1, stderr: expect.stringContaining("--yes") });
  const refused = await importing(home, [daily, { name: "x", scheduleType: "once" }], "--yes");
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("missing prompt, scheduledAt") });
  expect(home.read(home.place.file)).toBe("");
});

test("a repeated import doubles nothing, and a clash is reported or renamed once", async () => {
  await using home = new Home();
  const run = (tasks, ...flags) => importing(home, tasks, "--yes", "--json", ...flags);
  expect(outcomes(await run([daily, past], "--past", "skip"))).toEqual(["日报 created", "Launch skipped"]);
  const batch = [daily, { ...daily, prompt: "别的" }];
  const clashed = await run(batch);
  expect([clashed.code, outcomes(clashed)]).toEqual([1, ["日报 exists", "日报 clash"]]);
  expect(outcomes(await run(batch, "--on-clash", "rename"))).toEqual(["日报 exists", "日报 2 created"]);
  expect(outcomes(await run(batch, "--on-clash", "rename"))).toEqual(["日报 exists", "日报 2 exists"]);
  expect(entries(home)).toHaveLength(2);
});

test("flags answer the questions, and a Codex file chooses nothing but the task", async () => {
  await using home = new Home();
  const answers = [
    "--rename",
    "1=Go",
    "--date",
    "1=2099-01-01T09:00",
    "--replace",
    "{{team}}=ops",
    "--status",
    "paused",
  ];
  expect((await importing(home, past, "--yes", "--cwd", "missing")).stderr).toContain("there is no folder");
  await importing(home, past, "--yes", "--cwd", "~", ...answers);
  const toml = 'name = "Triage"\nprompt = "Sort"\nrrule = "RRULE:FREQ=WEEKLY;BYDAY=MO"\nmodel = "m"\ncwds = ["/"]\n';
  await home.xta("import", home.write("automation.toml", toml), "--yes", "--cwd", "~");
  const common = { id: expect.any(String), timezone: "Asia/Shanghai", cwds: ["~"] };
  expect(entries(home)).toEqual([
    { ...common, name: "Go", enabled: false, scheduledAt: "2099-01-01T09:00", actions: prompting("Tell ops") },
    { ...common, name: "Triage", rrule: "RRULE:FREQ=WEEKLY;BYDAY=MO", actions: prompting("Sort") },
  ]);
});
