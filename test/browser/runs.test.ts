import { expect, test } from "vitest";
import { signInAgain, visit } from "../support/browser.ts";
import { until } from "../support/home.ts";
import { remoteLink } from "../support/showcase.ts";
import { ask, eventually, openConsole, run } from "./console.ts";

const timeline = (page) => page.getByRole("region", { name: "Runs" });
const asking = { LabelAdd: [{ id: "a", permissionMode: "ask", actions: run("touch made && echo done") }] };

test("a run arrives live, with its event, each verdict, and each action's output and duration", async () => {
  const conditions = [{ condition: "state", field: "isFlagged", value: true }];
  const actions = [...run('echo "hello $XIANTONG_SESSION_NAME"'), ...run("ls nowhere")];
  await using ui = await openConsole({ LabelAdd: [{ id: "a", matcher: "^urgent$", conditions, actions }] });
  await visit(ui.page, "automations/a");
  await ui.see("No runs yet");
  await ui.home.emit("LabelAdd", { label: "urgent", isFlagged: true, sessionName: "Ann's" });
  const runs = timeline(ui.page);
  await ui.see("hello Ann's", runs);
  const [event, checks, first, second] = await runs.locator(".stage").allInnerTexts();
  expect(event).toMatch(/When a label is added.*Label\s+urgent/s);
  expect(checks).toMatch(/Holds Pattern.*Holds Flagged is “true”/s);
  expect(first).toMatch(/Succeeded\s+[\d.]+ m?s.*hello Ann's/s);
  expect(second).toMatch(/Failed.*No such file.*Exit status\s+2/s);

  await ui.button("Test").click();
  await ui.field("Label").fill("calm");
  await ui.button("Run the test").click();
  await ui.see("A real event like this would not fire it");
});

test("a session's answer is shown with its id and labels", async () => {
  await using ui = await openConsole({ LabelAdd: [{ id: "a", runner: "laptop", actions: ask("Brief me") }] });
  const { client } = ui.home;
  const { runId: id } = await client.call("testAutomation", { id: "a" });
  const laptop = { runner: "laptop", claimToken: "the laptop's claim token" };
  await client.call("claim", { ...laptop, ids: [id] });
  const session = { id: "session-1", agent: "claude", labels: ["Scheduled"] };
  const step = { action: 0, type: "prompt", status: "succeeded", output: "Three issues.", durationMs: 95_000, session };
  await client.call("report", { ...laptop, results: [{ id, outcome: { status: "succeeded", steps: [step] } }] });
  await visit(ui.page, "automations/a");
  expect(await ui.page.locator(".stage").filter({ hasText: "Ask an agent" }).innerText()).toMatch(
    /1 min 35 s\s+Answer\s+Three issues\..*claude · session-1.*Scheduled/s,
  );
});

test("a running run is cancelled", async () => {
  await using ui = await openConsole({
    LabelAdd: [{ id: "a", permissionMode: "allow-all", actions: run("sleep 600") }],
  });
  await ui.button("Test: sleep 600").click();
  await ui.see("Running", timeline(ui.page));
  await ui.button("Cancel the run").click();
  await ui.see("Cancelled", timeline(ui.page));
});

test("the machine's own console approves one waiting run and refuses the next", async () => {
  await using ui = await openConsole(asking);
  await visit(ui.page, "automations/a");
  for (const [choice, status] of [
    ["Approve", "succeeded"],
    ["Refuse", "cancelled"],
  ]) {
    await ui.home.emit("LabelAdd", { label: "x" });
    await ui.button(choice).click();
    await eventually(async () => (await ui.home.history("a"))[0].status).toBe(status);
    await ui.button(choice).waitFor({ state: "detached" });
  }
});

test("another console can only refuse, and names the command that approves", async () => {
  await using ui = await openConsole(asking);
  const { link } = await remoteLink(ui.home);
  await signInAgain(ui.page, link);
  await until("the ticket to leave the address", () => !ui.page.url().includes("ticket"));
  await ui.home.emit("LabelAdd", { label: "x" });
  const { id } = await ui.home.runOf("a", "waiting");
  await visit(ui.page, "automations/a");
  await ui.see(`xta approve ${id}`);
  expect(await ui.button("Approve").count()).toBe(0);
  await ui.button("Refuse").click();
  await ui.home.runOf("a", "cancelled");
});

test("a given or picked event gets each automation's verdict, with its reasons", async () => {
  const hours = [{ condition: "time", after: "09:00", before: "17:00" }];
  await using ui = await openConsole({
    LabelAdd: [
      { id: "a", name: "Urgent only", matcher: "^urgent$", actions: run("echo a") },
      { id: "b", name: "Office hours", conditions: hours, actions: run("echo b") },
      { id: "c", name: "Switched off", enabled: false, actions: run("echo c") },
    ],
  });
  const { page, field, see } = ui;
  const verdict = (name) => page.locator(".entry").filter({ hasText: name }).innerText();
  await ui.home.emit("LabelAdd", { label: "urgent" });
  const { id } = await ui.home.runOf("a");
  await page.getByRole("link", { name: "Why not?" }).click();
  await field("Label").fill("Urgent");
  await field("When it happens").fill("2030-01-07T20:00");
  await see("it is mon 20:00");
  expect(await verdict("Urgent only")).toMatch(/Does not fire.*Does not hold Pattern.*"Urgent" does not match/s);
  expect(await verdict("Office hours")).toMatch(/Does not hold 09:00–17:00/);
  expect(await verdict("Switched off")).toMatch(/it is disabled/);
  await field("When it happens").fill("2030-01-07T10:00");
  await see("1 of 3 would fire");

  await field("Pick a recent one").selectOption({ index: 1 });
  await eventually(() => verdict("Urgent only")).toMatch(/Fires.*Holds Pattern/s);
  await field("Trigger").selectOption("Stop");
  await see("No automation listens for this event");
  await visit(page, `why/${id}`);
  await eventually(() => field("Label").inputValue()).toBe("urgent");
});
