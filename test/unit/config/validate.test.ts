import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseFile } from "../../../lib/config/file.ts";
import { compileFile, fileIssues } from "../../../lib/config/validate.ts";

const actions = [{ type: "command", command: "echo hi" }];
const catalogue = {
  labels: ["urgent"],
  sources: [],
  skills: [],
  connections: [{ slug: "work", providerType: "anthropic" }],
};

function check(text) {
  const file = parseFile(typeof text === "string" ? text : JSON.stringify(text, null, 2));
  const compiled = compileFile(file, { zone: "UTC", catalogue, now: Date.parse("2030-01-01T00:00:00Z") });
  const issues = fileIssues(file, compiled);
  const said = issues.map(({ severity, path, message, fix }) => `${severity} ${path}: ${message} ${fix ?? ""}`);
  return { file, issues, said, running: compiled.automations.filter(({ rule }) => rule).map(({ id }) => id) };
}

const nested = (levels) =>
  levels === 1 ? { condition: "time", after: "09:00" } : { condition: "not", conditions: [nested(levels - 1)] };
const state = (fields) => ({ conditions: [{ condition: "state", ...fields }] });
const prompt = (fields) => ({ actions: [{ type: "prompt", prompt: "go", ...fields }] });

test.each([
  ["labeladd", {}, /^error automations.labeladd: .*Did you mean "LabelAdd"/],
  ["LabelAdd", { actions: [] }, /^error .*\.actions: .*at least one/],
  ["LabelAdd", { actions: [{ type: "comand", command: "x" }] }, /^error .*actions\[0\].type: .*Did you mean "command"/],
  ["LabelAdd", { actions: [{ type: "command", command: " " }] }, /^error .*command: .*empty/],
  ["LabelAdd", { actions: actions[0] }, /^error .*actions: .*Put \[ \] around it/],
  ["LabelAdd", { matchr: "x" }, /^error .*matchr: .*Did you mean "matcher"/],
  ["LabelAdd", { permission_mode: "ask" }, /^error .*Did you mean "permissionMode"/],
  ["LabelAdd", { enabled: "false" }, /^error .*enabled: .*without quotes/],
  ["LabelAdd", { matcher: "(a+)+$" }, /^error .*matcher: /],
  ["LabelAdd", { timezone: "UTC+8" }, /^error .*timezone: /],
  ["LabelAdd", { blocking: true }, /^error .*blocking: .*no agent event/],
  [
    "LabelAdd",
    { conditions: [{ condition: "time", weekday: ["monday"] }] },
    /^error .*weekday\[0\]: .*Did you mean "mon"/,
  ],
  [
    "LabelAdd",
    { conditions: [{ condition: "not", conditions: [{ condition: "sun" }] }] },
    /^error .*conditions\[0\].conditions\[0\].condition: /,
  ],
  ["LabelAdd", { conditions: [nested(9)] }, /error .*more than 8 levels/],
  ["LabelAdd", state({ field: "isFlaged", value: true }), /^error .*field: .*Did you mean "isFlagged"/],
  ["LabelAdd", state({ field: "label" }), /^error .*nothing to compare/],
  ["Stop", prompt({}), /^error .*actions\[0\]: .*agent event/],
  ["PreToolUse", { blocking: true, actions: [{ type: "command", command: "rm x" }] }, /^error .*Bash command blocked/],
  ["SchedulerTick", {}, /^error automations.SchedulerTick\[0\]: It has no schedule/],
  ["SchedulerTick", { cron: "0 9 * * *", rrule: "FREQ=DAILY" }, /^error .*both cron and rrule/],
  ["SchedulerTick", { cron: "0 0 30 2 *" }, /^error .*cron: /],
])("%s %j is an error that stops only its own entry", (event, entry, expected) => {
  const { said, running } = check({
    automations: { LabelRemove: [{ id: "good", actions }], [event]: [{ id: "bad", actions, ...entry }] },
  });
  expect(said.join("\n")).toMatch(new RegExp(expected, "m"));
  expect(running).toEqual(["good"]);
});

