import { realpathSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Home, until } from "../support/home.ts";
import { connectMcp, sampleTasks, taskEntries } from "../support/mcp-client.ts";

const task = (name, extra = {}) => ({
  name,
  prompt: "提醒我写日报",
  scheduleType: "recurring",
  rrule: "FREQ=DAILY;BYHOUR=21;BYMINUTE=0",
  ...extra,
});

describe("with the service up", () => {
  let home: Home;
  let mcp: Awaited<ReturnType<typeof connectMcp>>;
  const create = async (fields) => (await mcp.call({ mode: "create", ...fields })).automation;
  const update = async (id, fields) => (await mcp.call({ mode: "update", id, ...fields })).automation;
  const named = async (query) => (await mcp.call({ mode: "list", query })).automations;

  beforeAll(async () => {
    home = new Home();
    home.write(home.place.file, '{\n  // mine\n  "version": 2,\n  "automations": {}\n}\n');
    await home.up();
    mcp = await connectMcp(home);
  });
  afterAll(async () => {
    await mcp?.[Symbol.asyncDispose]();
    await home[Symbol.asyncDispose]();
  });

  test("the tools' schemas hold nothing that an agent refuses or cuts", async () => {
    const { tools } = await mcp.client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(["automation_update", "config_validate"]);
    for (const { description, inputSchema } of tools) {
      const text = JSON.stringify(inputSchema);
      expect(text).not.toMatch(/\$ref|\$defs|oneOf|allOf|"const"|"type":\[|:\{\}/);
      expect(inputSchema).not.toHaveProperty("anyOf");
      expect(text.length).toBeLessThan(4700);
      expect(description.length).toBeLessThan(2048);
    }
  });

  test("a new task is in force at once, with its zone, next runs and the service's dates", async () => {
    const created = await create(task("日报", { cwds: ["."], modelId: "m" }));
    expect(created).toMatchObject({
      ...task("日报"),
      cwds: [realpathSync(home.dir)],
      modelId: "m",
      status: "ACTIVE",
      timezone: "Asia/Shanghai",
      nextRunAt: expect.stringMatching(/T13:00:00.000Z$/),
    });
    expect(created.nextRuns[0]).toMatch(/T21:00:00\+08:00$/);
    const stored = await home.client.call("getAutomation", { id: created.id });
    expect([created.created_at, created.updated_at]).toEqual([stored.createdAt, stored.updatedAt]);
    expect((await mcp.call({ mode: "view", id: "日报" })).automation).toEqual(created);
    expect(home.read(home.place.file)).toContain("// mine");
  });

  test("a create that is retried, or made by two servers at once, makes one task; other content is a clash", async () => {
    await using other = await connectMcp(home);
    const replies = await Promise.all(
      [mcp, other, mcp, other].map((one) => one.call({ mode: "create", ...task("twin") })),
    );
    expect(replies.filter(({ result }) => result === "created")).toHaveLength(1);
    expect(await mcp.refusal({ mode: "create", ...task("Twin", { prompt: "other" }) })).toMatch(
      /already the name of .* differs in: actions.*提醒我写日报/s,
    );
    expect(await named("twin")).toHaveLength(1);
  });

  test("an update changes only what it is given, and a fortnight keeps its phase", async () => {
    const rrule = "FREQ=WEEKLY;INTERVAL=2";
    const before = await create(task("sprint", { rrule, validUntil: "2099-01-01", modelId: "m" }));
    const renamed = await update(before.id, { name: "sprint report", prompt: "", scheduledAt: "" });
    expect(renamed).toEqual({ ...before, name: "sprint report", updated_at: expect.any(String) });
    const cleared = await update(before.id, { validUntil: null, remove: ["modelId"], status: "PAUSED" });
    expect(cleared).toMatchObject({ rrule, prompt: before.prompt, status: "PAUSED", nextRunAt: null });
    expect(Object.keys(cleared)).not.toEqual(expect.arrayContaining([expect.stringMatching(/validUntil|modelId/)]));
    expect((await update(before.id, { status: "ACTIVE" })).nextRuns).toEqual(before.nextRuns);
  });

  test("several automations are paused in one call, and a repeat changes nothing", async () => {
    const ids = [(await create(task("bulk 1"))).id, (await create(task("bulk 2"))).id];
    const call = { mode: "update", ids, status: "PAUSED" };
    expect([(await mcp.call(call)).result, (await mcp.call(call)).result]).toEqual(["updated", "unchanged"]);
    expect((await mcp.call({ mode: "list", query: "BULK", status: "PAUSED" })).automations.map(({ id }) => id)).toEqual(
      ids,
    );
  });

  test("a new kind of schedule replaces the old one", async () => {
    const { id } = await create(task("moving"));
    const schedule = ({ scheduleType, rrule, cron, scheduledAt }) => ({ scheduleType, rrule, cron, scheduledAt });
    for (const [scheduleType, when, derived] of [
      ["once", { scheduledAt: "2099-03-20T14:30" }],
      ["recurring", { cron: "0 9 * * 1-5" }, { rrule: "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=9;BYMINUTE=0" }],
      ["recurring", { rrule: "FREQ=DAILY;BYHOUR=8" }],
    ])
      expect(schedule(await update(id, when))).toEqual({ scheduleType, ...when, ...derived });
  });

  test.each([
    [{ mode: "make" }, /"mode" cannot be "make".*list, view/],
    [{ mode: "import", text: "hello" }, /holds no task/],
    [{ mode: "import", text: "{}", automation: { permissionMode: "allow-all" } }, /takes no "automation"/],
    [{ mode: "view" }, /needs "id"/],
    [{ mode: "delete", id: "nobody" }, /No automation has the id or name "nobody"/],
    [{ mode: "create", name: "x", prompt: "p" }, /Say when it runs/],
    [{ mode: "create", ...task("x", { scheduleType: "once" }) }, /needs scheduledAt/],
    [{ mode: "create", ...task("x", { rrule: "FREQ=DAILY;BYHOUR=25" }) }, /rrule: .*BYHOUR/],
    [{ mode: "create", ...task("x", { timezone: "Beijing" }) }, /timezone: /],
    [{ mode: "create", ...task("x", { valid_until: "2099-01-01" }) }, /Did you mean "validUntil"/],
    [{ mode: "create", ...task("x", { permissionMode: "ask" }) }, /inside "automation"/],
    [{ mode: "create", event: "Stop", prompt: "p" }, /cannot start a prompt/],
    [{ mode: "create", event: "labeladd", prompt: "p" }, /Did you mean "LabelAdd"/],
    [{ mode: "create", event: "LabelAdd", prompt: "p", automation: { matchr: "a" } }, /Did you mean "matcher"/],
    [{ mode: "create", event: "LabelAdd", automation: { actions: [{ type: "comand" }] } }, /Did you mean "command"/],
  ])("%j is refused with how to mend it, and saves nothing", async (call, message) => {
    const before = home.read(home.place.file);
    expect(await mcp.refusal(call)).toMatch(message);
    expect(home.read(home.place.file)).toBe(before);
  });

  test("another kind of automation is created, changed, tested, looked up in history and deleted", async () => {
    const actions = [{ type: "command", command: 'echo "got $XIANTONG_LABEL"' }];
    const { id } = await create({ event: "LabelAdd", automation: JSON.stringify({ matcher: "a", actions }) });
    const moved = await update(id, { event: "LabelRemove", automation: { matcher: null, overlap: "queue" } });
    expect(moved).toMatchObject({ event: "LabelRemove" });
    expect(moved.entry).toEqual({ id, actions, overlap: "queue" });
    const { runId } = await mcp.call({ mode: "test", id, data: { label: "x" } });
    await home.runOf(id);
    expect((await mcp.call({ mode: "history", id })).runs).toMatchObject([{ runId, status: "succeeded" }]);
    expect((await mcp.call({ mode: "history", runId })).run.output).toContain("got x");
    await mcp.call({ mode: "delete", ids: [id] });
    expect((await home.client.call("listAutomations", {})).map((one) => one.id)).not.toContain(id);
  });

  test("an export with a secret gives no task until it is confirmed", async () => {
    await create(task("vault", { prompt: "use the api_key", modelId: "m" }));
    const asked = await mcp.call({ mode: "export", query: "vaul", confirm: "yes" });
    expect(asked).toMatchObject({ sensitive: [{ text: "api_key" }] });
    expect(JSON.stringify(asked)).not.toContain("FREQ");
    const { share, zones } = await mcp.call({ mode: "export", query: "vaul", confirm: asked.confirm });
    expect([share, zones]).toEqual([task("vault", { prompt: "use the api_key" }), ["Asia/Shanghai"]]);
  });

  test("an import is a preview until it is confirmed, takes the receiver's answers, and doubles nothing", async () => {
    const once = { name: "in-b", prompt: "p", scheduleType: "once", scheduledAt: "2020-01-01T09:00" };
    const batch = [
      task("in-a", { prompt: "to {{team}}", permissionMode: "allow-all", cwds: ["/"] }),
      once,
      task("in-c"),
    ];
    const call = { mode: "import", text: `给你：\n\`\`\`json\n${JSON.stringify(batch)}\n\`\`\``, language: "zh" };
    const shown = await mcp.call({ ...call, confirm: "yes" });
    expect(shown.tasks.map(({ warnings }) => warnings.map(({ kind }) => kind))).toEqual([
      ["placeholder"],
      ["past"],
      [],
    ]);
    expect(shown.tasks[0].schedule).toContain("每天");
    expect(await named("in-")).toEqual([]);

    const changes = [
      { task: 1, prompt: "to ops" },
      { task: 2, date: "2099-01-01T09:00" },
      { task: 3, skip: true },
    ];
    const confirmed = { ...call, confirm: shown.confirm, changes };
    expect((await mcp.call(confirmed)).result).toEqual({ created: 2, skipped: 1 });
    expect((await mcp.call(confirmed)).result).toEqual({ exists: 2, skipped: 1 });
    const { automation } = await mcp.call({ mode: "view", id: "in-a" });
    expect(automation).toMatchObject({ prompt: "to ops", cwds: [realpathSync(home.dir)] });
    expect(automation.entry).toBeUndefined();
  });

  test("config_validate reports the file's issues and, for all, the catalogue's", async () => {
    await using other = new Home();
    other.save({ LabelAdd: [{ matcher: "(", actions: [{ type: "command", command: "date" }] }] });
    other.write(join(other.place.workspaceDir, "labels/config.json"), "{");
    await using its = await connectMcp(other);
    expect(await its.call({ target: "all" }, "config_validate")).toMatchObject({
      valid: false,
      issues: [{ path: "automations.LabelAdd[0].matcher", line: expect.any(Number) }],
      catalogueProblems: [{ file: expect.stringContaining("labels") }],
    });
  });
});

test("with the service down, replies say so and stay small, and an edit reaches the service later", async () => {
  await using home = new Home();
  home.save({ SchedulerTick: taskEntries(sampleTasks(300)) });
  await using mcp = await connectMcp(home);
  const created = await mcp.call({ mode: "create", ...task("offline") });
  expect(created.notes.join()).toContain("service is down");
  expect(created.automation).toMatchObject({ timezone: "Asia/Shanghai", created_at: null });
  expect(await mcp.refusal({ mode: "test", id: "offline" })).toContain("xta up");

  const ids = new Set();
  for (let offset = 0; offset !== undefined; ) {
    const { text } = await mcp.raw({ mode: "list", offset, limit: 1000 });
    expect(text.length).toBeLessThan(26_000);
    for (const { id } of JSON.parse(text).automations) ids.add(id);
    offset = JSON.parse(text).nextOffset;
  }
  expect(ids.size).toBe(301);
  await home.up();
  await until("the edit", async () => (await mcp.call({ mode: "view", id: "offline" })).automation.created_at);
});
