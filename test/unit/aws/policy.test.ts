import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { FUNCTIONS } from "../../../lib/aws/settings.ts";
import { HOUR, MINUTE } from "../../../lib/protocol/limits.ts";
import { awsError } from "../../../scripts/sam-server.ts";
import { arn } from "../../support/aws-template.ts";
import { echo, label, scheduled, World } from "../../support/aws-world.ts";

/** What IAM is asked for one call. */
function needsOf({ operation, input }) {
  const need = (action, resource, context = {}) => ({ action, resource, context });
  const schedule = arn("scheduler", `schedule/${input.GroupName ?? "default"}/${input.Name}`);
  const table = (name, keys) =>
    need(`dynamodb:${operation}`, arn("dynamodb", `table/${name}`), { "dynamodb:LeadingKeys": keys });
  switch (operation) {
    case "GetItem":
    case "PutItem":
    case "DeleteItem":
      return [table(input.TableName, [(input.Key ?? input.Item).pk.S])];
    case "BatchGetItem":
      return Object.entries(input.RequestItems).map(([name, { Keys }]) =>
        table(
          name,
          Keys.map(({ pk }) => pk.S),
        ),
      );
    case "Query": {
      const index = input.IndexName ? `/index/${input.IndexName}` : "";
      return [table(input.TableName + index, [Object.values(input.ExpressionAttributeValues)[0].S])];
    }
    case "PutEvents":
      return input.Entries.map((entry) => need("events:PutEvents", arn("events", `event-bus/${entry.EventBusName}`)));
    case "CreateSchedule":
      return [
        need("scheduler:CreateSchedule", schedule),
        need("iam:PassRole", input.Target.RoleArn, { "iam:PassedToService": ["scheduler.amazonaws.com"] }),
      ];
    case "DeleteSchedule":
      return [need("scheduler:DeleteSchedule", schedule)];
    case "ListSchedules":
      return [need("scheduler:ListSchedules", "*")];
    case "PostToConnection":
      return [need("execute-api:ManageConnections", arn("execute-api", input.path.slice(1).replace("/@", "/POST/@")))];
    case "ReceiveMessage":
    case "DeleteMessage":
      return [need(`sqs:${operation}`, arn("sqs", input.QueueUrl.split("/").at(-1)))];
    case "Invoke":
      return [need("lambda:InvokeFunction", input.name)];
  }
  throw new Error(`Say here what IAM is asked for ${operation}.`);
}

const isLike = (pattern, value) => new RegExp(`^${pattern.split("*").map(RegExp.escape).join(".*")}$`).test(value);
const OPERATORS = { StringEquals: (wanted, value) => wanted === value, "ForAllValues:StringLike": isLike };

const allows = ({ Effect, action, resource, Condition = {} }, need) =>
  Effect === "Allow" &&
  action === need.action &&
  isLike(resource, need.resource) &&
  Object.entries(Condition).every(([operator, keys]) =>
    Object.entries(keys).every(([key, wanted]) =>
      need.context[key]?.every((value) => [wanted].flat().some((one) => OPERATORS[operator](one, value))),
    ),
  );

let world: World;
afterAll(() => world?.[Symbol.asyncDispose]());

