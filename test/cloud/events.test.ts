import { createHmac } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { Home } from "../support/home.ts";
import { Deployment, eventually, logging, runOf } from "./deployment.ts";

const cloud = new Deployment();
beforeAll(async () => {
  await cloud.start();
  await cloud.stopSweeper();
});
afterAll(() => cloud.stop());

const post = (workspace, token, body) =>
  fetch(`${cloud.url}/v1/workspaces/${workspace}/events`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}` },
    body,
  });

describe.concurrent("on the deployed stack, with polling and the sweeper off", () => {
  test("a saved schedule appears on Scheduler and runs, and an edit replaces it", async () => {
    await using home = await cloud.machine("ticks", {});
    home.save({ SchedulerTick: [logging("tick", "$XIANTONG_LOCAL_TIME", { cron: "* * * * *" })] });
    const first = await eventually("the schedule", async () => (await cloud.schedules("ticks"))[0]);
    expect(first).toMatchObject({
      ScheduleExpression: "cron(* * * * ? *)",
      ScheduleExpressionTimezone: "Asia/Shanghai",
      ActionAfterCompletion: "DELETE",
    });
    const run = await runOf(home, "tick", "succeeded");
    expect(home.lines("tick.log")).toEqual([run.event.data.localTime]);

    home.save({ SchedulerTick: [logging("tick", "$XIANTONG_LOCAL_TIME", { cron: "0 9 * * 1-5" })] });
    const edited = await eventually("the old schedule to go", async () => {
      const all = await cloud.schedules("ticks");
      return all.length && all.every(({ Name }) => Name !== first.Name) && all;
    });
    expect(edited.map((one) => one.ScheduleExpression)).toEqual(["cron(0 9 ? * MON-FRI *)"]);

    expect((await home.xta("disable", "tick")).code).toBe(0);
    await eventually("no schedule", async () => (await cloud.schedules("ticks")).length === 0);
  });

  test("`xta login` moves a workspace from `xta up`, and no slot is fired by both", async () => {
    await using home = new Home({ XIANTONG_WORKSPACE_ID: "moving" });
    home.save({ SchedulerTick: [logging("slot", "$XIANTONG_LOCAL_TIME", { cron: "* * * * *" })] });
    await home.up("--poll", "0");
    const local = await runOf(home, "slot", "succeeded");
    await cloud.login(home, "laptop");
    const remote = await runOf(home, "slot", "succeeded");
    expect(Date.parse(remote.event.time) - Date.parse(local.event.time)).toBe(60_000);
    expect(home.lines("slot.log")).toEqual([local.event.data.localTime, remote.event.data.localTime]);
    expect(await home.history()).toHaveLength(1);
  });

  test("the first example runs as written", async () => {
    const command = 'echo "Label added: $XIANTONG_LABEL" >> ~/xiantong-automations.log';
    await using home = await cloud.machine("first", { LabelAdd: [{ actions: [{ type: "command", command }] }] });
    const { token } = await home.json("token", "create", "--scope", "emit");
    expect((await post("first", token, '{"type":"LabelAdd","data":{"label":"紧急"}}')).status).toBe(202);
    const [{ id }] = await home.json("list");
    await runOf(home, id, "succeeded");
    expect(home.lines("xiantong-automations.log")).toEqual(["Label added: 紧急"]);
    expect(await home.json("history")).toMatchObject([{ automationId: id, status: "succeeded", runner: "laptop" }]);
  });

  test("an inbound hook reaches a webhook action, whose RunFinished starts a second automation", async () => {
    const received = [];
    await using server = createServer(async (request, response) => {
      received.push(JSON.parse(await text(request)));
      response.end();
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    await using home = await cloud.machine("钩子", {
      Webhook: [{ id: "forward", actions: [{ type: "webhook", url, body: { from: "$XIANTONG_HOOK" } }] }],
      RunFinished: [logging("after", "$XIANTONG_AUTOMATION_ID $XIANTONG_STATUS")],
    });
    const hook = await home.json("inbound", "create", "github", "--signed");
    const body = '{"action":"opened"}';
    const signature = `sha256=${createHmac("sha256", hook.signingSecret).update(body).digest("hex")}`;
    const deliver = (headers) => fetch(hook.url, { method: "POST", body, headers }).then(({ status }) => status);
    const signed = { "x-hub-signature-256": signature, "x-github-delivery": "one" };
    expect([await deliver({}), await deliver(signed), await deliver(signed)]).toEqual([401, 202, 202]);
    await runOf(home, "after", "succeeded");
    expect(received).toEqual([{ from: "github" }]);
    expect(home.lines("after.log")).toEqual(["forward succeeded"]);
  });

  test("a wrong token, another workspace's token and a bad body are each refused by name", async () => {
    await using home = new Home({ XIANTONG_WORKSPACE_ID: "sealed" });
    const token = await cloud.login(home, "laptop");
    const refusal = async (reply) => `${reply.status} ${(await reply.json()).error.message}`;
    const event = '{"type":"LabelAdd"}';
    expect(await refusal(await post("sealed", "wrong", event))).toMatch(/^401 The token is wrong/);
    expect(await refusal(await post("first", token, event))).toMatch(/^401 .* not for the workspace "first"/);
    expect(await refusal(await post("sealed", token, "{"))).toMatch(/^400 The body is not JSON/);
    expect(await refusal(await post("sealed", token, " ".repeat(2 ** 20 + 1)))).toMatch(/^413 .*1 MiB/);

    const dial = (workspace) => {
      const headers = { Authorization: `Bearer ${token}` };
      const socket = new WebSocket(`${cloud.context.doorbellUrl}?workspace=${workspace}`, { headers });
      return once(socket, "open").then(() => socket.terminate());
    };
    await dial("sealed");
    await expect(dial("first")).rejects.toThrow(/Unexpected server response: 40[13]/);
  });

  test("the console's page and its script are served", async () => {
    const page = await fetch(`${cloud.url}/`);
    expect(page.headers.get("content-security-policy")).toContain("default-src 'none'");
    const [path] = /assets\/[\w-]+\.js/.exec(await page.text());
    const script = await fetch(`${cloud.url}/${path}`);
    expect(script.headers.get("content-type")).toContain("javascript");
    const built = join(process.env.XTA_TEST_BUILD, "console", basename(path));
    expect(await script.text()).toBe(readFileSync(built, "utf8"));
  });
});
