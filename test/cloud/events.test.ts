import { afterAll, beforeAll, expect, test } from "vitest";
import { Deployment } from "./deployment.ts";

const cloud = new Deployment();
beforeAll(async () => {
  await cloud.start();
  await cloud.stopSweeper();
});
afterAll(() => cloud.stop());

test("the first example runs on a machine that only listens to the doorbell", async () => {
  const command = 'echo "Label added: $XIANTONG_LABEL" >> ~/xiantong-automations.log';
  await using home = await cloud.machine("first", { LabelAdd: [{ actions: [{ type: "command", command }] }] });
  expect((await home.xta("emit", "LabelAdd", "--data", '{"label":"urgent"}')).code).toBe(0);
  const [{ id }] = await home.json("list");
  await home.runOf(id, "succeeded");
  expect(home.lines("xiantong-automations.log")).toEqual(["Label added: urgent"]);
  expect(await home.json("history")).toMatchObject([{ automationId: id, status: "succeeded", runner: "laptop" }]);
});
