import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { until } from "../support/home.ts";
import { Deployment, eventually, logging, runOf } from "./deployment.ts";

const cloud = new Deployment();
beforeAll(() => cloud.start());
afterAll(() => cloud.stop());

const entriesOf = (home) => JSON.parse(home.read(home.place.file) || "{}").automations?.LabelAdd ?? [];

describe.concurrent("with runners in several homes", () => {
  test("a runner killed mid-run leaves a lost run, and no other starts it", async () => {
    const actions = [{ type: "command", command: "echo started >> ~/slow.log; sleep 20" }];
    await using home = await cloud.machine("crash", {
      LabelAdd: [{ id: "slow", permissionMode: "allow-all", actions }],
    });
    await home.emit("LabelAdd", { label: "x" });
    await until("the command", () => home.read("slow.log"));
    await home.stop("SIGKILL");
    await using other = await cloud.machine("crash", undefined, { name: "desktop" });
    await other.xta("trust", "--yes");
    const run = await runOf(other, "slow", "lost");
    expect(run.error).toContain('"laptop" stopped answering');
    expect([home.lines("slow.log"), other.lines("slow.log")]).toEqual([["started"], []]);
  });

  test("an edit on one machine appears on the other, and waits there until it is trusted", async () => {
    await using laptop = await cloud.machine("trust", {});
    await using desktop = await cloud.machine("trust", undefined, { name: "desktop" });
    const entry = logging("pinned", "$XIANTONG_LABEL", { runner: "desktop" });
    laptop.save({ LabelAdd: [entry] });
    await until("the edit to arrive", () => entriesOf(desktop).length);
    expect(entriesOf(desktop)).toEqual([entry]);
    await laptop.emit("LabelAdd", { label: "hello" });
    expect((await runOf(laptop, "pinned", "waiting")).error).toContain("xta trust");
    expect(desktop.read("pinned.log")).toBe("");
    expect(await desktop.json("trust", "--yes")).toMatchObject([{ id: "pinned", approved: true }]);
    expect((await runOf(laptop, "pinned", "succeeded")).runner).toBe("desktop");
    expect([laptop.lines("pinned.log"), desktop.lines("pinned.log")]).toEqual([[], ["hello"]]);
  });

  test("edits made offline merge, and two edits of one automation show a conflict that loses neither", async () => {
    const file = (a, b, both) => ({ LabelAdd: [logging("a", a), logging("b", b), logging("both", both)] });
    await using laptop = await cloud.machine("merge", file("old", "old", "old"));
    await using desktop = await cloud.machine("merge", undefined, { name: "desktop" });
    await Promise.all([laptop.stop(), desktop.stop()]);
    laptop.save(file("laptop", "old", "laptop"));
    desktop.save(file("old", "desktop", "desktop"));
    await laptop.json("sync");
    expect((await desktop.json("sync")).conflicts).toEqual(["both"]);
    const conflicts = await laptop.json("conflicts");
    expect(conflicts).toMatchObject([
      { current: { entry: logging("both", "laptop") }, other: { entry: logging("both", "desktop") } },
    ]);
    await laptop.json("conflicts", conflicts[0].id, "--keep", "other");
    await desktop.json("sync");
    for (const home of [laptop, desktop])
      expect(entriesOf(home)).toEqual(file("laptop", "desktop", "desktop").LabelAdd);
  });

  test("200 events, each sent twice, run once each across two runners", async () => {
    const automations = { LabelAdd: [logging("each", "$XIANTONG_LABEL")] };
    const settings = { rateLimits: { LabelAdd: 200 } };
    await using laptop = await cloud.machine("load", automations, { settings });
    await using desktop = await cloud.machine("load", automations, { name: "desktop", settings });
    const labels = Array.from({ length: 200 }, (_, index) => `label-${index}`);
    const events = labels.map((label) => ({ id: label, type: "LabelAdd", data: { label } }));
    for (let from = 0; from < events.length; from += 10) {
      const batch = events.slice(from, from + 10);
      await Promise.all([laptop, desktop].map(({ client }) => client.call("emit", batch)));
    }
    const lines = () => [...laptop.lines("each.log"), ...desktop.lines("each.log")];
    await eventually("200 lines", () => lines().length >= 200);
    await eventually("every run to end", async () => (await laptop.history()).every((run) => run.finishedAt));
    expect(lines().sort()).toEqual(labels.toSorted());
    expect(Math.min(laptop.lines("each.log").length, desktop.lines("each.log").length)).toBeGreaterThan(0);
  });
});
