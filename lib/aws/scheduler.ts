import type { Scheduler, Tick } from "../engine/engine.ts";
import { MINUTE } from "../protocol/limits.ts";
import { awsExpression } from "../schedule/aws-expression.ts";
import { lazy, unless } from "./client.ts";
import type { Settings } from "./settings.ts";

/** What a schedule sends to the tick function. */
export interface TickInput {
  workspace: string;
  name: string;
  time?: string;
}

/** A time that was not filled in is left out, and the tick then works from the clock. */
export function tickOf({ workspace, name, time = "" }: TickInput): Tick {
  const at = Date.parse(time);
  return { workspace, name, time: Number.isNaN(at) ? undefined : at - (at % MINUTE) };
}

export function eventBridgeScheduler(settings: Settings): Scheduler {
  const sdk = lazy(() => import("./sdk/scheduler.ts").then(({ connect }) => connect()));
  const group = () => ({ GroupName: settings("XTA_SCHEDULE_GROUP") });
  return {
    // A tick comes within 60 s of its minute.
    graceMs: 90_000,

    async create({ workspace, name }, schedule) {
      const { expression, timezone } = awsExpression(schedule);
      const input: TickInput = { workspace, name, time: "<aws.scheduler.scheduled-time>" };
      await (await sdk())
        .createSchedule({
          ...group(),
          Name: name,
          ScheduleExpression: expression,
          ScheduleExpressionTimezone: timezone,
          FlexibleTimeWindow: { Mode: "OFF" },
          ActionAfterCompletion: "DELETE",
          Target: {
            Arn: settings("XTA_TICK_FUNCTION"),
            RoleArn: settings("XTA_SCHEDULER_ROLE"),
            Input: JSON.stringify(input),
            DeadLetterConfig: { Arn: settings("XTA_DEAD_LETTER_ARN") },
            RetryPolicy: { MaximumEventAgeInSeconds: 3600, MaximumRetryAttempts: 10 },
          },
        })
        .catch(unless("ConflictException"));
    },

    async remove(name) {
      await (await sdk()).deleteSchedule({ ...group(), Name: name }).catch(unless("ResourceNotFoundException"));
    },

    async list(prefix) {
      const names: string[] = [];
      for await (const { Schedules = [] } of (await sdk()).listSchedules({ ...group(), NamePrefix: prefix }))
        names.push(...Schedules.flatMap(({ Name }) => Name ?? []));
      return names;
    },
  };
}
