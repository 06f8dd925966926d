import { DescribeTableCommand, DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { EventBridge } from "@aws-sdk/client-eventbridge";
import { Lambda } from "@aws-sdk/client-lambda";
import { Scheduler } from "@aws-sdk/client-scheduler";
import { SQS } from "@aws-sdk/client-sqs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { findService } from "../../lib/runner/connection.ts";
import type { Home } from "../support/home.ts";
import { Deployment, eventually, logging, runOf } from "./deployment.ts";

// These tests follow one stack through its life, in order.
const cloud = new Deployment();
let home: Home;
beforeAll(async () => {
  await cloud.start();
  home = await cloud.machine("default", {
    LabelAdd: [logging("label", "$XIANTONG_LABEL")],
    SchedulerTick: [logging("yearly", "tick", { cron: "0 3 29 2 *" })],
  });
});
afterAll(async () => {
  await home?.[Symbol.asyncDispose]();
  await cloud.stop();
});

test("`xta cloud replay` runs what the rule could not deliver and what the function failed on", async () => {
  const [events, lambda, sqs] = [new EventBridge(cloud.sdk), new Lambda(cloud.sdk), new SQS(cloud.sdk)];
  const QueueUrl = cloud.outputs.DeadLetterQueue;
  const attributes = async () => (await sqs.getQueueAttributes({ QueueUrl, AttributeNames: ["All"] })).Attributes;
  const { Name: EventBusName } = (await events.listEventBuses({})).EventBuses.find(({ Name }) => Name !== "default");
  const rule = { EventBusName, Rule: (await events.listRules({ EventBusName })).Rules[0].Name };
  const { Targets } = await events.listTargetsByRule(rule);
  const FunctionName = Targets[0].Arn;
  const { Variables } = (await lambda.getFunctionConfiguration({ FunctionName })).Environment;
  const configure = (more) =>
    lambda.updateFunctionConfiguration({ FunctionName, Environment: { Variables: { ...Variables, ...more } } });

  // The emulator's rules have no dead letters, and do not invoke asynchronously, so the test plays the rule.
  await events.putTargets({ ...rule, Targets: [{ Id: Targets[0].Id, Arn: (await attributes()).QueueArn }] });
  await configure({ XTA_TABLE: "missing" });
  await home.emit("LabelAdd", { label: "failed" });
  const letter = await eventually("the event", async () => (await sqs.receiveMessage({ QueueUrl })).Messages?.[0]);
  await sqs.deleteMessage({ QueueUrl, ReceiptHandle: letter.ReceiptHandle });
  await lambda.invoke({ FunctionName, InvocationType: "Event", Payload: letter.Body });
  await home.emit("LabelAdd", { label: "undelivered" });
  await eventually("two dead letters", async () => (await attributes()).ApproximateNumberOfMessages === "2");
  expect(await home.history()).toEqual([]);

  await configure({});
  await events.putTargets({ ...rule, Targets });
  const replay = async () => (await home.run(["cloud", "replay"], "", cloud.awsEnv)).stdout;
  expect(await replay()).toBe("Replayed 2 dead letters.\n");
  await eventually("both runs", () => home.lines("label.log").length === 2);
  expect(home.lines("label.log").sort()).toEqual(["failed", "undelivered"]);
  expect(await attributes()).toMatchObject({
    ApproximateNumberOfMessages: "0",
    ApproximateNumberOfMessagesNotVisible: "0",
  });
});

test("`xta cloud` says what to check when it cannot find the stack", async () => {
  const { code, stderr } = await home.run(["cloud", "token", "--function", "other"], "", cloud.awsEnv);
  expect([code, stderr]).toEqual([1, expect.stringContaining("AdminFunction output")]);
});

test("a second deploy keeps tokens, automations, schedules and history", async () => {
  await home.emit("LabelAdd", { label: "before" });
  await eventually("the run", async () => (await home.history())[0]?.event.data.label === "before");
  await eventually("every run to end", async () => (await home.history()).every((run) => run.finishedAt));
  const state = async () => [await home.history(), await home.json("list"), await cloud.schedules(), cloud.outputs];
  const before = await state();
  Object.assign(cloud.context, { requestsPerSecond: "300", alarmEmail: "ops@example.com" });
  await cloud.deploy();
  expect(await state()).toEqual(before);
  await home.emit("LabelAdd", { label: "after" });
  await eventually("a new run", () => home.lines("label.log").includes("after"));
});

test("`cdk destroy` leaves no schedule, and keeps the table", async () => {
  await home.stop();
  expect(await cloud.schedules()).toHaveLength(1);
  await cloud.cdk("destroy", "--force");
  expect(await cloud.schedules()).toEqual([]);
  const { ScheduleGroups } = await new Scheduler(cloud.sdk).listScheduleGroups({});
  expect(ScheduleGroups.map(({ Name }) => Name)).toEqual(["default"]);
  const describe = new DescribeTableCommand({ TableName: cloud.outputs.TableName });
  expect((await new DynamoDBClient(cloud.sdk).send(describe)).Table.TableStatus).toBe("ACTIVE");
});

test("a new stack on an existing table carries on with its data", async () => {
  const { TableName } = cloud.outputs;
  cloud.context.tableName = TableName;
  await cloud.create();
  expect(cloud.outputs.TableName).toBe(TableName);
  const login = await home.run(["login", cloud.url], findService(home.place).token);
  expect(login.stdout).toContain("2 automations in sync");
  await runOf(home, "label", "succeeded");
  await home.start("runner");
  await home.emit("LabelAdd", { label: "restored" });
  await eventually("a new run", () => home.lines("label.log").includes("restored"));
});
