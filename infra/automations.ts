import { join } from "node:path";
import { Duration, Stack } from "aws-cdk-lib";
import { HttpApi, HttpMethod, WebSocketApi, WebSocketStage } from "aws-cdk-lib/aws-apigatewayv2";
import { HttpLambdaIntegration, WebSocketLambdaIntegration } from "aws-cdk-lib/aws-apigatewayv2-integrations";
import type { ITable } from "aws-cdk-lib/aws-dynamodb";
import { EventBus, Rule, Schedule } from "aws-cdk-lib/aws-events";
import { LambdaFunction } from "aws-cdk-lib/aws-events-targets";
import type { Function as Lambda } from "aws-cdk-lib/aws-lambda";
import { SqsDestination } from "aws-cdk-lib/aws-lambda-destinations";
import { RetentionDays } from "aws-cdk-lib/aws-logs";
import type { Topic } from "aws-cdk-lib/aws-sns";
import { Queue, QueueEncryption } from "aws-cdk-lib/aws-sqs";
import { Construct } from "constructs";
import { BUS_EVENT, type FunctionName } from "../lib/aws/settings.ts";
import { TABLE } from "../lib/store/table.ts";
import { Alarms } from "./alarms.ts";
import { exempt } from "./exemptions.ts";
import { type Access, Handler } from "./handler.ts";
import { Schedules } from "./schedules.ts";
import { createTable } from "./table.ts";

export interface AutomationsProps {
  /**
   * A table that this construct once made, or one restored from it.
   * @default a new table, which outlives the stack and has point-in-time recovery
   */
  readonly table?: ITable;
  /**
   * A custom domain that you have mapped to `doorbellStage`, such as `wss://bell.example.com`.
   * Runners connect to it, and the functions ring through it.
   * @default the stage's own URL
   */
  readonly doorbellUrl?: string;
  /**
   * Where each API starts to answer 429. Bursts may be twice this.
   * @default 200
   */
  readonly requestsPerSecond?: number;
  /**
   * Each function's memory, in MB.
   * @default 512
   */
  readonly memorySize?: number;
  /** @default one month */
  readonly logRetention?: RetentionDays;
  /**
   * The name of the function that `xta cloud` calls.
   * @default a generated name, to be given to `xta cloud` as `--function`
   */
  readonly adminFunctionName?: string;
  /**
   * The folder that holds the functions' bundles.
   * @default the package's own build
   */
  readonly bundles?: string;
}

/** The xiantong automations service: its API, bus, schedules, table, doorbell and alarms. */
export class Automations extends Construct {
  /** Serves the API and the console. `xta login` takes its `apiEndpoint`. */
  readonly api: HttpApi;
  readonly doorbellStage: WebSocketStage;
  /** Where runners are told to listen. */
  readonly doorbellUrl: string;
  readonly table: ITable;
  /** Events and ticks that could not be handled, kept for 14 days. `xta cloud replay` empties it. */
  readonly deadLetters: Queue;
  /** Every alarm is published here. It has no subscriber until you add one. */
  readonly alarmTopic: Topic;
  /** Whoever may invoke `admin` can make an admin token for any workspace. */
  readonly functions: Record<FunctionName, Lambda>;