/** Takes each function down every path on which it calls AWS. */
beforeAll(async () => {
  world = await World.open();
  const loseOneReply = () => {
    world.faults.PutItem = async (input, answer) => {
      delete world.faults.PutItem;
      await answer(input);
      throw awsError("InternalServerError");
    };
  };
  loseOneReply();
  const { call, connect } = await world.workspace([
    ["LabelAdd", echo("label", { maxLateMinutes: 5 })],
    ["RunFinished", echo("chained")],
    scheduled("minutely"),
    scheduled("doomed"),
  ]);
  const leaveDeadSocket = async (id) => {
    await connect(id);
    world.sockets.delete(id);
    world.skip(3 * MINUTE);
  };
  loseOneReply();
  await connect("open");

  // A late event leaves a record, and its RunFinished goes back to the bus.
  await leaveDeadSocket("for-evaluate");
  await call("emit", label("late", { time: new Date(Date.now() - HOUR).toISOString() }));
  await call("emit", label("on time"));
  world.deadLetters.set("event", JSON.stringify(world.services.busEvents.pop()));
  await world.deliver();
  await world.invoke("admin", { action: "replay" });

  await leaveDeadSocket("for-tick");
  const [tick, doomed] = world.ticks();
  world.deadLetters.set("tick", JSON.stringify(tick));
  await world.invoke("admin", { action: "replay" });
  const orphan = world.services.schedules.get(doomed.name);
  for (const id of ["doomed", "minutely"]) {
    const { version, entry } = await call("getAutomation", { id });
    const next = { event: "SchedulerTick", entry: { ...entry, cron: "*/2 * * * *" } };
    await call("edit", { changes: [{ id, bases: [version], next }] });
  }
  await world.invoke("tick", doomed);
  await call("diagnose", {});

  world.services.schedules.clear();
  world.services.schedules.set(doomed.name, orphan);
  await leaveDeadSocket("for-sweep");
  world.skip(2 * HOUR);
  await leaveDeadSocket("for-sweep-too");
  await world.invoke("sweep");
});

describe.each(FUNCTIONS)("the %s function", (name) => {
  const needs = () => world.calls.filter(({ by }) => by === name).flatMap(needsOf);
  const grants = () => world.stack.grantsOf(world.stack.lambda(name).Role);

  test("is allowed every call that it makes", () => {
    expect(needs().length).toBeGreaterThan(0);
    expect(needs().filter((need) => !grants().some((grant) => allows(grant, need)))).toEqual([]);
  });

  test("uses every grant but those that Lambda itself uses", () => {
    const { LoggingConfig, Role } = world.stack.lambda(name);
    const destination = world.stack
      .ofType("Lambda::EventInvokeConfig")
      .find(({ Properties }) => Properties.FunctionName === name)?.Properties.DestinationConfig?.OnFailure.Destination;
    const isLambdas = ({ action, resource }) =>
      resource === arn("logs", `log-group:${LoggingConfig.LogGroup}:*`) ||
      (resource === destination && /^sqs:(SendMessage|GetQueue(Attributes|Url))$/.test(action));
    const used = needs();
    expect(grants().filter((grant) => !isLambdas(grant) && !used.some((need) => allows(grant, need)))).toEqual([]);
    expect(Object.keys(world.stack.role(Role))).toEqual(["AssumeRolePolicyDocument"]);
  });
});

test("no function was missing a setting, or failed at anything", () => {
  expect(world.log).not.toMatch(/"level":"(WARN|ERROR)"/);
  expect(world.deadLetters.size).toBe(0);
});

test("Scheduler can assume each schedule's role from its group, and the role can do just what the schedule asks", () => {
  const { GroupName, Target } = world.callsOf("CreateSchedule")[0].input;
  expect(world.stack.role(Target.RoleArn).AssumeRolePolicyDocument.Statement).toMatchObject([
    {
      Principal: { Service: "scheduler.amazonaws.com" },
      Condition: { StringEquals: { "aws:SourceArn": arn("scheduler", `schedule-group/${GroupName}`) } },
    },
  ]);
  expect(world.stack.grantsOf(Target.RoleArn).map(({ action, resource }) => [action, resource])).toEqual([
    ["lambda:InvokeFunction", Target.Arn],
    ["sqs:SendMessage", Target.DeadLetterConfig.Arn],
  ]);
});

test("the rule matches what the functions put on the bus", () => {
  const [{ EventBusName, Source, DetailType }] = world.callsOf("PutEvents")[0].input.Entries;
  const rule = world.stack.ofType("Events::Rule").find(({ Properties }) => Properties.EventBusName === EventBusName);
  expect(rule.Properties.EventPattern).toEqual({ source: [Source], "detail-type": [DetailType] });
});
