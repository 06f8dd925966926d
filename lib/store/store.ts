import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { QueryCommandInput } from "@aws-sdk/client-dynamodb";
import pMap from "p-map";
import { Refusal } from "../protocol/refusal.ts";
import { addressOf, decode, encode, type Item, type Kind, keyOf, partitionOf, type Seen } from "./item.ts";
import { type Dynamo, TABLE } from "./table.ts";

const ATTEMPTS = 24;
const REMEMBERED = { records: 1024, length: 8192 };

/** Gives the next record, or undefined to leave it. It may be called more than once, and must not alter its argument. */
export type Change<T> = (current: T | undefined) => T | undefined;

interface Job<T> extends PromiseWithResolvers<T | undefined> {
  change: Change<T>;
}

const backOff = (attempt: number) => sleep(Math.random() * Math.min(400, 2 ** attempt));
const overloaded = () => new Refusal("unavailable", "The store is too busy. Try again.");

/** Records in DynamoDB. Every read but `due` is consistent, and every write is one compare-and-set on one item. */
export class Store {
  readonly #dynamo: Dynamo;
  readonly #table: string;
  /** Only ever a guess at what an update will find: the write's condition checks it. */
  readonly #seen = new Map<string, Seen<unknown>>();
  /** Kinds for which a guess has been wrong: other processes write them, and a read costs less than a failed write. */
  readonly #shared = new Set<string>();
  readonly #waiting = new Map<string, Job<never>[]>();

  constructor(dynamo: Dynamo, table: string) {
    this.#dynamo = dynamo;
    this.#table = table;
  }

  async get<T>(kind: Kind<T>, workspace: string, id: string): Promise<T | undefined> {
    return (await this.#read(kind, workspace, id))?.record;
  }

  /** The records that exist, in the order of `ids`. */
  async getMany<T>(kind: Kind<T>, workspace: string, ids: string[]): Promise<T[]> {
    const unique = [...new Set(ids)];
    const found = new Map<string, T>();
    const batches = Array.from({ length: Math.ceil(unique.length / 100) }, (_, index) =>
      unique.slice(index * 100, index * 100 + 100),
    );
    const fetch = async (batch: string[]) => {
      let keys = batch.map((id) => keyOf(kind, workspace, id));
      for (let attempt = 0; keys.length; attempt++) {
        if (attempt === ATTEMPTS) throw overloaded();
        if (attempt) await backOff(attempt);
        const reply = await this.#dynamo("BatchGetItem", {
          RequestItems: { [this.#table]: { Keys: keys, ConsistentRead: true } },
        });
        for (const item of reply.Responses?.[this.#table] ?? []) found.set(addressOf(item).id, decode<T>(item).record);
        keys = reply.UnprocessedKeys?.[this.#table]?.Keys ?? [];
      }
    };
    await pMap(batches, fetch, { concurrency: 4 });
    return unique.flatMap((id) => (found.has(id) ? [found.get(id) as T] : []));
  }

  async list<T>(kind: Kind<T>, workspace: string): Promise<Map<string, T>> {
    const items = await this.#query({
      ConsistentRead: true,
      KeyConditionExpression: `${TABLE.partitionKey} = :partition`,
      ExpressionAttributeValues: { ":partition": { S: partitionOf(kind, workspace) } },
    });
    return new Map(items.map((item) => [addressOf(item).id, decode<T>(item).record]));
  }

  /** What is due in a lane by `upTo`, earliest first. On AWS this can lag a moment behind the writes. */
  async due(lane: string, upTo = Number.MAX_SAFE_INTEGER) {
    const { name, partitionKey, sortKey } = TABLE.dueIndex;
    const items = await this.#query({
      IndexName: name,
      KeyConditionExpression: `${partitionKey} = :lane AND ${sortKey} <= :upTo`,
      ExpressionAttributeValues: { ":lane": { S: lane }, ":upTo": { N: String(upTo) } },
    });
    return items.map((item) => ({ ...addressOf(item), at: Number(item[sortKey]?.N) }));
  }

  /** Stores a record unless there is one, and gives the one that is then stored. */
  async create<T>(kind: Kind<T>, workspace: string, id: string, record: T): Promise<T> {
    return (await this.update(kind, workspace, id, (current) => (current ? undefined : record), "new")) as T;
  }

