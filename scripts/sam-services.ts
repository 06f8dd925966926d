import { randomUUID } from "node:crypto";
import type { CreateScheduleCommandInput } from "@aws-sdk/client-scheduler";
import type { Detail } from "../lib/aws/bus.ts";
import { openDynamo } from "../lib/local/embedded-dynamo.ts";
import { awsError, type Call } from "./sam-server.ts";

/** What SAM does not provide: the table, on the embedded store, and a bus and a Scheduler that hold what they get. */
export async function openServices(folder: string) {
  const store = await openDynamo(folder);
  const busEvents: { detail: Detail }[] = [];
  const schedules = new Map<string, CreateScheduleCommandInput>();

  async function answer({ operation, input }: Call): Promise<unknown> {
    switch (operation) {
      case "GetItem":
      case "BatchGetItem":
      case "PutItem":
      case "DeleteItem":
      case "Query":
        return store.dynamo(operation, input);
      case "PutEvents":
        for (const { Detail } of input.Entries) busEvents.push({ detail: JSON.parse(Detail) });
        return { FailedEntryCount: 0, Entries: input.Entries.map(() => ({ EventId: randomUUID() })) };
      case "CreateSchedule":
        if (schedules.has(input.Name)) throw awsError("ConflictException");
        schedules.set(input.Name, input);
        return {};
      case "DeleteSchedule":
        if (!schedules.delete(input.Name)) throw awsError("ResourceNotFoundException");
        return {};
      case "ListSchedules":
        return { Schedules: [...schedules.values()].filter(({ Name }) => Name?.startsWith(input.NamePrefix)) };
      case "PostToConnection":
        throw awsError("GoneException");
      case "ReceiveMessage":
        return {};
      default:
        throw awsError("UnknownOperationException", `There is no local stand-in for ${operation}.`);
    }
  }

  return { answer, busEvents, schedules, close: store.close };
}
