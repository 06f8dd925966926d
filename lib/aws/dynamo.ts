import {
  BatchGetItemCommand,
  DeleteItemCommand,
  DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  QueryCommand,
} from "@aws-sdk/client-dynamodb";
import type { Dynamo, Operation } from "../store/table.ts";
import { CLIENT } from "./client.ts";

const COMMANDS = {
  GetItem: GetItemCommand,
  BatchGetItem: BatchGetItemCommand,
  PutItem: PutItemCommand,
  DeleteItem: DeleteItemCommand,
  Query: QueryCommand,
} satisfies Record<Operation, unknown>;

export function sdkDynamo(): Dynamo {
  const client = new DynamoDBClient(CLIENT);
  return (operation, input) => client.send(new (COMMANDS[operation] as typeof GetItemCommand)(input as never));
}
