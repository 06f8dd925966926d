import {
  CreateScheduleCommand,
  type CreateScheduleCommandInput,
  DeleteScheduleCommand,
  type DeleteScheduleCommandInput,
  type ListSchedulesCommandInput,
  paginateListSchedules,
  SchedulerClient,
} from "@aws-sdk/client-scheduler";
import { CLIENT } from "../client.ts";

export function connect() {
  const client = new SchedulerClient(CLIENT);
  return {
    createSchedule: (input: CreateScheduleCommandInput) => client.send(new CreateScheduleCommand(input)),
    deleteSchedule: (input: DeleteScheduleCommandInput) => client.send(new DeleteScheduleCommand(input)),
    listSchedules: (input: ListSchedulesCommandInput) => paginateListSchedules({ client, pageSize: 100 }, input),
  };
}
