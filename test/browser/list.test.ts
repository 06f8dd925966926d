import { expect, test } from "vitest";
import { visit } from "../support/browser.ts";
import { showcase } from "../support/showcase.ts";
import { eventually, openConsole, run } from "./console.ts";

const names = (page) => page.locator(".item-main > a").allTextContents();
const row = (page, name) => page.getByRole("listitem").filter({ has: page.getByRole("link", { name, exact: true }) });
const three = { LabelAdd: ["a", "b", "c"].map((id) => ({ id, name: `Job ${id}`, actions: run(`echo ran ${id}`) })) };

test("the list says what ran, what failed and why, and what comes next, and can be searched and filtered", async () => {
  await using ui = await openConsole();
  const { page, see, button, field } = ui;
  await showcase(ui.home);
  // The heartbeat may really fire meanwhile.
  await eventually(async () => (await names(page)).filter((name) => name !== "Heartbeat").slice(0, 3)).toEqual([
    "Publish the notes",
    "Log urgent sessions",
    "Check the backup",
  ]);
  await see("No such file or directory", row(page, "Check the backup"));
  await row(page, "Check the backup").getByRole("img", { name: "Failed 2, Succeeded 6" }).waitFor();
  await see("Every day at 09:00 · only: Mon–Fri", row(page, "Morning briefing"));
  await see(/(Mon|Tue|Wed|Thu|Fri).*, 09:00/, row(page, "Morning briefing"));
  await see("When a label is added · label is “urgent”");
  await see("Unterminated group", row(page, "Triage bugs"));
  await see("Asks for approval: touch published");

  await field("Search").fill("ＧＩＴＨＵＢ issues");
  await eventually(() => names(page)).toEqual(["Morning briefing"]);
  await field("Search").fill("nothing like it");
  await button("Clear the filters").click();
  await button("Needs attention").click();
  await eventually(() => names(page)).toEqual(["Publish the notes", "Check the backup", "Triage bugs"]);
  await field("Kind of trigger").selectOption("schedule");
  await eventually(() => names(page)).toEqual(["Check the backup"]);
  await button("Off").click();
  await eventually(() => names(page)).toEqual(["Friday review"]);
});

test("one automation is switched, duplicated, deleted after a question, and tested", async () => {
  await using ui = await openConsole(three);
  const { page, button, saved, see } = ui;
  const toggle = page.getByRole("switch", { name: "Enabled: Job a" });
  for (const enabled of [false, true, false]) {
    await toggle.click();
    await eventually(() => saved()[0].enabled ?? true).toBe(enabled);
    await eventually(() => toggle.getAttribute("aria-busy")).toBe("false");
    expect(await toggle.isChecked()).toBe(enabled);
  }
  await button("Duplicate: Job b").click();
  await row(page, "Job b Copy").waitFor();
  await button("Delete: Job b").click();
  await button("Cancel").click();
  await button("Delete: Job c").click();
  await button("Delete").click();
  await eventually(() => saved().map(({ name }) => name)).toEqual(["Job a", "Job b", "Job b Copy"]);
  await button("Test: Job b").click();
  await see("ran b", page.getByRole("region", { name: "Runs" }));
});

test("a batch reaches what is selected and shown, and nothing that the filter hides", async () => {
  await using ui = await openConsole(three);
  const { button, field, saved } = ui;
  await field("Select: Job a").check();
  await field("Select: Job b").check();
  await button("Disable").click();
  await eventually(() => saved().map(({ enabled }) => enabled)).toEqual([false, false, undefined]);
  await eventually(() => ui.page.locator(".item.off").count()).toBe(2);
  await field("Select all 3").click();
  await button("Off").click();
  await ui.see("2 selected");
  await button("Delete").click();
  await button("Delete", ui.page.getByRole("dialog")).click();
  await eventually(() => saved().map(({ id }) => id)).toEqual(["c"]);
});

test("an automation that paused itself says why", async () => {
  await using ui = await openConsole({ LabelAdd: [{ id: "a", pauseAfterFailures: 1, actions: run("ls nowhere") }] });
  await ui.home.emit("LabelAdd", { label: "x" });
  const { pausedReason } = await ui.home.loaded("a", ({ pausedReason }) => pausedReason);
  await ui.see(`Paused: ${pausedReason}`);
});

test("an empty workspace offers examples, and each is saved without an issue", async () => {
  await using ui = await openConsole();
  await ui.see("Start from an example");
  const links = await ui.page.locator(".example").evaluateAll((all) => all.map((link) => link.hash.slice(2)));
  expect(links).toHaveLength(8);
  for (const link of links) {
    await visit(ui.page, link);
    await ui.see("No issues");
    await ui.button("Save").click();
    await ui.see("No runs yet");
  }
  expect(ui.saved()).toHaveLength(8);
  expect(await ui.home.json("validate")).toEqual({ valid: true, issues: [] });
});
