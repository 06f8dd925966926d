import { type CfnResource, Validations } from "aws-cdk-lib";
import type { Construct } from "constructs";
import type { Automations } from "./automations.ts";

/** Where the construct departs from cdk-nag's and cfn-lint's rules, and why. */
export function exempt(service: Automations) {
  const { api, doorbellStage, deadLetters, functions } = service;
  const acknowledge = (rule: string, scopes: Construct[], reason: string) => {
    for (const scope of scopes) Validations.of(scope).acknowledge({ id: `AwsSolutions-${rule}`, reason });
  };
  const ringing = [functions.api, functions.evaluate, functions.tick, functions.sweep];
  acknowledge(
    "IAM5",
    ringing.map(({ role }) => role as Construct),
    "Connection ids and schedule names are made at run time, and ListSchedules cannot be scoped to a group.",
  );
  acknowledge("L1", Object.values(functions), "Node 24 is the version that the bundles are built for and tested on.");
  acknowledge("SQS3", [deadLetters], "This is the dead-letter queue.");
  acknowledge(
    "APIG4",
    [api, doorbellStage.api],
    "The functions check a scoped token on each call. An authorizer would add an invocation, or a cache that outlives a revocation.",
  );
  acknowledge(
    "APIG1",
    [api, doorbellStage],
    "An inbound hook's path is its secret, and a WebSocket API's log needs a role that is set for the whole account.",
  );
  // CDK makes each function depend on its role, which the function's reference to it already implies.
  for (const { node } of Object.values(functions))
    (node.defaultChild as CfnResource).addMetadata("cfn-lint", { config: { ignore_checks: ["W3005"] } });
}
