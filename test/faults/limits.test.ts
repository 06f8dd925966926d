import { truncateSync } from "node:fs";
import { request } from "node:http";
import { Readable } from "node:stream";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createApp } from "../../lib/api/app.ts";
import { parseFile } from "../../lib/config/file.ts";
import { compileFile, fileIssues } from "../../lib/config/validate.ts";
import { ROUTES } from "../../lib/protocol/routes.ts";
import { eventOf, payloadOf } from "../../lib/runner/hook/payload.ts";
import { CALLER, engineBed } from "../support/engine-bed.ts";
import { Home } from "../support/home.ts";
import { post } from "../support/sink.ts";
import { sized } from "./scale.ts";

const CAPPED = { NODE_OPTIONS: "--max-old-space-size=160" };
/** Generous: it only has to tell a refusal from a hang. */
const QUICK = { timeout: 30_000 };
const actions = [{ type: "command", command: "echo hi" }];
const fileOf = (entry, event = "LabelAdd") => JSON.stringify({ automations: { [event]: [{ actions, ...entry }] } });

test.each([
  ["1,001 automations", JSON.stringify({ automations: { Stop: Array(1001).fill({ actions }) } }), /limit is 1000/],
  ["300,000 automations", `{"automations":{"Stop":[${Array(300_000).fill("{}")}]}}`, /limit is 1000/],
  ["a million brackets", "[".repeat(1_000_000), /levels deep/],
  ["a million commas", `{${",".repeat(1_000_000)}}`, /not JSON/],
  ["a long matcher", fileOf({ matcher: "(a".repeat(400_000) }), /500 characters/],
  ["100,000 bad actions", fileOf({ actions: Array(100_000).fill({ a: 1 }) }), /limit is 1000/],
  [
    "80,000 unknown keys and a bad value",
    fileOf({ enabled: 1, ...Object.fromEntries(Array.from({ length: 80_000 }, (_, i) => [`k${i}`, 1])) }),
    /true or false/,
  ],
  ["one key 100,000 times", `{"automations":{"Stop":[{${Array(100_000).fill('"name":1')}}]}}`, /stands twice/],
  ["a huge cron", fileOf({ cron: "1,".repeat(400_000) }, "SchedulerTick"), /cron/],
  [
    "a huge rule",
    fileOf({ rrule: "RRULE:FREQ=MINUTELY;BYMONTH=2;BYMONTHDAY=30\n".repeat(20_000) }, "SchedulerTick"),
    /rrule/,
  ],
  [
    "a deeply nested command in a guard",
    fileOf({ blocking: true, actions: [{ type: "command", command: "$(".repeat(300_000) }] }, "Stop"),
    /blocked/,
  ],
])("a file with %s is refused by name, in little memory", QUICK, async (_, text, cause) => {
  await using home = new Home(CAPPED);
  const { code, stdout, stderr } = await home.xta("validate", home.write("a.json", text));
  expect([code, stderr]).toEqual([1, ""]);
  expect(stdout.slice(0, 100_000)).toMatch(cause);
});

test("a file of 4 GiB is refused without being read", QUICK, async () => {
  await using home = new Home(CAPPED);
  truncateSync(home.write("a.json", ""), 2 ** 32);
  for (const args of [
    ["validate", "a.json"],
    ["import", "a.json", "--dry-run"],
  ]) {
    const { code, stdout, stderr } = await home.xta(...args);
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining("1 MiB")]);
  }
});

test("a service under a memory cap refuses oversized requests, bounds endless output, and goes on", {
  timeout: 60_000,
}, async () => {
  await using home = new Home(CAPPED);
  home.save({
    LabelAdd: [
      {
        id: "a",
        permissionMode: "allow-all",
        actions: [{ type: "command", command: "head -c 500000000 /dev/zero | tr '\\0' x; echo end" }],
      },
    ],
  });
  await home.up();
  const { token } = await home.json("token", "create", "--scope", "emit");
  const url = `${home.url}/v1/workspaces/default/events`;
  const endless = new Promise((resolve, reject) => {
    const sending = request(url, { method: "POST", headers: { authorization: `Bearer ${token}` } }, (reply) => {
      resolve(reply.statusCode);
      sending.destroy();
    });
    Readable.from(Array(8192).fill(Buffer.alloc(65_536, " "))).pipe(sending.on("error", reject));
  });
  expect(await endless).toBe(413);
  expect(await post(url, Array(101).fill({ type: "Stop" }), token)).toBe(413);
  expect(
    await post(url, `{"type":"LabelAdd","data":{"deep":${"[".repeat(400_000)}${"]".repeat(400_000)}}}`, token),
  ).toBe(202);
  const run = await home.runOf("a", "succeeded");
  expect([run.event.truncated, run.output.length <= 16_384, run.output.endsWith("xend\n")]).toEqual([true, true, true]);
});

