import { type App, CfnOutput, Stack } from "aws-cdk-lib";
import { Table } from "aws-cdk-lib/aws-dynamodb";
import { EmailSubscription } from "aws-cdk-lib/aws-sns-subscriptions";
import { adminFunctionOf, DEFAULT_STACK } from "../lib/aws/settings.ts";
import { Automations } from "./index.ts";

/** The stack of `cdk deploy`. Its settings are CDK context values. */
export function createStack(app: App) {
  const setting = (name: string): string | undefined => app.node.tryGetContext(name);
  const stack = new Stack(app, setting("stackName") ?? DEFAULT_STACK, { description: "xiantong automations" });
  const [tableName, alarmEmail, rate] = ["tableName", "alarmEmail", "requestsPerSecond"].map(setting);
  const service = new Automations(stack, "Service", {
    table: tableName ? Table.fromTableName(stack, "ExistingTable", tableName) : undefined,
    adminFunctionName: adminFunctionOf(stack.stackName),
    doorbellUrl: setting("doorbellUrl"),
    requestsPerSecond: rate === undefined ? undefined : Number(rate),
    bundles: setting("bundles"),
  });
  if (alarmEmail) service.alarmTopic.addSubscription(new EmailSubscription(alarmEmail));
  const outputs = {
    ApiUrl: service.api.apiEndpoint,
    DoorbellUrl: service.doorbellUrl,
    AdminFunction: service.functions.admin.functionName,
    TableName: service.table.tableName,
    DeadLetterQueue: service.deadLetters.queueUrl,
    AlarmTopic: service.alarmTopic.topicArn,
  };
  for (const [name, value] of Object.entries(outputs)) new CfnOutput(stack, name, { value });
  return stack;
}
