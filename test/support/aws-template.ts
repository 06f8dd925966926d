import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { App } from "aws-cdk-lib";
import { createStack } from "../../infra/stack.ts";
import { FUNCTIONS } from "../../lib/aws/settings.ts";
import { LOCAL_TABLE } from "../../lib/local/embedded-dynamo.ts";

const ACCOUNT = "123456789012";
export const arn = (service, resource) =>
  `arn:aws:${service}:${service === "iam" ? "" : "us-east-1"}:${ACCOUNT}:${resource}`;

/** The stack's template, with empty folders for bundles. `prepare` gets the app before it is synthesised. */
export function synthesise(context = {}, prepare = (_app, _stack) => {}) {
  const folder = mkdtempSync(join(tmpdir(), "xta-synth-"));
  try {
    for (const name of FUNCTIONS) mkdirSync(join(folder, "bundles", name), { recursive: true });
    const flags = JSON.parse(readFileSync("cdk.json", "utf8")).context;
    const app = new App({
      outdir: join(folder, "out"),
      context: { ...flags, bundles: join(folder, "bundles"), ...context },
    });
    const stack = createStack(app);
    prepare(app, stack);
    return app.synth().getStackArtifact(stack.artifactId).template;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

const PSEUDO = {
  "AWS::Partition": "aws",
  "AWS::Region": "us-east-1",
  "AWS::AccountId": ACCOUNT,
  "AWS::URLSuffix": "invalid",
};
const ARNS = {
  "AWS::DynamoDB::Table": (name) => arn("dynamodb", `table/${name}`),
  "AWS::Events::EventBus": (name) => arn("events", `event-bus/${name}`),
  "AWS::Events::Rule": (name) => arn("events", `rule/${name}`),
  "AWS::IAM::Role": (name) => arn("iam", `role/${name}`),
  "AWS::Lambda::Function": (name) => arn("lambda", `function:${name}`),
  "AWS::Logs::LogGroup": (name) => arn("logs", `log-group:${name}:*`),
  "AWS::Scheduler::ScheduleGroup": (name) => arn("scheduler", `schedule-group/${name}`),
  "AWS::SQS::Queue": (name) => arn("sqs", name),
};

/** The template's resources as CloudFormation would resolve them, with `endpoint` as the host of every URL. */
export function resolveTemplate({ Resources }, endpoint = "http://127.0.0.1") {
  const nameOf = (id) => {
    const { Type, Properties } = Resources[id];
    if (Type === "AWS::Lambda::Function") return Properties.Description.split(": ")[1];
    if (Type === "AWS::DynamoDB::Table") return LOCAL_TABLE;
    return /EventBus|ScheduleGroup/.test(Type) ? Properties.Name : id;
  };
  const resolve = (value) => {
    if (Array.isArray(value)) return value.map(resolve);
    if (typeof value !== "object") return value;
    const { Ref, "Fn::GetAtt": attribute, "Fn::Join": join } = value;
    if (Ref) return PSEUDO[Ref] ?? (Resources[Ref].Type === "AWS::SQS::Queue" ? `${endpoint}/${Ref}` : nameOf(Ref));
    if (attribute) return attribute[1] === "Arn" ? ARNS[Resources[attribute[0]].Type](nameOf(attribute[0])) : endpoint;
    if (join) return resolve(join[1]).join(join[0]);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolve(item)]));
  };
  const all = Object.keys(Resources).map((id) => ({ name: nameOf(id), ...resolve(Resources[id]) }));
  const ofType = (type) => all.filter(({ Type }) => Type === `AWS::${type}`);
  return {
    ofType,
    lambda: (name) => ofType("Lambda::Function").find((one) => one.name === name).Properties,
    role: (roleArn) => ofType("IAM::Role").find(({ name }) => roleArn.endsWith(`/${name}`)).Properties,
    /** A role's rights, one for each action and resource. */
    grantsOf: (roleArn) =>
      ofType("IAM::Policy")
        .filter(({ Properties }) => Properties.Roles.includes(roleArn.split("/").at(-1)))
        .flatMap(({ Properties }) => Properties.PolicyDocument.Statement)
        .flatMap(({ Action, Resource, Condition, Effect }) =>
          [Action]
            .flat()
            .flatMap((action) => [Resource].flat().map((resource) => ({ action, resource, Condition, Effect }))),
        ),
  };
}