test("a damaged file always gives issues with a place, never a crash", async () => {
  const whole = JSON.stringify(
    {
      version: 2,
      settings: { timezone: "UTC" },
      automations: {
        SchedulerTick: [{ id: "a", cron: "0 9 * * 1-5", conditions: [{ condition: "time", after: "09:00" }], actions }],
      },
    },
    null,
    1,
  );
  const damage = fc.tuple(
    fc.nat(whole.length),
    fc.nat(8),
    fc.oneof(fc.constantFrom(...'{}[]",:\\/*\n'), fc.string({ unit: "binary", maxLength: 3 })),
  );
  await fc.assert(
    fc.property(fc.array(damage, { minLength: 1, maxLength: 3 }), (damages) => {
      const file = parseFile(
        damages.reduce((text, [at, length, insert]) => text.slice(0, at) + insert + text.slice(at + length), whole),
      );
      const issues = fileIssues(file, compileFile(file, { zone: "UTC", now: 0 }));
      expect(issues.every(({ line, column, message }) => line > 0 && column > 0 && message)).toBe(true);
      expect(file.root !== undefined || issues.length > 0).toBe(true);
    }),
    { seed: 1, numRuns: sized(50_000, 5000) },
  );
});

test("any hook payload comes back whole on a command's standard input", async () => {
  const key = fc.constantFrom(
    "tool_name",
    "tool_input",
    "tool_response",
    "cwd",
    "permission_mode",
    "prompt",
    "error",
    "other",
  );
  await fc.assert(
    fc.property(
      fc.constantFrom("PreToolUse", "BeforeTool", "AfterTool", "Stop"),
      fc.dictionary(key, fc.jsonValue({ maxDepth: 2 })),
      (name, payload) => {
        expect(payloadOf(eventOf(name, payload))).toEqual(payload);
      },
    ),
    { seed: 2, numRuns: sized(20_000, 2000) },
  );
});

test("no body makes a route fail inside", async () => {
  await using bed = await engineBed();
  await bed.save({ LabelAdd: [{ id: "a" }] });
  const app = createApp({ engine: bed.engine });
  const headers = { authorization: `Bearer ${(await bed.call("createToken", { scope: "admin" })).token}` };
  const json = fc.jsonValue({ maxDepth: 2 });
  const entry = fc.dictionary(
    fc.constantFrom("actions", "cron", "matcher", "conditions", "name", "timezone"),
    fc.oneof(json, fc.constant(actions)),
  );
  const event = fc.constantFrom("LabelAdd", "SchedulerTick", "Stop", "__proto__", "");
  const likely = {
    type: event,
    event,
    entry,
    data: fc.dictionary(fc.string(), json),
    id: fc.string({ unit: "binary" }),
    time: fc.constantFrom("0000-01-01T00:00:00Z", "9999-12-31T23:59:59-23:59"),
    text: fc.string(),
    timezone: fc.string(),
    ids: fc.array(fc.constantFrom("a", "0".repeat(20))),
    changes: fc.array(
      fc.record({ id: fc.string({ unit: "binary" }), bases: fc.constant([]), next: fc.record({ event, entry }) }),
      { maxLength: 1 },
    ),
  };
  const body = fc.record(
    Object.fromEntries(
      Object.entries(likely).map(([name, value]) => [
        name,
        fc.oneof({ arbitrary: value, weight: 6 }, { arbitrary: json, weight: 1 }),
      ]),
    ),
    { requiredKeys: [] },
  );
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...Object.values(ROUTES)), body, async ({ method, path }, fields) => {
      const reply = await app.request(`/v1/workspaces/default${path.replace(/:\w+/, "a")}`, {
        method,
        headers,
        body: method === "POST" ? JSON.stringify({ ...CALLER, ...fields }) : undefined,
      });
      expect(reply.status, await reply.text()).toBeLessThan(500);
    }),
    { seed: 3, numRuns: sized(10_000, 2000) },
  );
});
