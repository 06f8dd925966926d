import { describe, expect, test } from "vitest";
import { visit } from "../support/browser.ts";
import { ask, eventually, openConsole, run } from "./console.ts";

const part = (page, name) => page.getByRole("group", { name, exact: true });

test("the form builds a trigger, conditions and actions, and what it saves runs without approval", async () => {
  await using ui = await openConsole();
  const { page, field, button, see } = ui;
  await page.getByRole("link", { name: "New automation" }).click();
  await field("Name").fill("Urgent");
  await field("Trigger").selectOption("LabelAdd");
  await button("Remove Action 1").click();
  await button("Run a command").click();
  await field("Command").fill("echo second");
  await button("Run a command").click();
  await field("Command", part(page, "Action 2")).fill("echo first");
  await part(page, "Action 2").getByText("More options").click();
  await field("Timeout (seconds)", part(page, "Action 2")).pressSequentially("1.5");
  await button("Move Action 2 up").click();
  await button("Group").click();
  await button("Event data", part(page, "Condition 1")).click();
  await field("Field").fill("isFlagged");
  await field("Comparison").selectOption("not_value");
  await field("Value").pressSequentially("false");

  await field("Pattern").fill("(urgent");
  await eventually(() => field("Pattern").getAttribute("aria-invalid")).toBe("true");
  await button("Save").click();
  await see("Mend this before you save");
  expect(ui.saved()).toEqual([]);
  await field("Pattern").fill("^urgent$");
  await button("Save").click();
  await see("No runs yet");
  const [{ id, ...entry }] = ui.saved();
  expect(id).toMatch(/^[0-9a-f]{8}$/);
  expect(entry).toEqual({
    event: "LabelAdd",
    name: "Urgent",
    matcher: "^urgent$",
    conditions: [{ condition: "or", conditions: [{ condition: "state", field: "isFlagged", not_value: false }] }],
    actions: [...run("echo first", { timeout: 1500 }), ...run("echo second")],
  });
  await ui.home.emit("LabelAdd", { label: "urgent", isFlagged: true });
  expect(await ui.home.runOf(id)).toMatchObject({ status: "succeeded" });
});

test("a schedule is picked without cron, and shown in words with its next runs", async () => {
  await using ui = await openConsole({ SchedulerTick: [{ id: "a", cron: "5 8 * * 0,6", actions: ask("Hi") }] });
  const { page, field, button, see } = ui;
  await visit(page, "automations/a/edit");
  await eventually(() => page.locator("[aria-label=Days] [aria-pressed=true]").allTextContents()).toEqual([
    "Sat",
    "Sun",
  ]);
  await button("Sat").click();
  await field("At").fill("18:30");
  await see("Every Sunday at 18:30");
  const next = await page.getByRole("list", { name: "Next runs" }).getByRole("listitem").allTextContents();
  expect(next).toEqual(Array(5).fill(expect.stringMatching(/^Sun.*18:30/)));
  await field("Repeats").selectOption("monthly");
  await field("Day of the month").selectOption("L");
  await see(/last day.*18:30/);
  await field("Repeats").selectOption("cron");
  expect(await field("Cron expression").inputValue()).toBe("30 18 L * *");
  await field("Repeats").selectOption("scheduledAt");
  await field("Date and time").fill("2099-03-01T07:00");
  await button("Save").click();
  await eventually(ui.saved).toEqual([
    { event: "SchedulerTick", id: "a", scheduledAt: "2099-03-01T07:00", actions: ask("Hi") },
  ]);
});

test("passing through other triggers and kinds of schedule loses nothing", async () => {
  const weekly = { id: "a", rrule: "FREQ=WEEKLY;INTERVAL=2;BYDAY=FR;BYHOUR=17", actions: run("date") };
  const guard = { id: "b", matcher: "^Bash$", blocking: true, actions: run("date") };
  await using ui = await openConsole({ SchedulerTick: [weekly], PreToolUse: [guard] });
  const before = ui.saved();
  for (const [id, label, choices] of [
    ["a", "Repeats", ["cron", "weekly", "rrule"]],
    ["a", "Trigger", ["LabelAdd", "SchedulerTick"]],
    ["b", "Trigger", ["SchedulerTick", "Stop", "PreToolUse"]],
  ]) {
    await visit(ui.page, `automations/${id}/edit`);
    for (const choice of choices) await ui.field(label).selectOption(choice);
    await ui.button("Save").click();
    await ui.see("No runs yet");
    expect(ui.saved()).toEqual(before);
  }
});

