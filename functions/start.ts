import { Logger } from "@aws-lambda-powertools/logger";
import middy from "@middy/core";
import { awsEngine } from "../lib/aws/engine.ts";
import { type FunctionName, readSettings } from "../lib/aws/settings.ts";

/** What every function begins with. No event is ever logged: requests carry tokens and users' data. */
export function start(name: FunctionName) {
  const settings = readSettings(process.env);
  const logger = new Logger({ serviceName: name });
  const lambda = <Event, Result>(handler: (event: Event) => Promise<Result>) =>
    middy<Event, Result>((event: Event) => handler(event))
      .before(({ context }) => logger.appendKeys({ request: context.awsRequestId }))
      .onError(({ error }) => logger.error("[automations] the invocation failed", { error }));
  return { settings, engine: awsEngine(settings, logger), lambda };
}