test.each([
  ["TodoStateChange", {}, /^warning .*SessionStatusChange/],
  ["LabelAdd", { telegramTopic: "x" }, /^warning .*telegramTopic/],
  ["LabelAdd", { conditions: [nested(8)] }, /^warning .*4 or more levels/],
  ["LabelAdd", { labels: ["Urgent::1", "urgnet"] }, /^warning .*labels\[1\]: .*Did you mean "urgent"/],
  ["LabelAdd", { permissionMode: "allow-all" }, /^warning .*allow-all/],
  ["LabelAdd", { cron: "0 9 * * *" }, /^warning .*ignores "cron"/],
  ["LabelAdd", state({ field: "project", value: 1 }), /^warning .*no field "project"/],
  ["LabelAdd", { actions: [{ type: "command", command: "echo $(date)" }] }, /^warning .*Bash command blocked/],
  ["LabelAdd", prompt({ prompt: "$XIANTONG_LABLE $NVDA" }), /^warning .*XIANTONG_LABLE/],
  ["LabelAdd", prompt({ llmConnection: "work", model: "gpt-5" }), /^warning .*model: /],
  ["LabelAdd", prompt({ llmConnection: "wrok" }), /^error .*llmConnection: .*Did you mean "work"/],
  ["SchedulerTick", { scheduledAt: "2020-01-01T09:00" }, /^warning .*already past/],
])("%s %j has one issue, and still runs", (event, entry, expected) => {
  const { said, running } = check({ automations: { [event]: [{ id: "a", actions, ...entry }] } });
  expect(said).toEqual([expect.stringMatching(expected)]);
  expect(running).toEqual(["a"]);
});

test("all issues come at once, in order, each with its line and column", () => {
  const text =
    '\uFEFF{"automations": {"LabelAdd": [\r\n  {"matcher": "(", "timezone": "Mars/Base",\r\n   "actions": [{"type": "comand"}, {"type": "command", "command": "ls", "timeuot": 1}]}]}}';
  expect(check(text).issues.map(({ line, column }) => `${line}:${column}`)).toEqual(["2:4", "2:20", "3:17", "3:73"]);
});

test("of two entries with one id the second is invalid, and so is one with a key twice", () => {
  const entry = JSON.stringify({ id: "a", actions });
  const { said, running } = check(
    `{"automations": {"Stop": [${entry}, ${entry}], "Stop": [{"id": "b", "enabled": true, "enabled": false, "actions": ${JSON.stringify(actions)}}]}}`,
  );
  expect(said).toEqual([
    expect.stringMatching(/Stop\[1\].id: .*in use/),
    expect.stringMatching(/"Stop" stands twice/),
    expect.stringMatching(/"enabled" stands twice/),
  ]);
  expect(running).toEqual(["a"]);
});

test("a bad workspace zone stops the entries that need it, so none runs at the wrong hour", () => {
  const ticks = [
    { id: "needs", cron: "0 9 * * *", actions },
    { id: "own", cron: "0 9 * * *", timezone: "UTC", actions },
  ];
  for (const settings of [{ timezone: "Asia/Shangai" }, { timeZone: "Asia/Shanghai" }]) {
    expect(
      check({ settings, automations: { SchedulerTick: ticks, Stop: [{ id: "plain", actions }] } }).running,
    ).toEqual(["own", "plain"]);
  }
});

test.each([
  ["", /empty/],
  ['{"version": 2 "automations": {}}', /comma is missing/],
  ["{“version”: 2}", /straight double quotes/],
  ['{"version": 3}', /newer/],
  ['{"automation": {}}', /Did you mean "automations"/],
  ['{"LabelAdd": []}', /cannot stand at the top/],
  ['{"automations": []}', /must be an object/],
  ["[".repeat(200_000), /64 levels/],
  [`{"x": "${"y".repeat(1 << 20)}"}`, /1 MiB/],
  [JSON.stringify({ automations: { Stop: Array(1001).fill({}) } }), /limit is 1000/],
])("a file that cannot be relied on is unusable as a whole, and says why (%#)", (text, expected) => {
  const { file, said } = check(text);
  expect(file.root).toBeUndefined();
  expect(said.join()).toMatch(expected);
});

test("no JSON in any place of the file makes the validator throw, and a bad value is never silently accepted", async () => {
  const places = [
    "id",
    "enabled",
    "matcher",
    "cron",
    "rrule",
    "validFrom",
    "timezone",
    "conditions",
    "labels",
    "cwds",
    "actions",
    "overlap",
  ];
  const inner = fc.dictionary(
    fc.constantFrom("type", "condition", "conditions", "field", "command", "url", "sandbox"),
    fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom("and", "state", "time", "command", "webhook")),
  );
  const entry = fc.dictionary(
    fc.constantFrom(...places),
    fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.array(inner, { maxLength: 2 })),
  );
  await fc.assert(
    fc.property(
      fc.constantFrom("LabelAdd", "SchedulerTick", "__proto__"),
      entry,
      fc.jsonValue({ maxDepth: 2 }),
      (event, fields, settings) => {
        const { issues, running } = check({ settings, automations: { [event]: [{ actions, ...fields }] } });
        expect(issues.every(({ line, column, message }) => line >= 1 && column >= 1 && message)).toBe(true);
        expect(running.length === 1 || issues.some(({ severity }) => severity === "error")).toBe(true);
      },
    ),
    { seed: 5, numRuns: 1500 },
  );
});