test("the form and the JSON view edit one entry, and keep what they do not know", async () => {
  const webhook = {
    type: "webhook",
    url: "http://127.0.0.1:9/x",
    body: { n: 1 },
    headers: { "X-A": "b: c" },
    colour: 1,
  };
  const entry = { id: "a", owner: { team: "x" }, validUntil: "2099-01-01T10:00:00+08:00", actions: [webhook] };
  await using ui = await openConsole({ LabelAdd: [entry] });
  const { page, field, button, see, home } = ui;
  home.write(home.place.file, home.read(home.place.file).replace('"owner"', '// Ask Ann first\n"owner"'));
  await visit(page, "automations/a/edit");
  await field("Name").fill("Named");
  await button("JSON").click();
  const json = field("The entry as JSON");
  const text = await json.inputValue();
  for (const [typed, problem] of [
    ['{\n"name": }', "line 2, column 9"],
    ['{"name": "a", "name": "b"}', "“name” is given twice"],
    ["[]", "Give one automation"],
  ]) {
    await json.fill(typed);
    await button("Form").click();
    await see(problem);
    expect(await json.inputValue()).toBe(typed);
  }
  await json.fill(`\uFEFF${text.replace('"Named"', '"Renamed", // a comment\r\n')}`);
  await button("Form").click();
  expect(await field("Name").inputValue()).toBe("Renamed");
  await button("Save").click();
  const view = await home.loaded("a", ({ name }) => name === "Renamed");
  expect(view.entry).toEqual({ ...entry, name: "Renamed" });
  expect(home.read(home.place.file)).toContain("// Ask Ann first");
});

test("an entry that is wrong in every way opens, and can be mended", async () => {
  const entry = {
    id: "a",
    name: 7,
    conditions: [null, { condition: "tiem" }],
    actions: [{ type: "comand", command: "date" }],
  };
  await using ui = await openConsole({ labeladd: [entry] });
  const { page, field, button } = ui;
  await visit(page, "automations/a");
  await ui.see("It is invalid, and does not run.");
  await button("Edit").click();
  await field("Trigger").selectOption("LabelAdd");
  await field("Name").fill("Mended");
  await button("Remove Condition 2").click();
  await button("Remove Condition 1").click();
  await field("Kind").selectOption("command");
  await button("Save").click();
  await eventually(ui.saved).toEqual([{ event: "LabelAdd", id: "a", name: "Mended", actions: run("date") }]);
});

describe("a save over someone else's newer edit", () => {
  const job = (command) => ({ id: "a", name: "Job", actions: run(command) });
  const copy = { id: expect.any(String), name: "Job Copy", enabled: false, actions: run("echo mine") };

  test.each([
    ["Keep both", [job("echo theirs")], [job("echo theirs"), copy]],
    ["Replace theirs", [job("echo theirs")], [job("echo mine")]],
    ["Discard mine", [job("echo theirs")], [job("echo theirs")]],
    ["Save mine again", [], [job("echo mine")]],
  ])("shows both versions, and “%s” does that", async (choice, theirs, wanted) => {
    await using ui = await openConsole({ LabelAdd: [job("echo old")] });
    const { page, home, button } = ui;
    await visit(page, "automations/a/edit");
    await ui.field("Command").fill("echo mine");
    home.save({ LabelAdd: theirs });
    await eventually(async () => (await home.client.call("listAutomations", {})).map(({ entry }) => entry)).toEqual(
      theirs,
    );
    await button("Save").click();
    await eventually(() => page.getByRole("dialog").locator("mark").allTextContents()).toEqual(
      expect.arrayContaining([...theirs.map(() => "echo theirs"), "echo mine"]),
    );
    await button(choice).click();
    await ui.see("No runs yet");
    expect(ui.saved()).toEqual(wanted.map((entry) => ({ event: "LabelAdd", ...entry })));
  });
});

test("a save whose answer was lost is not made twice", async () => {
  await using ui = await openConsole();
  await visit(ui.page, "new/labels");
  const loseAnswer = async (route) => {
    await route.fetch();
    await route.abort();
  };
  await ui.page.route("**/changes", loseAnswer, { times: 1 });
  await ui.button("Save").click();
  await ui.see("The service did not confirm it");
  await ui.button("Save").click();
  await ui.see("No runs yet");
  expect(ui.saved()).toHaveLength(1);
});