  /**
   * Applies a change atomically, and gives the record as it then was. Changes of one record that meet
   * in this process share a write. Expecting a `new` record saves the read before the first attempt.
   */
  update<T>(kind: Kind<T>, workspace: string, id: string, change: Change<T>, expect?: "new"): Promise<T | undefined> {
    const name = nameOf(kind, workspace, id);
    const job = { change, ...Promise.withResolvers<T | undefined>() };
    const queue = this.#waiting.get(name) as Job<T>[] | undefined;
    if (queue) queue.push(job);
    else void this.#drain(kind, workspace, id, [job], expect);
    return job.promise;
  }

  async remove(kind: Kind<never>, workspace: string, id: string) {
    this.#seen.delete(nameOf(kind, workspace, id));
    await this.#dynamo("DeleteItem", { TableName: this.#table, Key: keyOf(kind, workspace, id) });
  }

  async #drain<T>(kind: Kind<T>, workspace: string, id: string, queue: Job<T>[], expect?: "new") {
    const name = nameOf(kind, workspace, id);
    this.#waiting.set(name, queue as never);
    await undefined;
    while (queue.length) {
      const jobs = queue.splice(0, 100);
      try {
        const results = await this.#apply(kind, workspace, id, jobs, expect);
        for (const [index, job] of jobs.entries()) job.resolve(results[index]);
      } catch (error) {
        for (const job of jobs) job.reject(error);
      }
    }
    this.#waiting.delete(name);
  }

  async #apply<T>(kind: Kind<T>, workspace: string, id: string, jobs: Job<T>[], expect?: "new") {
    const name = nameOf(kind, workspace, id);
    let seen = (this.#shared.has(kind.name) ? undefined : this.#seen.get(name)) as Seen<T> | undefined;
    let guessed = seen !== undefined || expect === "new";
    if (!guessed) seen = await this.#read(kind, workspace, id);
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      let record = seen?.record;
      const results = jobs.map(({ change }) => (record = change(record) ?? record));
      const version = randomUUID().slice(-12);
      if (record === undefined || record === seen?.record) {
        if (!guessed) return results;
      } else {
        const item = encode(kind, workspace, id, record, version);
        if (await this.#put(item, seen?.version)) {
          this.#remember(name, { record, version, length: item.body?.S?.length ?? 0 });
          return results;
        }
        if (!guessed) await backOff(attempt);
        else if (seen) this.#shared.add(kind.name);
      }
      seen = await this.#read(kind, workspace, id);
      guessed = false;
      // The SDK repeats a write whose reply was lost, and the repeat fails against the first.
      if (seen?.version === version) return results;
    }
    throw overloaded();
  }

  async #put(item: Item, replaces: string | undefined) {
    const condition = replaces
      ? { ConditionExpression: "rev = :replaces", ExpressionAttributeValues: { ":replaces": { S: replaces } } }
      : { ConditionExpression: "attribute_not_exists(rev)" };
    try {
      await this.#dynamo("PutItem", { TableName: this.#table, Item: item, ...condition });
      return true;
    } catch (error) {
      if ((error as Error).name === "ConditionalCheckFailedException") return false;
      throw error;
    }
  }

  async #read<T>(kind: Kind<T>, workspace: string, id: string) {
    const { Item } = await this.#dynamo("GetItem", {
      TableName: this.#table,
      Key: keyOf(kind, workspace, id),
      ConsistentRead: true,
    });
    const seen = Item && decode<T>(Item);
    this.#remember(nameOf(kind, workspace, id), seen);
    return seen;
  }

  async #query(input: Omit<QueryCommandInput, "TableName">) {
    const items: Item[] = [];
    let start: Item | undefined;
    do {
      const page = await this.#dynamo("Query", { TableName: this.#table, ...input, ExclusiveStartKey: start });
      for (const item of page.Items ?? []) items.push(item);
      start = page.LastEvaluatedKey;
    } while (start);
    return items;
  }

  #remember(name: string, seen: Seen<unknown> | undefined) {
    this.#seen.delete(name);
    if (!seen || seen.length > REMEMBERED.length) return;
    this.#seen.set(name, seen);
    if (this.#seen.size > REMEMBERED.records) this.#seen.delete(this.#seen.keys().next().value as string);
  }
}

const nameOf = (kind: Kind<never>, workspace: string, id: string) => `${kind.name}/${workspace}/${id}`;
