import { expect, test } from "vitest";
import { newTab, seriousFindings, signInLink, visit } from "../support/browser.ts";
import { editElsewhere, showcase } from "../support/showcase.ts";
import { ask, browser, eventually, openConsole, run } from "./console.ts";

const LONG = "x".repeat(300);
const PASTED = JSON.stringify({
  name: "Heartbeat",
  prompt: `Read {{file}} ${LONG}`,
  scheduleType: "recurring",
  rrule: "FREQ=DAILY",
});

/** Each screen, with what shows that it is complete and what to do there first. */
const SCREENS = [
  ["automations", ".problem.bad", (page) => page.locator(".item input").first().check()],
  ["automations/disk", ".stage pre"],
  ["automations/publish", ".notice .button-primary"],
  ["automations/broken", ".empty"],
  ["automations/urgent", "dialog", (page) => page.locator(".heading .button-primary").click()],
  ["automations/urgent/edit", ".notice.good"],
  ["new", ".notice.busy"],
  ["automations/broken/edit", "[aria-invalid=true]"],
  ["week", ".agenda li"],
  ["why", ".entry"],
  ["share", "mark", (page) => page.getByRole("checkbox").first().check()],
  ["share/import", "mark", (page) => page.locator("textarea").first().fill(PASTED)],
  ["machines", ".versions"],
];

test.each([
  ["English, light, wide", {}],
  ["Chinese, dark, wide", { locale: "zh-CN", colorScheme: "dark" }],
  ["English, dark, at a phone's width", { colorScheme: "dark", viewport: { width: 340, height: 700 } }],
])("axe finds nothing serious and nothing overflows, on any screen: %s", async (_, options) => {
  await using ui = await openConsole({}, options);
  const check = async (page, name, ready) => {
    await page.locator(ready).first().waitFor();
    const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    expect.soft(overflow, name).toBeLessThanOrEqual(0);
    expect.soft(await seriousFindings(page), name).toEqual([]);
  };
  await check(ui.page, "empty", ".example");
  const outside = (await newTab(browser, ui.home.url, options)).page;
  await outside.goto(ui.home.url);
  await check(outside, "signed out", ".command");
  await showcase(ui.home);
  await editElsewhere(ui.home, "friday", { event: "SchedulerTick", entry: { name: LONG, actions: ask(LONG) } });
  await ui.page.reload();
  for (const [address, ready, prepare] of SCREENS) {
    await visit(ui.page, address);
    await prepare?.(ui.page);
    await check(ui.page, address, ready);
  }
});

test("language and theme follow the browser until they are switched, and the switch is remembered", async () => {
  const entry = { id: "a", name: "Job", cron: "0 9 * * 1-5", actions: ask("Hi") };
  const broken = { id: "b", matcher: "(", actions: run("date") };
  await using ui = await openConsole(
    { SchedulerTick: [entry], LabelAdd: [broken] },
    { locale: "zh-TW", colorScheme: "dark" },
  );
  const { page, button, see } = ui;
  const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  await see(/(工作日|周一).*09:00/);
  await visit(page, "why");
  await see("配置有误 匹配规则");
  const dark = await background();
  await button("English").click();
  await button("Theme: system").click();
  expect(await background()).toBe(dark);
  await button("Theme: dark").click();
  await page.goto(await signInLink(ui.home));
  await page.reload();
  await see("Why did it not fire?");
  expect(await page.locator("html").getAttribute("lang")).toBe("en");
  expect(await background()).not.toBe(dark);
});

test("the keyboard alone disables, edits and deletes", async () => {
  await using ui = await openConsole({ LabelAdd: [{ id: "a", name: "Job", actions: run("date") }] });
  const { page, button, saved } = ui;
  const isFocused = (target) => target.evaluate((element) => element === document.activeElement);
  const tabTo = async (target) => {
    for (let presses = 0; !(await isFocused(target)); presses++) {
      expect(presses).toBeLessThan(60);
      await page.keyboard.press("Tab");
    }
  };
  const press = async (target, key = "Enter") => {
    await tabTo(target);
    await page.keyboard.press(key);
  };
  await press(page.getByRole("switch"), "Space");
  await page.locator(".item.off").waitFor();
  await press(button("Edit: Job"));
  await eventually(() => isFocused(page.getByRole("main"))).toBe(true);
  await tabTo(ui.field("Name"));
  await page.keyboard.type("Typed");
  await press(button("Save"));
  await eventually(saved).toMatchObject([{ name: "Typed", enabled: false }]);
  await press(button("Delete"));
  await eventually(() => isFocused(button("Cancel"))).toBe(true);
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(await isFocused(button("Delete"))).toBe(true);
  await page.keyboard.press("Enter");
  await press(button("Delete", page.getByRole("dialog")));
  await eventually(saved).toEqual([]);
});
