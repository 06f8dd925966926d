import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../lib/protocol/limits.ts";
import { echo, label, scheduled, World } from "../../support/aws-world.ts";

const WEBHOOKS = [["Webhook", echo("hook")]];
const hooks = (count, body = "") =>
  Array.from({ length: count }, (_, index) => ({ id: `e${index}`, type: "Webhook", data: { hook: "h", body } }));
const eventIds = (world) =>
  world.services.busEvents.flatMap(({ detail }) => JSON.parse(detail.deliveries).map(({ event }) => event.id)).sort();
const poll = (call) => call("poll", { runner: "r", claimToken: randomUUID(), awaitingTrust: [] });

describe("the bus", () => {
  test("a request at the size limit keeps within PutEvents' limits, and each event is put once", async () => {
    await using world = await World.open();
    const { call } = await world.workspace(WEBHOOKS);
    // Each quote is escaped twice over on the bus.
    const events = hooks(16, '"'.repeat(30_000));
    await call("emit", events);
    expect(eventIds(world)).toEqual(events.map(({ id }) => id).sort());
    for (const { input } of world.callsOf("PutEvents")) {
      expect(input.Entries.length).toBeLessThanOrEqual(10);
      expect(Buffer.byteLength(input.Entries.map(({ Detail }) => Detail).join(""))).toBeLessThan(1_000_000);
    }
  });

  test("only the entries that PutEvents failed are put again", async () => {
    await using world = await World.open();
    const { call } = await world.workspace(WEBHOOKS);
    world.faults.PutEvents = async ({ Entries: [first, , third] }, answer) => {
      delete world.faults.PutEvents;
      const { Entries } = await answer({ Entries: [first, third] });
      return { FailedEntryCount: 1, Entries: Entries.toSpliced(1, 0, { ErrorCode: "ThrottlingException" }) };
    };
    await call("emit", hooks(3, "x".repeat(40_000)));
    expect(eventIds(world)).toEqual(["e0", "e1", "e2"]);
  });

  test.each([
    ["keeps failing", { FailedEntryCount: 1, Entries: [{ ErrorCode: "InternalFailure" }] }],
    ["is left out of the reply", {}],
  ])("an entry that %s gives no 202, and the resent event runs once", async (_, reply) => {
    await using world = await World.open();
    const { call, runs } = await world.workspace(WEBHOOKS);
    world.faults.PutEvents = () => reply;
    await expect(call("emit", hooks(1))).rejects.toMatchObject({
      httpStatus: 503,
      message: expect.stringContaining("EventBridge"),
    });
    world.faults = {};
    await call("emit", hooks(1));
    await world.deliver();
    expect(await runs()).toMatchObject([{ status: "queued" }]);
  });

  test("duplicated and reordered deliveries to several instances give one run an event, within the rate limit", async () => {
    await using world = await World.open();
    const { call, runs } = await world.workspace([["LabelAdd", echo("label")]]);
    const time = new Date().toISOString();
    for (let index = 0; index < 12; index++) await call("emit", label(`l${index}`, { time }));
    world.pool = 3;
    const { busEvents } = world.services;
    busEvents.push(...busEvents.reverse().toReversed());
    await world.deliver();
    const { queued, skipped } = Object.groupBy(await runs(), ({ status }) => status);
    expect(new Set(queued.map(({ event }) => event.id)).size).toBe(10);
    expect([queued.length, skipped.map(({ count }) => count)]).toEqual([10, [2]]);
  });
});

