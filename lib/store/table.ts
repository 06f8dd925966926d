import type * as sdk from "@aws-sdk/client-dynamodb";

/** The one table. The CDK construct and the local host both make it from this. */
export const TABLE = {
  partitionKey: "pk",
  sortKey: "sk",
  ttl: "expires",
  /** Sparse and keys-only: it holds just the items that something must still come back to. */
  dueIndex: { name: "due", partitionKey: "lane", sortKey: "dueAt" },
} as const;

/** Stamped on every item. A later format gets a migration in `decode`. */
export const STORE_FORMAT = 1;

interface Operations {
  GetItem: [sdk.GetItemCommandInput, Pick<sdk.GetItemCommandOutput, "Item">];
  BatchGetItem: [sdk.BatchGetItemCommandInput, Pick<sdk.BatchGetItemCommandOutput, "Responses" | "UnprocessedKeys">];
  PutItem: [sdk.PutItemCommandInput, unknown];
  DeleteItem: [sdk.DeleteItemCommandInput, unknown];
  Query: [sdk.QueryCommandInput, Pick<sdk.QueryCommandOutput, "Items" | "LastEvaluatedKey">];
}

export type Operation = keyof Operations;

/** One DynamoDB call: through the SDK on AWS, and straight into dynalite locally. An error's `name` is DynamoDB's. */
export type Dynamo = <O extends Operation>(operation: O, input: Operations[O][0]) => Promise<Operations[O][1]>;
