import type { ScanCommandOutput } from "@aws-sdk/client-dynamodb";
import { TABLE } from "../store/table.ts";
import { type EmbeddedDynamo, LOCAL_TABLE } from "./embedded-dynamo.ts";

/** Deletes the items whose TTL has passed, which DynamoDB does by itself and dynalite does not. */
export async function deleteExpired({ call, compact }: EmbeddedDynamo, now: number) {
  const expired = `${TABLE.ttl} < :now`;
  const common = () => ({
    TableName: LOCAL_TABLE,
    ExpressionAttributeValues: { ":now": { N: String(Math.floor(now / 1000)) } },
  });
  let deleted = 0;
  let start: ScanCommandOutput["LastEvaluatedKey"];
  do {
    const page: ScanCommandOutput = await call("Scan", {
      ...common(),
      FilterExpression: expired,
      ProjectionExpression: `${TABLE.partitionKey}, ${TABLE.sortKey}`,
      ExclusiveStartKey: start,
      Limit: 200,
    });
    // The condition spares an item that has been written again since the scan.
    const outcomes = await Promise.allSettled(
      (page.Items ?? []).map((Key) => call("DeleteItem", { ...common(), Key, ConditionExpression: expired })),
    );
    deleted += outcomes.filter(({ status }) => status === "fulfilled").length;
    start = page.LastEvaluatedKey;
  } while (start);
  if (deleted) await compact();
  return deleted;
}
