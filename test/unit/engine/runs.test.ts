import { expect, test } from "vitest";
import { deleteExpired } from "../../../lib/local/expiry.ts";
import { DAY, HOUR, MINUTE } from "../../../lib/protocol/limits.ts";
import { CALLER, engineBed } from "../../support/engine-bed.ts";

const OTHER = { runner: "server", claimToken: "b".repeat(16) };

async function bedWithRuns(entry, count) {
  const bed = await engineBed();
  await bed.save({ LabelAdd: [{ id: "a", ...entry }] }, { rateLimits: { LabelAdd: 10_000 } });
  await bed.call(
    "emit",
    Array.from({ length: count }, (_, i) => ({ type: "LabelAdd", data: { label: `n${i}` } })),
  );
  return Object.assign(bed, { ids: (await bed.offers()).map(({ id }) => id) });
}

test("a run is granted to one runner, and again to that one after a lost reply", async () => {
  await using bed = await bedWithRuns({}, 1);
  const [id] = bed.ids;
  const claims = await Promise.all([bed.claim(id), bed.claim(id, OTHER), bed.claim(id)]);
  expect(claims.map(({ result }) => result)).toEqual(["granted", "gone", "granted"]);
  await bed.finish(id, "failed", OTHER);
  expect(await bed.history()).toMatchObject([{ status: "running", runner: "laptop" }]);
});

test("a run whose runner vanished is lost within two minutes, is not offered again, and takes a late result", async () => {
  await using bed = await bedWithRuns({}, 1);
  const [id] = bed.ids;
  await bed.claim(id);
  for (let beat = 0; beat < 10; beat++) {
    bed.now += 15_000;
    await bed.call("report", { ...CALLER, beats: [{ id }] });
    await bed.sweep();
  }
  expect(await bed.history()).toMatchObject([{ status: "running" }]);
  bed.now += MINUTE;
  await bed.sweep();
  expect(await bed.history()).toMatchObject([{ status: "lost" }]);
  expect(await bed.offers(OTHER)).toEqual([]);
  expect((await bed.claim(id)).result).toBe("gone");
  await bed.finish(id);
  expect(await bed.history()).toMatchObject([{ status: "succeeded", error: null }]);
});

test("with overlap skip, a run that meets a running one leaves a record", async () => {
  await using bed = await bedWithRuns({ overlap: "skip" }, 3);
  const [first, second, third] = bed.ids;
  await bed.claim(first);
  expect((await bed.claim(second, OTHER)).result).toBe("gone");
  await bed.finish(first);
  expect((await bed.claim(third, OTHER)).result).toBe("granted");
  expect(await bed.call("getRun", { id: second })).toMatchObject({
    status: "skipped",
    error: expect.stringContaining(first),
  });
});

test("with overlap queue, runs go one at a time across runners, and a lost one frees the queue", async () => {
  await using bed = await bedWithRuns({ overlap: "queue" }, 2);
  const [first, second] = bed.ids;
  expect((await bed.claim(first)).event.data.label).toBe("n0");
  expect((await bed.claim(second, OTHER)).result).toBe("busy");
  bed.now += 2 * MINUTE;
  await bed.sweep();
  expect(bed.rings).toContainEqual(expect.objectContaining({ released: ["a"] }));
  expect((await bed.claim(second, OTHER)).result).toBe("granted");
});

test("a pinned run, and an agent event's run, are only for their own runner", async () => {
  await using bed = await engineBed();
  await bed.save({ LabelAdd: [{ id: "pinned", runner: "server" }], Stop: [{ id: "agent" }] });
  await bed.call("emit", [
    { type: "LabelAdd", runner: "laptop" },
    { type: "Stop", runner: "laptop" },
  ]);
  const [[mine], [theirs]] = [await bed.offers(), await bed.offers(OTHER)];
  expect([mine.automationId, theirs.automationId]).toEqual(["agent", "pinned"]);
  expect((await bed.claim(theirs.id)).result).toBe("gone");
});

test("cancelling ends a queued run at once, and reaches a running one through its heartbeat", async () => {
  await using bed = await bedWithRuns({}, 2);
  const [queued, running] = bed.ids;
  await bed.claim(running);
  expect((await bed.call("cancelRun", { id: queued })).status).toBe("cancelled");
  expect((await bed.claim(queued)).result).toBe("gone");
  await bed.call("cancelRun", { id: running });
  expect((await bed.call("report", { ...CALLER, beats: [{ id: running }] })).cancel).toEqual([running]);
  await bed.finish(running);
  await expect(bed.call("cancelRun", { id: running })).rejects.toThrow(/already ended/);
});

test("a run that waits is missed at its deadline, with what it waited for", async () => {
  await using bed = await bedWithRuns({ maxLateMinutes: 30 }, 1);
  await bed.call("report", { ...CALLER, holds: [{ id: bed.ids[0], reason: "an approval" }] });
  bed.now += 29 * MINUTE;
  await bed.sweep();
  expect(await bed.history()).toMatchObject([{ status: "waiting", error: "an approval" }]);
  bed.now += 2 * MINUTE;
  await bed.sweep();
  expect(await bed.history()).toMatchObject([{ status: "missed", error: expect.stringContaining("an approval") }]);
});

test("history keeps an automation's last 20 runs for good, and the store lets go of the rest", async () => {
  await using bed = await bedWithRuns({}, 30);
  for (const id of bed.ids) {
    bed.now++;
    await bed.claim(id);
    await bed.finish(id);
  }
  const kept = (await bed.history("a")).map(({ id }) => id);
  expect(kept).toEqual(bed.ids.slice(10).reverse());
  bed.now += 400 * DAY;
  await bed.sweep();
  expect(await deleteExpired(bed.embedded, bed.now)).toBeGreaterThanOrEqual(10);
  expect((await bed.history("a")).map(({ id }) => id)).toEqual(kept);
  await expect(bed.call("getRun", { id: bed.ids[0] })).rejects.toThrow(/no run/);

  await bed.emit("new");
  await bed.work();
  bed.now += 2 * HOUR;
  await bed.sweep();
  await deleteExpired(bed.embedded, bed.now);
  await expect(bed.call("getRun", { id: bed.ids[10] })).rejects.toThrow(/no run/);
  expect(await bed.history("a")).toHaveLength(20);
});

test("history keeps 1,000 runs in all", async () => {
  await using bed = await engineBed();
  await bed.save({ LabelAdd: Array.from({ length: 210 }, (_, i) => ({ id: `a${i}` })) });
  for (let i = 0; i < 5; i++) await bed.emit("x");
  const ids = (await bed.offers()).map(({ id }) => id);
  await Promise.all(ids.map((id) => bed.claim(id).then(() => bed.finish(id))));
  expect(ids).toHaveLength(1050);
  expect(await bed.history()).toHaveLength(1000);
});

test("an item of a later format is refused, not misread", async () => {
  await using bed = await bedWithRuns({}, 1);
  bed.intercept = async (_operation, _input, proceed) => {
    const reply = await proceed();
    return reply.Item ? { Item: { ...reply.Item, format: { N: "2" } } } : reply;
  };
  await expect(bed.call("getRun", { id: bed.ids[0] })).rejects.toThrow(/format 2.*Upgrade/);
});
