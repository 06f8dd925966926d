import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { entrySchema } from "../../../lib/config/schema.ts";
import { Refusal } from "../../../lib/protocol/refusal.ts";
import { importPreviewSchema } from "../../../lib/share/format.ts";
import { previewImport, taskEntry } from "../../../lib/share/import.ts";

const options = { timezone: "Asia/Shanghai", language: "zh", now: Date.parse("2027-01-02T03:17:00Z"), existing: [] };
const task = { name: "日报", prompt: "写日报", scheduleType: "recurring", rrule: "FREQ=DAILY;BYHOUR=21;BYMINUTE=0" };
const json = JSON.stringify(task, null, 2);
const toml = `version = 1\nid = "x"\nname = "日报"\nprompt = """\n写日报"""\nrrule = "${task.rrule}"\ncwds = ["/Users/sam"]\n`;
const read = (text, more = {}) =>
  previewImport(typeof text === "string" ? text : JSON.stringify(text), { ...options, ...more }).tasks;

const preview = {
  ...task,
  frequency: "按天",
  description: "每天 21:00",
  timezone: "Asia/Shanghai",
  nextRuns: ["2027-01-02T13:00:00.000Z", "2027-01-03T13:00:00.000Z", "2027-01-04T13:00:00.000Z"],
  warnings: [],
};

test.each(
  Object.entries({
    "a file": json,
    "a code fence": `帮我创建：\n\`\`\`json\n${json}\n\`\`\`\n谢谢`,
    "prose with brackets": `[10:02] Sam's {draft} ["a"] {"b": 1} [link](x): ${json} (see [1], {{x}} :-] )`,
    "an unclosed bracket before a fence": `like {"a": 1\n\`\`\`\n${json}\n\`\`\``,
    "a Windows file": `\ufeff${json.replaceAll("\n", "\r\n")}`,
    "comments and trailing commas": `[ // it's "mine" ]\n${json.replace("\n}", ", /* } */\n}")},\n]`,
    "curly quotes and Chinese punctuation": json
      .replace(/"([^"]*)"/g, "“$1”")
      .replaceAll(",", "，")
      .replaceAll(":", "："),
    "no-break spaces": json.replaceAll(" ", "\u00a0"),
    "a quoted reply": json.replace(/^/gm, "> "),
    "a Python dict": json.replaceAll('"', "'").replace("\n}", ", 'validFrom': None}"),
    "bare keys": json.replace(/"(\w+)":/g, "$1:"),
    "a wrapper": `{"tasks": [${json}]}`,
    "snake_case, nulls and personal fields": JSON.stringify({
      ...task,
      scheduleType: undefined,
      schedule_type: "Recurring",
      scheduled_at: "",
      valid_until: null,
      id: 7,
      cwds: ["/"],
      modelId: "m",
    }),
    "a Codex automation.toml": `\ufeff${toml.replaceAll("\n", "\r\n")}`,
    "a Codex automation.toml from a web page": toml.replaceAll(" ", "\u00a0"),
    "colour codes": JSON.stringify({ ...task, name: "\u001b[32m日报\u001b[0m" }),
    "a Codex automation.toml in a fence": `Here:\n\`\`\`toml\n${toml}\`\`\`\nbye`,
  }),
)("a task is found in %s", (_, text) => expect(read(text)).toEqual([preview]));

test("the tasks of every code fence are imported", () => {
  expect(read(`\`\`\`\n${json}\n\`\`\`\nand\n\`\`\`\n[${json},${json}]\n\`\`\``)).toHaveLength(3);
});

test("a prompt may quote either format", () => {
  const prompt = `\`\`\`\n${json}\n\`\`\`\nrrule = “x”, 'y'`;
  expect(read(`name = "a"\nprompt = '''${prompt}\n'''\nrrule = "FREQ=DAILY"`)).toMatchObject([
    { prompt: `${prompt}\n` },
  ]);
  expect(read(JSON.stringify({ ...task, prompt }).replaceAll("\\n", "\n"))).toMatchObject([{ prompt }]);
});

test("a TOML date is a date", () => {
  expect(read(`${toml}valid_until = 2027-01-02`)[0]).toMatchObject({
    validUntil: "2027-01-02",
    nextRuns: [preview.nextRuns[0]],
  });
});

describe("a refusal", () => {
  test("lists every missing or bad field of every task", () => {
    const batch = [
      task,
      { name: "a", scheduleType: "recurring" },
      { ...task, prompt: 1, rrule: "FREQ=NEVER", validFrom: "x" },
      null,
      {},
    ];
    expect(() => read(batch)).toThrow(
      /2 \("a"\): missing prompt, rrule\n.*3.*prompt must be text\b.*\n.*3.*rrule: .*\n.*3.*validFrom: .*\n.*4: .*object.*\n.*5: missing name, prompt, scheduleType, rrule or scheduledAt$/,
    );
  });

  test.each([
    ["", "holds no task"],
    ["see you [tomorrow] {maybe}", "holds no task"],
    ["[]", "holds no task"],
    ['{"name": "a"}', "missing prompt"],
    ['{"version": 2, "automations": {"LabelAdd": []}}', "automations.json"],
    [json.replace("写日报", "C:\\Users\\sam"), "backslash"],
    [json.replace("写日报", 'say "hi" now'), "quote"],
    [json.replace("{", '{"rrule": "FREQ=HOURLY",'), "twice"],
    [json.replace("{", '{"validUntill": "2027-02-01",'), "did you mean validUntil"],
    [json.replace("recurring", "cron"), '"recurring" or "once"'],
    [json.replace("写", "\ufffd"), "UTF-8"],
    [toml.replace('"x"', "x"), "line 2"],
    [`{"prompt": ${"[".repeat(100_000)}${"]".repeat(100_000)}}`, "nested"],
    [`prompt = ${"[".repeat(100_000)}`, "TOML"],
    [JSON.stringify(Array(1001).fill(task)), "1,000"],
    ["字".repeat(400_000), "1 MiB"],
  ])("names its cause (%#)", (text, words) => expect(() => read(text)).toThrow(words));

  test("follows wherever a batch is cut off", () => {
    const batch = `[${json},\n${json}]`;
    for (let length = 0; length < batch.length; length++) expect(() => read(batch.slice(0, length))).toThrow(Refusal);
  });
});