  constructor(scope: Construct, id: string, props: AutomationsProps = {}) {
    super(scope, id);
    const { requestsPerSecond = 200, memorySize = 512, logRetention = RetentionDays.ONE_MONTH } = props;
    if (!Number.isInteger(requestsPerSecond) || requestsPerSecond < 1)
      throw new Error("requestsPerSecond must be a whole number, 1 or more.");
    // This file lies one folder down both as source and once built.
    const bundles = props.bundles ?? join(import.meta.dirname, "..", "dist", "functions");
    const handler = (name: FunctionName, seconds: number, functionName?: string) =>
      new Handler(this, name, { bundles, memorySize, logRetention, seconds, functionName });
    const [api, doorbell] = [handler("api", 29), handler("doorbell", 10)];
    const [evaluate, tick, sweep] = [handler("evaluate", 60), handler("tick", 60), handler("sweep", 120)];
    const admin = handler("admin", 90, props.adminFunctionName);
    this.functions = {
      api: api.function,
      evaluate: evaluate.function,
      tick: tick.function,
      sweep: sweep.function,
      doorbell: doorbell.function,
      admin: admin.function,
    };

    this.table = props.table ?? createTable(this);
    this.deadLetters = new Queue(this, "DeadLetters", {
      retentionPeriod: Duration.days(14),
      // Longer than a replay can hold a letter.
      visibilityTimeout: Duration.minutes(2),
      encryption: QueueEncryption.SQS_MANAGED,
      enforceSSL: true,
    });

    const throttle = { rateLimit: requestsPerSecond, burstLimit: 2 * requestsPerSecond };
    this.api = new HttpApi(this, "Api", { apiName: this.node.path, createDefaultStage: false });
    this.api.addStage("Stage", { stageName: "$default", autoDeploy: true, throttle });
    const integration = new HttpLambdaIntegration("Api", api.function);
    for (const path of ["/", "/{proxy+}"]) this.api.addRoutes({ path, methods: [HttpMethod.ANY], integration });

    const webSocketApi = new WebSocketApi(this, "Socket", {
      apiName: `${this.node.path}/doorbell`,
      connectRouteOptions: { integration: new WebSocketLambdaIntegration("Connect", doorbell.function) },
    });
    this.doorbellStage = new WebSocketStage(this, "SocketStage", {
      webSocketApi,
      stageName: "live",
      autoDeploy: true,
      throttle,
    });
    this.doorbellUrl = props.doorbellUrl ?? this.doorbellStage.url;

    const bus = new EventBus(this, "Bus");
    new Rule(this, "Matched", {
      eventBus: bus,
      eventPattern: { source: [BUS_EVENT.source], detailType: [BUS_EVENT.detailType] },
      targets: [new LambdaFunction(evaluate.function, { deadLetterQueue: this.deadLetters })],
    });
    const schedules = new Schedules(this, "Schedules", tick.function, this.deadLetters);
    // Rules and Scheduler invoke asynchronously, so their own dead-letter queues never see a handler's error.
    for (const each of [evaluate, tick])
      each.function.configureAsyncInvoke({ onFailure: new SqsDestination(this.deadLetters) });
    // The next sweep is the retry.
    new Rule(this, "EachMinute", {
      schedule: Schedule.rate(Duration.minutes(1)),
      targets: [new LambdaFunction(sweep.function, { retryAttempts: 0 })],
    });
    sweep.function.configureAsyncInvoke({ retryAttempts: 0, maxEventAge: Duration.minutes(1) });

    const { tableArn, tableName } = this.table;
    const records = (actions: string[], kind?: string): Access => ({
      actions: actions.map((action) => `dynamodb:${action}`),
      resources: [tableArn],
      conditions: kind ? { "ForAllValues:StringLike": { "dynamodb:LeadingKeys": [`${kind}/*`] } } : undefined,
      settings: { XTA_TABLE: tableName },
    });
    const dueIndex = { actions: ["dynamodb:Query"], resources: [`${tableArn}/index/${TABLE.dueIndex.name}`] };
    const engine: Access[] = [
      records(["GetItem", "BatchGetItem", "Query", "PutItem", "DeleteItem"]),
      { actions: ["events:PutEvents"], resources: [bus.eventBusArn], settings: { XTA_BUS: bus.eventBusName } },
      {
        actions: ["execute-api:ManageConnections"],
        resources: [
          Stack.of(this).formatArn({
            service: "execute-api",
            resource: webSocketApi.apiId,
            resourceName: `${this.doorbellStage.stageName}/POST/@connections/*`,
          }),
        ],
        settings: { XTA_DOORBELL_URL: this.doorbellUrl },
      },
    ];
    for (const each of [api, sweep]) each.allow(...engine, dueIndex, ...schedules.manage);
    evaluate.allow(...engine);
    tick.allow(...engine, schedules.remove);
    // A write whose reply was lost is settled by a read.
    doorbell.allow(records(["GetItem"], "token"), records(["GetItem", "PutItem"], "connection"));
    admin.allow(
      records(["GetItem", "PutItem"], "token"),
      {
        actions: ["sqs:ReceiveMessage", "sqs:DeleteMessage"],
        resources: [this.deadLetters.queueArn],
        settings: { XTA_DEAD_LETTER_URL: this.deadLetters.queueUrl, XTA_API_URL: this.api.apiEndpoint },
      },
      {
        actions: ["lambda:InvokeFunction"],
        resources: [evaluate.function.functionArn, tick.function.functionArn],
        settings: {
          XTA_EVALUATE_FUNCTION: evaluate.function.functionArn,
          XTA_TICK_FUNCTION: tick.function.functionArn,
        },
      },
    );

    const watched = { ...this.functions, api: this.api, deadLetters: this.deadLetters };
    this.alarmTopic = new Alarms(this, "Alarms", watched).topic;
    exempt(this);
  }
}