describe("DynamoDB", () => {
  test("a short throttle is ridden out; a long one fails the invocation, whose retry makes the run", async () => {
    await using world = await World.open();
    const { call, runs } = await world.workspace(WEBHOOKS);
    world.fail("GetItem", "ProvisionedThroughputExceededException", 1);
    await call("emit", hooks(1));
    const [event] = world.services.busEvents;
    world.fail("PutItem", "ThrottlingException");
    await expect(world.invoke("evaluate", event)).rejects.toMatchObject({ name: "ThrottlingException" });
    world.faults = {};
    await world.deliver();
    expect(await runs()).toMatchObject([{ status: "queued" }]);
  });

  test("with the table away, the API answers 503, and the other functions fail so that they are retried", async () => {
    await using world = await World.open();
    const { call, connect } = await world.workspace([scheduled("s")]);
    for (const operation of ["GetItem", "PutItem", "Query"]) world.fail(operation, "ResourceNotFoundException");
    await expect(call("emit", label("x"))).rejects.toMatchObject({ httpStatus: 503 });
    const attempts = [connect("c"), world.invoke("tick", world.ticks()[0]), world.invoke("sweep")];
    attempts.push(world.invoke("admin", { action: "token", workspace: "default" }));
    const outcomes = await Promise.allSettled(attempts);
    expect(outcomes.map(({ reason }) => reason?.name)).toEqual(Array(4).fill("ResourceNotFoundException"));
  });

  test("empty and short pages, and unprocessed keys, hide no run from a poll or from the sweeper", async () => {
    await using world = await World.open();
    const { call, runs } = await world.workspace([["Webhook", echo("hook", { maxLateMinutes: 1 })]]);
    await call("emit", hooks(5));
    await world.deliver();
    const nowhere = { pk: { S: "-" }, sk: { S: "-" } };
    world.faults.Query = ({ ExclusiveStartKey: start, ...input }, answer) =>
      start
        ? answer({ ...input, Limit: 2, ExclusiveStartKey: start.pk.S === "-" ? undefined : start })
        : { Items: [], LastEvaluatedKey: nowhere };
    world.faults.BatchGetItem = async ({ RequestItems }, answer) => {
      const [[table, { Keys, ...rest }]] = Object.entries(RequestItems);
      const { Responses } = await answer({ RequestItems: { [table]: { ...rest, Keys: Keys.slice(-1) } } });
      return { Responses, UnprocessedKeys: Keys.length > 1 ? { [table]: { Keys: Keys.slice(0, -1) } } : {} };
    };
    expect((await poll(call)).offers).toHaveLength(5);
    world.skip(2 * MINUTE);
    await world.invoke("sweep");
    expect((await runs()).map(({ status }) => status)).toEqual(Array(5).fill("missed"));
  });

  test("items past their TTL, which stay readable for days, count as gone", async () => {
    await using world = await World.open();
    const { call, connect, runs } = await world.workspace(WEBHOOKS);
    const { ticket } = await call("createTicket", {});
    await connect("old");
    await call("emit", hooks(1));
    await world.deliver();
    world.skip(2 * DAY + HOUR);
    world.calls = [];
    await call("emit", hooks(1));
    await world.deliver();
    expect(await runs()).toHaveLength(2);
    expect(world.callsOf("PostToConnection")).toEqual([]);
    await expect(world.client(ticket).call("signIn", {})).rejects.toMatchObject({ httpStatus: 401 });
  });
});

describe("Scheduler", () => {
  test("a failed call loses no edit: the sweeper fails while Scheduler does, and then finishes it", async () => {
    await using world = await World.open();
    world.fail("CreateSchedule", "AccessDeniedException");
    const { call } = await world.workspace([scheduled("s", "0 9 29 2 *")]);
    expect((await call("diagnose", {})).missingSchedules).toEqual(["s"]);
    world.skip(MINUTE);
    await expect(world.invoke("sweep")).rejects.toThrow("1 of 1 chores failed");
    world.fail("CreateSchedule", "ThrottlingException", 1);
    await world.invoke("sweep");
    expect([...world.services.schedules.values()]).toMatchObject([
      { ScheduleExpression: "cron(0 9 29 2 ? *)", ScheduleExpressionTimezone: "Asia/Shanghai" },
    ]);
  });

  test("every page of schedules is read, and one that the list missed is left as it is", async () => {
    await using world = await World.open();
    const { call } = await world.workspace(["a", "b", "c"].map((id) => scheduled(id, "0 9 29 2 *")));
    world.faults.ListSchedules = async ({ NextToken, ...input }, answer) => {
      const [{ Schedules }, page] = [await answer(input), Number(NextToken ?? -1)];
      return { Schedules: page < 0 ? [] : [Schedules[page]], NextToken: page < 2 ? String(page + 1) : undefined };
    };
    expect((await call("diagnose", {})).missingSchedules).toEqual([]);
    world.faults.ListSchedules = () => ({});
    world.skip(HOUR + MINUTE);
    await world.invoke("sweep");
    expect([world.callsOf("CreateSchedule").length, world.services.schedules.size]).toEqual([6, 3]);
  });

  test("repeated and reordered ticks, with or without their time, give one run a slot", async () => {
    await using world = await World.open();
    world.skip(MINUTE - (Date.now() % MINUTE) + 5000);
    const { runs } = await world.workspace([scheduled("s")]);
    world.skip(MINUTE);
    const [earlier] = world.ticks();
    world.skip(MINUTE);
    const [later] = world.ticks();
    const unexpanded = { ...later, time: "<aws.scheduler.scheduled-time>" };
    for (const input of [unexpanded, later, earlier, later]) await world.invoke("tick", input);
    const { queued, missed } = Object.groupBy(await runs(), ({ status }) => status);
    expect(queued.map(({ event }) => event.time.slice(0, 16))).toEqual([later.time.slice(0, 16)]);
    expect(missed).toMatchObject([{ count: 1 }]);
  });

  test("a tick of a deleted schedule starts nothing", async () => {
    await using world = await World.open();
    const { call, runs } = await world.workspace([scheduled("s", "0 9 29 2 *")]);
    const [stale] = world.ticks();
    const { version } = await call("getAutomation", { id: "s" });
    await call("edit", { changes: [{ id: "s", bases: [version], next: null }] });
    await world.invoke("tick", stale);
    expect([await runs(), world.services.schedules.size, world.callsOf("DeleteSchedule").length]).toEqual([[], 0, 2]);
  });
});

