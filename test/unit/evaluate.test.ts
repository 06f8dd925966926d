import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compileAutomation } from "../../lib/config/automation.ts";
import { explain, fires, occasionOf } from "../../lib/rules/evaluate.ts";
import { fitEvent } from "../../lib/rules/event-size.ts";
import { fitOutcome, outputOf } from "../../lib/rules/outcome.ts";

const actions = [{ type: "command", command: "echo hi" }];
const compile = (event, entry) =>
  compileAutomation({ id: "a", event, entry: { actions, ...entry } }, { zone: "UTC", anchor: 0 });
const verdict = (type, entry, data, time = "2030-01-07T12:00:00Z") =>
  explain([compile(type, entry)], { type, data, time })[0];
const when = (condition) => ({ conditions: [condition] });
const state = (field, operator) => when({ condition: "state", field, ...operator });

test.each([
  ["LabelAdd", { matcher: "^urgent$" }, { label: "Urgent" }, false],
  ["LabelAdd", { matcher: "^(?!auto)" }, { label: "urgent" }, true],
  ["LabelAdd", { labels: ["other"] }, { label: "urgent" }, true],
  ["LabelAdd", { validUntil: "2030-01-07" }, {}, true],
  ["LabelAdd", { validUntil: "2030-01-06" }, {}, false],
  ["FlagChange", { matcher: "^false$" }, { isFlagged: false }, true],
  ["Stop", { matcher: "never" }, {}, true],
  ["PreToolUse", { matcher: "^Bash$" }, { toolName: "run_shell_command" }, true],
  ["PreToolUse", { matcher: "^Write$" }, { toolName: "apply_patch" }, true],
  ["PreToolUse", { matcher: "^(?!Read$|Grep$)" }, { toolName: "read_file" }, false],
  ["PreToolUse", { matcher: "^(?!Read$|Grep$)" }, { toolName: "write_file" }, true],
  ["RunFinished", {}, { automationId: "a" }, false],
  [
    "PermissionModeChange",
    state("permissionMode", { from: "safe", to: "ask" }),
    { oldMode: "safe", newMode: "ask" },
    true,
  ],
  ["PermissionModeChange", state("permissionMode", { from: "ask" }), { oldMode: "safe", newMode: "ask" }, false],
  ["SessionStatusChange", state("sessionStatus", { value: "done" }), { newState: "done" }, true],
  ["LabelAdd", state("sessionStatus", { not_value: "done" }), {}, false],
  ["LabelAdd", state("isFlagged", { value: "true" }), { isFlagged: true }, false],
  ["LabelAdd", state("labels", { contains: "jira" }), { labels: ["jira::P-1"] }, true],
  ["LabelAdd", state("labels", { contains: "jira" }), { labels: ["jirafe"] }, false],
  ["LabelAdd", state("label", { contains: "urg" }), { label: "urgent" }, false],
  ["LabelAdd", state("constructor", { not_value: 1 }), {}, false],
  ["PreToolUse", state("toolInput.command", { value: "ls" }), { toolInput: { command: "ls" } }, true],
])("%s %j on %j fires: %s", (type, entry, data, expected) => {
  expect(verdict(type, entry, data).fires).toBe(expected);
});

test("a time window includes its start, leaves out its end, and wraps midnight", () => {
  const night = when({ condition: "time", after: "22:00", before: "06:00" });
  const times = ["21:59", "22:00", "00:30", "05:59", "06:00"];
  expect(times.map((time) => verdict("LabelAdd", night, {}, `2030-01-07T${time}:00Z`).fires)).toEqual([
    false,
    true,
    true,
    true,
    false,
  ]);
});

test("the reasons give a verdict for each condition, by its path", () => {
  const conditions = [
    {
      condition: "or",
      conditions: [
        { condition: "time", weekday: ["sun"] },
        { condition: "state", field: "label", value: "x" },
      ],
    },
  ];
  expect(
    verdict("LabelAdd", { matcher: "y", conditions }, { label: "x" }).reasons.map(
      ({ path, holds }) => `${path} ${holds}`,
    ),
  ).toEqual([
    "matcher false",
    "conditions[0] true",
    "conditions[0].conditions[0] false",
    "conditions[0].conditions[1] true",
  ]);
});

test("a tick is explained by whether its minute is a slot", () => {
  const at = (time) => verdict("SchedulerTick", { cron: "0 9 * * *" }, {}, time);
  expect(at("2030-01-07T09:00:40Z").fires).toBe(true);
  expect(at("2030-01-07T09:01:00Z").reasons).toMatchObject([
    { holds: false, message: expect.stringContaining("2030-01-08T09:00") },
  ]);
});

test("conditions follow boolean logic, with and without their reasons", async () => {
  const leaf = fc.boolean().map((holds) => ({ condition: "state", field: "label", value: holds ? "x" : "y" }));
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 5 },
      leaf,
      fc.record({
        condition: fc.constantFrom("and", "or", "not"),
        conditions: fc.array(tie("tree"), { minLength: 1, maxLength: 3 }),
      }),
    ),
  }));
  const holds = ({ condition, conditions, value }) =>
    condition === "state"
      ? value === "x"
      : condition === "and"
        ? conditions.every(holds)
        : conditions.some(holds) === (condition === "or");
  const event = { type: "LabelAdd", data: { label: "x" }, time: "2030-01-07T12:00:00Z" };
  await fc.assert(
    fc.property(tree, (condition) => {
      const automation = compile("LabelAdd", when(condition));
      expect([fires(automation, occasionOf(event)), explain([automation], event)[0].fires]).toEqual([
        holds(condition),
        holds(condition),
      ]);
    }),
    { seed: 3, numRuns: 300 },
  );
});

test.each([
  ["a long text", { text: '中"\n'.repeat(200_000) }],
  ["many long texts", { list: Array(300).fill("x".repeat(3000)) }],
  ["a long list", { list: Array(200_000).fill(1) }],
  ["very many keys", Object.fromEntries(Array.from({ length: 50_000 }, (_, i) => [`key${i}`, i]))],
  ["a long key", { ["k".repeat(500_000)]: 1 }],
  ["deep nesting", { deep: JSON.parse(`${"[".repeat(50_000)}${"]".repeat(50_000)}`) }],
])("an event with %s is cut to 64 KiB, is marked, and keeps what its matcher tests", (_, data) => {
  const event = fitEvent({ type: "LabelAdd", data: { label: "urgent", ...data } });
  expect(Buffer.byteLength(JSON.stringify(event))).toBeLessThanOrEqual(65_536);
  expect([event.truncated, event.data.label]).toEqual([true, "urgent"]);
});

test("a run keeps 16 KiB of output in all: short outputs whole, and head and tail of long ones", () => {
  const step = (output) => ({ status: "succeeded", action: 0, type: "command", durationMs: 1, output });
  const { steps } = fitOutcome({
    status: "succeeded",
    steps: [step("short"), step(`head${"中".repeat(99_999)}tail`), step("y".repeat(99_999))],
  });
  expect(Buffer.byteLength(outputOf(steps))).toBeLessThanOrEqual(16_384);
  expect(outputOf(steps)).toMatch(/^short\nhead中+.*中tail\nyyy/s);
});
