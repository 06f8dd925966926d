import { expect, test } from "vitest";
import { visit } from "../support/browser.ts";
import { ask, eventually, openConsole, run } from "./console.ts";

test("an export shows nothing until its sensitive hits are confirmed, and names what it leaves out", async () => {
  const automations = {
    SchedulerTick: [
      { id: "a", name: "Plain", cron: "0 9 * * *", cwds: ["/tmp"], actions: ask("Brief me") },
      { id: "b", name: "Mail", cron: "0 21 * * *", actions: ask("Write to ann@example.com") },
    ],
    LabelAdd: [{ id: "c", name: "Logger", actions: run("echo x") }],
  };
  await using ui = await openConsole(automations, { permissions: ["clipboard-read", "clipboard-write"] });
  const { page, button, see } = ui;
  await ui.field("Select all 3").click();
  await button("Export").click();
  await see("An e-mail address");
  await see("Logger: it runs on LabelAdd");
  expect(await page.locator("pre").count()).toBe(0);
  await button("Export it anyway").click();
  await see("the times are in Asia/Shanghai");
  await button("Copy").click();
  await see("Copied");
  const copied = JSON.parse(await page.evaluate(() => navigator.clipboard.readText()));
  expect(copied).toEqual(await ui.home.json("export", "Plain", "Mail", "--yes"));

  await page.getByRole("checkbox", { name: /^Plain/ }).uncheck();
  await button("Export it anyway").waitFor();
  expect(await page.locator("pre").count()).toBe(0);
});

test("an import is previewed with highlights, mended, and created in safe mode", async () => {
  await using ui = await openConsole({
    SchedulerTick: [{ id: "a", name: "Taken", cron: "0 9 * * *", actions: ask("x") }],
  });
  const { page, field, button, see } = ui;
  const weekly = { scheduleType: "recurring", rrule: "FREQ=WEEKLY;BYDAY=MO;BYHOUR=10;BYMINUTE=0" };
  const tasks = [
    { name: "Notes", prompt: "📝 Read /Users/ann/notes for {{team}}", ...weekly, permissionMode: "allow-all" },
    { name: "Taken", prompt: "Again", ...weekly },
    { name: "Old", prompt: "Too late", scheduleType: "once", scheduledAt: "2020-01-01T09:00" },
  ];
  await visit(page, "share/import");
  await field("Paste it here").fill('[{"name": "No prompt", "scheduleType": "once"}]');
  await see(/Nothing was imported.*prompt.*scheduledAt/s);
  await field("Paste it here").fill(`Try these:\n\`\`\`json\n${JSON.stringify(tasks)}\n\`\`\``);
  await see("Every Monday at 10:00");
  expect(await page.locator("mark").allTextContents()).toEqual(["/Users/ann/notes", "{{team}}"]);
  await see("An automation already has this name");
  await see("Already past");
  await button("Import 1 of 3").waitFor();

  const card = (index) => page.getByRole("list", { name: "Preview" }).locator("> li").nth(index);
  for (const [index, label, text] of [
    [0, "Prompt", "Read my notes"],
    [1, "Name", "Free"],
  ]) {
    await card(index).getByText("Change the name").click();
    await field(label, card(index)).fill(text);
  }
  await field("Time zone").fill("Europe/Budapest");
  await field("Folders").fill(ui.home.dir);
  await field("Import them switched off").check();
  await button("Import 2 of 3").click();
  await see(/^Imported$/);
  const common = {
    event: "SchedulerTick",
    id: expect.any(String),
    enabled: false,
    rrule: weekly.rrule,
    timezone: "Europe/Budapest",
    cwds: [ui.home.dir],
  };
  await eventually(() => ui.saved().slice(1)).toEqual([
    { ...common, name: "Notes", actions: ask("Read my notes") },
    { ...common, name: "Free", actions: ask("Again") },
  ]);
});
