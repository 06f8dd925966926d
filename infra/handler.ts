import { existsSync } from "node:fs";
import { join } from "node:path";
import { Duration, RemovalPolicy } from "aws-cdk-lib";
import { PolicyStatement, Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import * as lambda from "aws-cdk-lib/aws-lambda";
import { LogGroup, type RetentionDays } from "aws-cdk-lib/aws-logs";
import { Construct } from "constructs";
import type { FunctionName, Setting } from "../lib/aws/settings.ts";

/** The use of one resource: the rights to it, and the settings by which a function finds it. */
export interface Access {
  actions: string[];
  resources: string[];
  conditions?: Record<string, unknown>;
  settings?: Partial<Record<Setting, string>>;
}

export interface HandlerProps {
  bundles: string;
  memorySize: number;
  logRetention: RetentionDays;
  seconds: number;
  functionName?: string;
}

/** One function with its own role and log group. It can do nothing but log until it is given access. */
export class Handler extends Construct {
  readonly function: lambda.Function;

  constructor(scope: Construct, name: FunctionName, props: HandlerProps) {
    super(scope, name);
    const bundle = join(props.bundles, name);
    if (!existsSync(bundle)) throw new Error(`There is no bundle at ${bundle}. Run \`npm run build\` first.`);
    const logGroup = new LogGroup(this, "Logs", {
      retention: props.logRetention,
      removalPolicy: RemovalPolicy.DESTROY,
    });
    const role = new Role(this, "Role", { assumedBy: new ServicePrincipal("lambda.amazonaws.com") });
    this.function = new lambda.Function(this, "Function", {
      functionName: props.functionName,
      description: `xiantong automations: ${name}`,
      runtime: lambda.Runtime.NODEJS_24_X,
      architecture: lambda.Architecture.ARM_64,
      code: lambda.Code.fromAsset(bundle),
      handler: "index.handler",
      memorySize: props.memorySize,
      timeout: Duration.seconds(props.seconds),
      role,
      logGroup,
      loggingFormat: lambda.LoggingFormat.JSON,
      applicationLogLevelV2: lambda.ApplicationLogLevel.INFO,
      // Lambda's own lines for each invocation would be most of the log, and of its bill.
      systemLogLevelV2: lambda.SystemLogLevel.WARN,
    });
    this.allow({ actions: ["logs:CreateLogStream", "logs:PutLogEvents"], resources: [logGroup.logGroupArn] });
  }

  allow(...accesses: Access[]) {
    for (const { settings = {}, ...statement } of accesses) {
      this.function.addToRolePolicy(new PolicyStatement(statement));
      for (const [name, value] of Object.entries(settings)) this.function.addEnvironment(name, value);
    }
  }
}