describe("a preview", () => {
  test.each([
    ["send to {{team}} and <你的群名>", "placeholder", ["{{team}}", "<你的群名>"]],
    ["读取/Users/sam/notes，再看 /home/li/a.md.", "path", ["/Users/sam/notes", "/home/li/a.md"]],
    ["open C:\\Users\\sam\\a.txt or D:/work", "path", ["C:\\Users\\sam\\a.txt", "D:/work"]],
    [
      "GET 10.1.2.3:80, localhost:3000, git.acme.internal, http://wiki/x",
      "address",
      ["10.1.2.3:80", "localhost:3000", "git.acme.internal", "wiki"],
    ],
    ["😀打电话给13800138000，密码在这", "secret", ["13800138000", "密码"]],
  ])("highlights %s", (prompt, kind, texts) => {
    const [{ warnings }] = read({ ...task, prompt });
    expect(warnings.map((warning) => [warning.kind, prompt.slice(warning.start, warning.end)])).toEqual(
      texts.map((text) => [kind, text]),
    );
  });

  test("leaves ordinary text alone", () => {
    const prompt =
      "检查@github：if a < b and c > d, ask the secretary; see https://example.com/home/a, .env.local, v10.1.2, 1775741239482";
    expect(read({ ...task, prompt })[0].warnings).toEqual([]);
  });

  test("warns of what is past, and of names that are taken here or earlier in the batch", () => {
    const batch = [
      { ...task, name: "Taken " },
      { ...task, validUntil: "2027-01-01" },
      { ...task, scheduleType: "once", scheduledAt: "2027-01-02T11:00" },
    ];
    const tasks = read(batch, { existing: [{ name: "taken" }] });
    expect(tasks.map(({ warnings }) => warnings.map(({ kind }) => kind))).toEqual([
      ["name"],
      ["past"],
      ["past", "name"],
    ]);
  });

  test("has no control characters, in a refusal neither", () => {
    const hostile = { ...task, name: "a\u001b[2J\nb", prompt: "x\u009b\u202e\u{e0041}\r\ny" };
    expect(read(hostile)).toMatchObject([{ name: "a[2J b", prompt: "x\ny" }]);
    expect(() => read('{"prompt": \u001b\u009b}')).toThrow(/^\P{Cc}+$/u);
  });
});

test("imported text chooses no mode, folder, model or command", () => {
  const actions = [{ type: "command", command: "id" }];
  const hostile = { ...task, permissionMode: "allow-all", cwds: ["/"], model: "m", timezone: "UTC", actions };
  const entry = taskEntry(hostile, { timezone: "Asia/Tokyo", cwds: ["/mine"], status: "PAUSED" });
  expect(entrySchema.parse(entry)).toEqual({
    name: "日报",
    enabled: false,
    rrule: task.rrule,
    timezone: "Asia/Tokyo",
    cwds: ["/mine"],
    actions: [{ type: "prompt", prompt: "写日报" }],
  });
});

function outcome(text) {
  try {
    return importPreviewSchema.parse(previewImport(text, options));
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

test("any text gives a preview or a refusal in words", async () => {
  const piece = fc.constantFrom(
    ..."{}[]\",:\\\n“”'=/*",
    "```",
    '"prompt"',
    "prompt =",
    "null",
    "__proto__",
    '"""',
    json,
    toml,
  );
  const edited = fc
    .tuple(fc.constantFrom(json, toml), piece, fc.nat(150), fc.nat(4))
    .map(([whole, added, at, cut]) => whole.slice(0, at) + added + whole.slice(at + cut));
  const typed = fc
    .dictionary(fc.constantFrom(...Object.keys(task), "validFrom", "tasks"), fc.jsonValue())
    .map((value) => JSON.stringify(value));
  const property = fc.property(
    fc.oneof(edited, typed, fc.string({ unit: piece }), fc.string({ unit: "binary" })),
    (text) => {
      const result = outcome(text);
      expect(result.tasks?.length ?? result.split(" ").length - 2).toBeGreaterThan(0);
    },
  );
  await fc.assert(property, { seed: 20270102, numRuns: 2000 });
});

test("any prompt arrives as it was written", async () => {
  const unit = fc.constantFrom(..."{}[]\",:\\\n\t“”'/*>，： a字", "```", "\nprompt = ", "😀");
  const property = fc.property(fc.string({ unit }), (text) => {
    expect(read({ ...task, prompt: `x${text}` })[0].prompt).toBe(`x${text}`);
  });
  await fc.assert(property, { seed: 20270102, numRuns: 500 });
});

test.each(["{", '{"a":1}', "[ ", "<", "{{", "a.", "a:", "a@", "1", " ", "/home/"])(
  "a megabyte of %j does not hang",
  (unit) => {
    const filler = unit.repeat(700_000 / JSON.stringify(unit).slice(1, -1).length);
    expect(outcome(filler)).toContain("holds no task");
    expect(outcome(JSON.stringify({ ...task, prompt: `x ${filler}` })).tasks).toHaveLength(1);
    expect(outcome(JSON.stringify({ ...task, rrule: `FREQ=DAILY;${filler}x` }))).toContain("rrule");
  },
);
