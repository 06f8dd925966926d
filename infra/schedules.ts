import { RemovalPolicy, Stack } from "aws-cdk-lib";
import { PolicyStatement, Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import { ScheduleGroup } from "aws-cdk-lib/aws-scheduler";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import { Construct } from "constructs";
import type { Access } from "./handler.ts";

const SCHEDULER = "scheduler.amazonaws.com";

/** The group, role and target of the automations' schedules. The schedules themselves are made at run time. */
export class Schedules extends Construct {
  /** The right to delete schedules. */
  readonly remove: Access;
  /** The rights to create, list and delete them. */
  readonly manage: Access[];

  constructor(scope: Construct, id: string, tick: IFunction, deadLetters: IQueue) {
    super(scope, id);
    const stack = Stack.of(this);
    // Deleting the group deletes its schedules. CDK would keep it.
    const group = new ScheduleGroup(this, "Group", { removalPolicy: RemovalPolicy.DESTROY });
    const role = new Role(this, "Role", {
      assumedBy: new ServicePrincipal(SCHEDULER, {
        conditions: { StringEquals: { "aws:SourceAccount": stack.account, "aws:SourceArn": group.scheduleGroupArn } },
      }),
    });
    role.addToPolicy(new PolicyStatement({ actions: ["lambda:InvokeFunction"], resources: [tick.functionArn] }));
    role.addToPolicy(new PolicyStatement({ actions: ["sqs:SendMessage"], resources: [deadLetters.queueArn] }));

    const resources = [
      stack.formatArn({ service: "scheduler", resource: "schedule", resourceName: `${group.scheduleGroupName}/*` }),
    ];
    this.remove = {
      actions: ["scheduler:DeleteSchedule"],
      resources,
      settings: { XTA_SCHEDULE_GROUP: group.scheduleGroupName },
    };
    this.manage = [
      this.remove,
      {
        actions: ["scheduler:CreateSchedule"],
        resources,
        settings: { XTA_TICK_FUNCTION: tick.functionArn, XTA_DEAD_LETTER_ARN: deadLetters.queueArn },
      },
      {
        actions: ["iam:PassRole"],
        resources: [role.roleArn],
        conditions: { StringEquals: { "iam:PassedToService": SCHEDULER } },
        settings: { XTA_SCHEDULER_ROLE: role.roleArn },
      },
      // This action cannot be scoped to a group.
      { actions: ["scheduler:ListSchedules"], resources: ["*"] },
    ];
  }
}
