import { createRequire } from "node:module";
import { Readable } from "node:stream";
import type { ClassicLevel } from "classic-level";
import { type Dynamo, TABLE } from "../store/table.ts";
import { Committer, type Write } from "./committer.ts";
import { conditionCache } from "./conditions.ts";

// These reach into dynalite, whose version is pinned for that reason. Its HTTP server is never started:
// it checks no credentials, so it gets no port at all.
const load = createRequire(import.meta.url);

export const LOCAL_TABLE = "automations";

type Callback<T = unknown> = (
  error: (Error & { body?: { __type: string; message: string } }) | null,
  result?: T,
) => void;

interface SubDb {
  get(key: string, done: Callback): void;
  put(key: string, value: unknown, done: Callback): void;
  del(key: string, done: Callback): void;
}

interface DynaliteStore {
  db: ClassicLevel<string, unknown>;
  getTable(name: string, done: Callback): void;
  getItemDb(table: string): SubDb;
  getIndexDb(type: string, table: string, index: string): SubDb;
}

const { partitionKey, sortKey, dueIndex } = TABLE;
const keySchema = (hash: string, range: string) => [
  { AttributeName: hash, KeyType: "HASH" },
  { AttributeName: range, KeyType: "RANGE" },
];

const DEFINITION = {
  TableName: LOCAL_TABLE,
  BillingMode: "PAY_PER_REQUEST",
  KeySchema: keySchema(partitionKey, sortKey),
  AttributeDefinitions: [partitionKey, sortKey, dueIndex.partitionKey, dueIndex.sortKey].map((name) => ({
    AttributeName: name,
    AttributeType: name === dueIndex.sortKey ? "N" : "S",
  })),
  GlobalSecondaryIndexes: [
    {
      IndexName: dueIndex.name,
      KeySchema: keySchema(dueIndex.partitionKey, dueIndex.sortKey),
      Projection: { ProjectionType: "KEYS_ONLY" },
    },
  ],
};

export interface EmbeddedDynamo {
  dynamo: Dynamo;
  /** Any of dynalite's operations, for the host's own housekeeping. */
  call<T>(operation: string, input: object): Promise<T>;
  /** Gives the room of deleted items back to the disk. */
  compact(): Promise<void>;
  close(): Promise<void>;
}

/** In place of dynalite's own stream, which never closes its iterator. An open one keeps all old data on the disk. */
function valuesIn(db: DynaliteStore["db"], range: object) {
  const iterator = db.values({ ...range, highWaterMarkBytes: 1 << 18 });
  return new Readable({
    objectMode: true,
    read() {
      iterator.nextv(500).then(
        (values) => {
          for (const value of values.length ? values : [null]) this.push(value);
        },
        (error) => this.destroy(error),
      );
    },
    destroy: (error, done) => void iterator.close().then(() => done(error), done),
  });
}

/** dynalite on a folder, called in process. */
export async function openDynamo(folder: string): Promise<EmbeddedDynamo> {
  const store: DynaliteStore = load("dynalite/db/index.js").create({ path: folder, createTableMs: 0 });
  const { checkValidations, validateExpressions } = load("dynalite/validations/index.js");
  const conditionOf = conditionCache(validateExpressions);
  const { db } = store;
  // dynalite's wrapper of `close` cannot be undone, and the committer may have to open the store again.
  Reflect.deleteProperty(db, "close");
  Object.assign(db, { createValueStream: (range: object) => valuesIn(db, range) });
  await db.open();
  const committer = new Committer(db);
  const items = store.getItemDb(LOCAL_TABLE);
  const index = store.getIndexDb("Global", LOCAL_TABLE, dueIndex.name);
  const [itemPrefix, indexPrefix] = [`item-${LOCAL_TABLE}~`, `index-global~${LOCAL_TABLE}~${dueIndex.name}~`];

  /**
   * The store as one operation sees it. dynalite writes an item and its index entries one after another, and a
   * kill in between would hide an open run from the sweeper for good. Here they are one atomic batch.
   */
  function storeForOneCall(): DynaliteStore {
    const writes: Write[] = [];
    const write = (change: Write, done: Callback, isLast: boolean) => {
      writes.push(change);
      if (isLast) committer.commit(writes).then(() => done(null), done);
      else done(null);
    };
    const writing = (sub: SubDb, prefix: string, isLast: boolean): SubDb => ({
      ...sub,
      get(key, done) {
        let item: unknown;
        try {
          item = db.getSync(prefix + key);
        } catch (error) {
          return done(error as Error);
        }
        done(null, item);
      },
      put: (key, value, done) => write({ type: "put", key: prefix + key, value }, done, isLast),
      del: (key, done) => write({ type: "del", key: prefix + key }, done, isLast),
    });
    return {
      ...store,
      getTable: (_name, done) => done(null, DEFINITION),
      getItemDb: () => writing(items, itemPrefix, true),
      getIndexDb: () => writing(index, indexPrefix, false),
    };
  }

  const operations = new Map<
    string,
    {
      act: (store: DynaliteStore, input: object, done: Callback<never>) => void;
      rules: { types: object; custom: object };
    }
  >();
  const perform = <T>(operation: string, input: object) =>
    new Promise<T>((resolve, reject) => {
      const file = `${operation.charAt(0).toLowerCase()}${operation.slice(1)}.js`;
      const known = operations.get(file) ?? {
        act: load(`dynalite/actions/${file}`),
        rules: load(`dynalite/validations/${file}`),
      };
      operations.set(file, known);
      const done: Callback<T> = (error, result) => {
        if (!error) return resolve(result as T);
        reject(
          error.body ? Object.assign(new Error(error.body.message), { name: error.body.__type.split("#")[1] }) : error,
        );
      };
      const isConditional = "ConditionExpression" in input;
      const data = isConditional
        ? { ...input, ConditionExpression: undefined, ExpressionAttributeValues: undefined }
        : { ...input };
      checkValidations(data, known.rules.types, known.rules.custom, store);
      known.act(storeForOneCall(), isConditional ? { ...data, _condition: conditionOf(input as object) } : data, done);
    });

  const call = <T>(operation: string, input: object) =>
    committer.isDamaged ? committer.repair().then(() => perform<T>(operation, input)) : perform<T>(operation, input);

  return { dynamo: call, call, compact: () => db.compactRange("", "\xff"), close: () => db.close() };
}
