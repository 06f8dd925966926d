import { expect, test } from "vitest";
import { signInAgain, visit } from "../support/browser.ts";
import { editElsewhere, remoteLink } from "../support/showcase.ts";
import { ask, eventually, openConsole, run } from "./console.ts";

test("the week shows each run whose conditions hold, on the browser's clock", async () => {
  const task = (name, cron, more = {}) => ({ id: name, name, cron, timezone: "UTC", actions: run("date"), ...more });
  // A weekday that the eight days hold exactly once.
  const day = new Date(Date.now() + 3 * 86_400_000).toLocaleDateString("en", { weekday: "short", timeZone: "UTC" });
  await using ui = await openConsole({
    SchedulerTick: [
      task("Weekly", "0 1 * * *", { conditions: [{ condition: "time", weekday: [day.toLowerCase()] }] }),
      task("Busy", `*/2 1-4 * * ${day}`),
      task("Paused", "0 9 * * *", { enabled: false }),
    ],
  });
  const { page } = ui;
  await page.getByRole("link", { name: "Week ahead" }).click();
  const lane = (name) => page.locator("li.lane").filter({ hasText: name });
  await lane("Weekly")
    .getByRole("img", { name: new RegExp(`1 run, first ${day}.*09:00`) })
    .waitFor();
  expect(await lane("Weekly").locator("circle").count()).toBe(1);
  expect(await lane("Busy").locator(".band").count()).toBe(1);
  expect(await lane("Paused").count()).toBe(0);
  expect(await page.locator(".days section").filter({ hasText: "Weekly" }).innerText()).toMatch(
    new RegExp(`^${day}.*09:00\\s+Weekly$`, "s"),
  );
});

test("an edit from a console that is not the machine's own waits for xta trust", async () => {
  await using ui = await openConsole({ LabelAdd: [{ id: "a", name: "Job", actions: run("echo old") }] });
  const { page, home, see } = ui;
  await signInAgain(page, (await remoteLink(home)).link);
  await visit(page, "automations/a/edit");
  await see("only after “xta trust”");
  await ui.field("Command").fill("echo new");
  await ui.button("Save").click();
  await see("No runs yet");
  await home.emit("LabelAdd", { label: "x" });
  await home.runOf("a", "waiting");
  await page.getByRole("link", { name: /^Machines/ }).click();
  await see("These await trust");
  expect(await page.getByRole("list", { name: "Machines" }).innerText()).toMatch(/Online.*Last seen.*Job.*xta trust/s);
  await home.xta("trust", "--yes");
  expect(await home.runOf("a", "succeeded")).toMatchObject({ output: expect.stringContaining("new") });
  await page.getByText("These await trust").waitFor({ state: "detached" });
});

test("a sync conflict shows both versions, and is settled", async () => {
  const entry = { id: "a", name: "Job", cron: "0 9 * * *", actions: ask("Brief me") };
  await using ui = await openConsole({ SchedulerTick: [entry] });
  await editElsewhere(ui.home, "a", { event: "SchedulerTick", entry: { ...entry, cron: "0 10 * * *" } });
  await visit(ui.page, "machines");
  await ui.see("From laptop");
  expect(await ui.page.locator("mark").allTextContents()).toEqual(["0 9 * * *", "0 10 * * *"]);
  await ui.button("Use the other").click();
  await ui.see("There are none.");
  await eventually(() => ui.saved()[0].cron).toBe("0 10 * * *");
});
