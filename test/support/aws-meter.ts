import type { World } from "./aws-world.ts";

/** Dollars a million, in us-east-1. */
export const PRICES = {
  "HTTP requests": 1,
  "bus events": 1,
  "Scheduler ticks": 1,
  "WebSocket messages": 1,
  "connection minutes": 0.25,
  "write units": 0.625,
  "read units": 0.125,
  invocations: 0.2,
  "GB-seconds": 13.3,
};

/** No Lambda has been timed, so a duration is assumed: this much an invocation, and this much a call to AWS. */
const ASSUMED = { invocationMs: 10, callMs: 6 };

const sizeOf = (item = {}) =>
  Object.entries(item).reduce(
    (sum, [name, { S, N }]) =>
      sum + name.length + (S === undefined ? Math.ceil(N.length / 2) + 1 : Buffer.byteLength(S)),
    0,
  );
const units = (bytes, each) => Math.max(1, Math.ceil(bytes / each));
const indexKey = (item) => item?.lane && `${item.lane.S} ${item.dueAt.N}`;

/** Counts what AWS would bill for a world's calls, by its published rules. */
export function meter(world: World) {
  const counted = { write: 0, read: 0 };
  const write = async (input, answer) => {
    const { pk, sk } = input.Item ?? input.Key;
    const { Item: old } = await world.services.answer({
      operation: "GetItem",
      input: { TableName: input.TableName, Key: { pk, sk } },
    });
    // A failed condition is billed too, but leaves the index alone.
    counted.write += units(Math.max(sizeOf(old), sizeOf(input.Item)), 1024);
    const reply = await answer(input);
    const [before, after] = [indexKey(old), indexKey(input.Item)];
    if (before !== after) counted.write += [before, after].filter(Boolean).length;
    return reply;
  };
  const read = (cost) => async (input, answer) => {
    const reply = await answer(input);
    counted.read += cost(reply, input);
    return reply;
  };
  const sum = (list, weigh) => list.reduce((total, item) => total + weigh(item), 0);
  world.faults = {
    PutItem: write,
    DeleteItem: write,
    GetItem: read(({ Item }) => units(sizeOf(Item), 4096)),
    BatchGetItem: read(({ Responses }) => sum(Object.values(Responses).flat(), (item) => units(sizeOf(item), 4096))),
    Query: read(({ Items }, { ConsistentRead }) => units(sum(Items, sizeOf), 4096) * (ConsistentRead ? 1 : 0.5)),
  };

  /** The units of `work`, divided by `count`. */
  return async (count: number, work: () => Promise<unknown>, connectionMinutes = 0) => {
    Object.assign(world, { calls: [], invocations: [], log: "" });
    Object.assign(counted, { write: 0, read: 0 });
    await work();
    const { invocations, calls } = world;
    const invoked = (name) => invocations.filter((one) => one === name).length;
    const entries = world.callsOf("PutEvents").flatMap(({ input }) => input.Entries);
    const seconds = (invocations.length * ASSUMED.invocationMs + calls.length * ASSUMED.callMs) / 1000;
    const totals: Record<keyof typeof PRICES, number> = {
      "HTTP requests": invoked("api"),
      "bus events": sum(entries, ({ Detail }) => units(Buffer.byteLength(Detail) + 50, 65_536)),
      "Scheduler ticks": invoked("tick"),
      "WebSocket messages": world.callsOf("PostToConnection").length + invoked("doorbell"),
      "connection minutes": connectionMinutes,
      "write units": counted.write,
      "read units": counted.read,
      invocations: invocations.length,
      "GB-seconds": (seconds * world.stack.lambda("api").MemorySize) / 1024,
    };
    const each = Object.entries(totals).map(([name, total]) => [name, total / count] as const);
    return {
      units: Object.fromEntries(each),
      dollarsAMillion: sum(each, ([name, amount]) => amount * PRICES[name]),
      logBytes: Buffer.byteLength(world.log) / count,
    };
  };
}
