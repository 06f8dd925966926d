import type { AttributeValue } from "@aws-sdk/client-dynamodb";
import { Refusal } from "../protocol/refusal.ts";
import { STORE_FORMAT, TABLE } from "./table.ts";

/** A kind of record: how it is keyed, when it is next due, and when it may go. */
export interface Kind<T> {
  name: string;
  /** A workspace's records of this kind share a partition, and so can be listed. */
  listed?: boolean;
  due?(record: T, workspace: string): { lane: string; at: number } | undefined;
  expires?(record: T): number | undefined;
}

export type Item = Record<string, AttributeValue>;

/** A record as last seen in the table. Each write has a version that no other write shares. */
export interface Seen<T> {
  record: T;
  version: string;
  length: number;
}

const { partitionKey, sortKey, dueIndex } = TABLE;

export const partitionOf = (kind: Kind<never>, workspace: string) => `${kind.name}/${workspace}`;

export function keyOf(kind: Kind<never>, workspace: string, id: string): Item {
  const partition = partitionOf(kind, workspace);
  return { [partitionKey]: { S: kind.listed ? partition : `${partition}/${id}` }, [sortKey]: { S: id } };
}

export const addressOf = (item: Item) => ({
  workspace: item[partitionKey]?.S?.split("/")[1] ?? "",
  id: item[sortKey]?.S ?? "",
});

/** The record is one JSON string, which spares users' data DynamoDB's limits on nesting, numbers and empty keys. */
export function encode<T>(kind: Kind<T>, workspace: string, id: string, record: T, version: string): Item {
  const item = keyOf(kind, workspace, id);
  item.format = { N: String(STORE_FORMAT) };
  item.rev = { S: version };
  item.body = { S: JSON.stringify(record) };
  const [due, expires] = [kind.due?.(record, workspace), kind.expires?.(record)];
  if (due) {
    item[dueIndex.partitionKey] = { S: due.lane };
    item[dueIndex.sortKey] = { N: String(Math.ceil(due.at)) };
  }
  if (expires) item[TABLE.ttl] = { N: String(Math.ceil(expires / 1000)) };
  return item;
}

export function decode<T>(item: Item): Seen<T> {
  const [format, body] = [Number(item.format?.N), item.body?.S ?? ""];
  if (format !== STORE_FORMAT) {
    throw new Refusal(
      "internal",
      `The store holds data of format ${format}, and this xta reads format ${STORE_FORMAT}. Upgrade xta.`,
    );
  }
  return { record: JSON.parse(body), version: item.rev?.S ?? "", length: body.length };
}