describe("the doorbell", () => {
  test("a connection that is gone is forgotten, unless its handshake may not be over", async () => {
    await using world = await World.open();
    const { call, connect } = await world.workspace(WEBHOOKS);
    await connect("closed");
    world.skip(MINUTE);
    const frames = await connect("opening");
    const opening = world.sockets.get("opening");
    world.sockets.clear();
    await call("testAutomation", { id: "hook" });
    world.sockets.set("opening", opening);
    world.calls = [];
    const { runId } = await call("testAutomation", { id: "hook" });
    expect(world.callsOf("PostToConnection").map(({ input }) => input.id)).toEqual(["opening"]);
    expect(frames).toMatchObject([{ offers: [{ id: runId }] }]);
  });

  test("a ring that fails loses no run, and the sweeper rings again", async () => {
    await using world = await World.open();
    const { call, connect } = await world.workspace(WEBHOOKS);
    const frames = await connect("c");
    world.fail("PostToConnection", "LimitExceededException");
    await call("emit", hooks(1));
    await world.deliver();
    const { offers } = await poll(call);
    world.faults = {};
    world.skip(MINUTE);
    await world.invoke("sweep");
    expect([offers.length, frames]).toEqual([1, [{ offers }]]);
  });

  test("only a runner's token of that workspace opens it, and its rings stay in that workspace", async () => {
    await using world = await World.open();
    const [mine, theirs] = [await world.workspace(WEBHOOKS), await world.workspace([], "other")];
    const dial = async (headers) => {
      const event = { headers, queryStringParameters: { workspace: "default" }, requestContext: { connectionId: "c" } };
      return (await world.invoke("doorbell", event)).statusCode;
    };
    const { token: emit } = await mine.call("createToken", { scope: "emit" });
    const bearer = (token) => dial({ AUTHORIZATION: `Bearer ${token}` });
    expect([await dial(null), await bearer(theirs.token), await bearer(emit)]).toEqual([401, 401, 403]);
    await theirs.connect("theirs");
    await mine.call("testAutomation", { id: "hook" });
    expect(world.callsOf("PostToConnection")).toEqual([]);
    expect(await bearer(mine.token)).toBe(200);
    expect(world.log).not.toContain(mine.token);
  });
});

test("a replay takes a letter from Lambda, a rule or Scheduler to its function, and keeps one that fails", async () => {
  await using world = await World.open();
  const { call, runs } = await world.workspace([...WEBHOOKS, scheduled("s")]);
  for (const event of hooks(2)) await call("emit", event);
  const [first, second] = world.services.busEvents.splice(0);
  world.skip(MINUTE);
  const letters = {
    lambda: { requestContext: { condition: "RetriesExhausted" }, requestPayload: first },
    rule: second,
    scheduler: { FunctionName: "tick", InvocationType: "Event", Payload: JSON.stringify(world.ticks()[0]) },
    newer: { detail: { format: 2 } },
    foreign: { hello: "world" },
  };
  const errors = [];
  for (const [id, letter] of Object.entries(letters)) {
    world.deadLetters = new Map([[id, JSON.stringify(letter)]]);
    const [{ error }] = await world.invoke("admin", { action: "replay" });
    expect(world.deadLetters.has(id)).toBe(error !== undefined);
    errors.push(error);
  }
  expect(errors).toEqual([...Array(3), expect.stringContaining("format 2"), expect.stringContaining("neither")]);
  const queued = (await runs()).filter(({ status }) => status === "queued");
  expect(queued.map(({ automationId }) => automationId).sort()).toEqual(["hook", "hook", "s"]);
});

test("names survive API Gateway, which decodes a request's path", async () => {
  await using world = await World.open();
  const id = "a/b?c#d 100% 早";
  const { call } = await world.workspace([["LabelAdd", echo(id)]], "工作");
  expect(await call("getAutomation", { id })).toMatchObject({ id });
  const { runId } = await call("testAutomation", { id });
  expect((await call("history", { automationId: id })).runs).toMatchObject([{ id: runId }]);
});
