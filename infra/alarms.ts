import { Duration, Stack } from "aws-cdk-lib";
import type { HttpApi } from "aws-cdk-lib/aws-apigatewayv2";
import * as cloudwatch from "aws-cdk-lib/aws-cloudwatch";
import { SnsAction } from "aws-cdk-lib/aws-cloudwatch-actions";
import { PolicyStatement, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import { Topic } from "aws-cdk-lib/aws-sns";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import { Construct } from "constructs";

interface Watched {
  api: HttpApi;
  deadLetters: IQueue;
  evaluate: IFunction;
  sweep: IFunction;
}

/** Each alarm stands for something that does not mend by itself, and its description says what to do. */
export class Alarms extends Construct {
  readonly topic: Topic;

  constructor(scope: Construct, id: string, { api, deadLetters, evaluate, sweep }: Watched) {
    super(scope, id);
    this.topic = new Topic(this, "Topic", { enforceSSL: true });
    // The policy that enforces TLS replaces the default one, which is what let alarms publish.
    this.topic.addToResourcePolicy(
      new PolicyStatement({
        principals: [new ServicePrincipal("cloudwatch.amazonaws.com")],
        actions: ["sns:Publish"],
        resources: [this.topic.topicArn],
        conditions: { StringEquals: { "aws:SourceAccount": Stack.of(this).account } },
      }),
    );
    const alarm = (name: string, alarmDescription: string, props: Omit<cloudwatch.AlarmProps, "evaluationPeriods">) =>
      new cloudwatch.Alarm(this, name, {
        alarmDescription,
        evaluationPeriods: 1,
        treatMissingData: cloudwatch.TreatMissingData.NOT_BREACHING,
        ...props,
      }).addAlarmAction(new SnsAction(this.topic));

    alarm("DeadLetters", "Events or ticks could not be handled. Mend the cause, then run `xta cloud replay`.", {
      metric: deadLetters.metricApproximateNumberOfMessagesVisible(),
      threshold: 1,
    });
    alarm("ApiErrors", "The API is answering 5xx. See the api function's log, and Lambda's concurrency quota.", {
      metric: api.metricServerError({ statistic: "Sum" }),
      threshold: 5,
    });
    alarm("EventsLate", "Accepted events wait over five minutes. See the evaluate function's log and throttles.", {
      metric: evaluate.metric("AsyncEventAge", { statistic: "Maximum" }),
      threshold: Duration.minutes(5).toMilliseconds(),
    });
    alarm("SweepFailing", "The sweeper keeps failing, so schedules may be out of date. See its log.", {
      metric: sweep.metricErrors(),
      threshold: 3,
    });
    alarm("SweepSilent", "The sweeper is not running, so lost ticks and runs go unnoticed. See its rule.", {
      metric: sweep.metricInvocations({ period: Duration.minutes(15) }),
      threshold: 1,
      comparisonOperator: cloudwatch.ComparisonOperator.LESS_THAN_THRESHOLD,
      treatMissingData: cloudwatch.TreatMissingData.BREACHING,
    });
  }
}
