import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { App, Stack, Validations } from "aws-cdk-lib";
import { Queue } from "aws-cdk-lib/aws-sqs";
import { AwsSolutionsChecks } from "cdk-nag";
import { expect, test } from "vitest";
import { resolveTemplate, synthesise } from "../support/aws-template.ts";

const VARIANTS = [
  ["the default stack", {}],
  [
    "a stack with every setting",
    {
      tableName: "restored",
      alarmEmail: "ops@example.com",
      doorbellUrl: "wss://bell.example.com",
      requestsPerSecond: "50",
      stackName: "Other",
    },
  ],
];

test.each(VARIANTS)("cdk-nag finds nothing in %s that has no reason", (_, context) => {
  const check = (app) => Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  expect(() => synthesise(context, check)).not.toThrow();
});

test("cdk-nag does fail a stack with a fault", () => {
  const spoil = (app, stack) => {
    new Queue(stack, "Plain");
    Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  };
  expect(() => synthesise({}, spoil)).toThrow(/validation/i);
});

test.each(VARIANTS)("cfn-lint finds nothing in %s", (_, context) => {
  const { status, stdout } = spawnSync(join(process.env.XTA_TEST_PYTHON, "cfn-lint"), ["--region", "us-east-1"], {
    input: JSON.stringify(synthesise(context)),
    env: { AWS_EC2_METADATA_DISABLED: "true" },
    encoding: "utf8",
  });
  expect([stdout.trim(), status]).toEqual(["", 0]);
});

test("the data outlives the stack, and what fails is kept and reported", () => {
  const { ofType } = resolveTemplate(synthesise());
  expect(ofType("DynamoDB::Table")).toMatchObject([
    {
      DeletionPolicy: "Retain",
      Properties: { PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true } },
    },
  ]);
  const properties = (type) => ofType(type).map(({ Properties }) => Properties);
  const kept = properties("Lambda::EventInvokeConfig").filter((one) => one.DestinationConfig?.OnFailure);
  expect(kept.map(({ FunctionName }) => FunctionName)).toEqual(["evaluate", "tick"]);
  const [{ Targets }] = properties("Events::Rule").filter(({ EventPattern }) => EventPattern);
  expect(Targets[0].DeadLetterConfig.Arn).toBe(kept[0].DestinationConfig.OnFailure.Destination);
  expect(properties("Logs::LogGroup").map(({ RetentionInDays }) => RetentionInDays)).toEqual(Array(6).fill(30));
  const limits = properties("ApiGatewayV2::Stage").map((stage) => stage.DefaultRouteSettings.ThrottlingRateLimit);
  expect(limits).toEqual([200, 200]);
  const [{ name: topic }] = ofType("SNS::Topic");
  expect(properties("CloudWatch::Alarm").map(({ AlarmActions }) => AlarmActions)).toEqual(Array(5).fill([topic]));
});

test("nothing but IAM leads to the admin function", () => {
  const invokable = resolveTemplate(synthesise())
    .ofType("Lambda::Permission")
    .map(({ Properties }) => Properties.FunctionName.split(":").at(-1));
  expect(new Set(invokable)).toEqual(new Set(["api", "doorbell", "evaluate", "sweep"]));
});

test("the built construct goes twice into a stack of the user's own", async () => {
  const build = process.env.XTA_TEST_BUILD;
  const { Automations } = await import(pathToFileURL(join(build, "construct.js")).href);
  const app = new App({ outdir: join(build, "cdk.out") });
  const stack = new Stack(app, "Mine");
  for (const id of ["One", "Two"]) new Automations(stack, id, { bundles: join(build, "functions") });
  const { Resources } = app.synth().getStackArtifact("Mine").template;
  const names = Object.values(Resources).flatMap(({ Type, Properties }) =>
    /EventBus|ScheduleGroup/.test(Type) ? [Type + Properties.Name] : [],
  );
  expect(new Set(names).size).toBe(4);
});
