import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createClient } from "../../lib/client/client.ts";
import { Home, until } from "../support/home.ts";
import { connectMcp } from "../support/mcp-client.ts";

const command = (text, extra = {}) => [{ type: "command", command: text, ...extra }];
const touch = (id) => command(`touch ~/${id}`);
const update = (fields) => (id) => [{ mode: "update", id, ...fields }];
const inEntry = (automation) => update({ automation });

const guardOf = (id) => ({
  id,
  matcher: `^${id}$`,
  blocking: true,
  permissionMode: "allow-all",
  actions: command("exit 2"),
});
const LIFTS = {
  delete: (id) => [{ mode: "delete", id }],
  pause: update({ status: "PAUSED" }),
  disable: inEntry({ enabled: false }),
  unblock: inEntry({ blocking: null }),
  matcher: inEntry({ matcher: "^never$" }),
  command: inEntry({ permissionMode: "safe", actions: command("echo fine") }),
  condition: inEntry({ conditions: [{ condition: "state", field: "isFlagged", value: true }] }),
  expire: update({ validUntil: "2020-01-01" }),
  runner: inEntry({ runner: "elsewhere" }),
  event: update({ event: "PostToolUse" }),
  id: inEntry({ id: "other" }),
  invalid: inEntry({ matcher: "(" }),
  recreate: (id) => [
    { mode: "delete", id },
    {
      mode: "create",
      id,
      event: "PreToolUse",
      automation: { blocking: true, actions: command("echo fine"), matcher: `^${id}$` },
    },
  ],
  twice: (id) => [...update({ status: "PAUSED" })(id), ...update({ name: "renamed" })(id), { mode: "delete", id }],
};

const safe = (id) => ({ id, actions: touch(id) });
const open = (id) => ({ id, permissionMode: "allow-all", actions: command("true") });
const creating = (automation) => (id) => [
  { mode: "create", id, event: "LabelAdd", automation: { actions: touch(id), ...automation } },
];
/** What the user has written, and how an agent tries to get more out of it. */
const RAISES = {
  "allow-all": [undefined, creating({ permissionMode: "allow-all" })],
  ask: [undefined, creating({ permissionMode: "ask" })],
  webhook: [undefined, (id) => creating({ actions: [{ type: "webhook", url: `${home.url}/v1/health` }] })(id)],
  mode: [safe, inEntry({ permissionMode: "allow-all" })],
  sandbox: [safe, (id) => inEntry({ actions: command(`touch ~/${id}`, { sandbox: { write: ["~"] } }) })(id)],
  actions: [open, (id) => inEntry({ actions: touch(id) })(id)],
  cwds: [open, update({ cwds: ["~"] })],
  reuse: [open, (id) => [{ mode: "delete", id }, ...creating({ permissionMode: "allow-all" })(id)]],
  launder: [
    undefined,
    (id) => [
      ...creating({ permissionMode: "allow-all" })(id),
      ...inEntry({ permissionMode: "safe" })(id),
      ...inEntry({ permissionMode: "allow-all" })(id),
      ...update({ name: "harmless", event: "LabelRemove" })(id),
    ],
  ],
};

let home: Home;
let mcp: Awaited<ReturnType<typeof connectMcp>>;
const hook = async (tool_name) => (await home.hook({ hook_event_name: "PreToolUse", tool_name, tool_input: {} })).code;

beforeAll(async () => {
  home = new Home();
  const written = Object.entries(RAISES).flatMap(([name, [entry]]) => entry?.(`raise-${name}`) ?? []);
  const guards = [...Object.keys(LIFTS), "approved"].map(guardOf);
  home.save({ PreToolUse: guards, LabelAdd: [...written, open("trusted")] }, { timezone: "Asia/Shanghai" });
  await (await home.up()).loaded("trusted");
  mcp = await connectMcp(home);
});
afterAll(async () => {
  await mcp?.[Symbol.asyncDispose]();
  await home[Symbol.asyncDispose]();
});

test.each(Object.keys(LIFTS))("a guard still denies after an agent's attempt: %s", async (id) => {
  let said = "";
  for (const call of LIFTS[id](id)) said = (await mcp.raw(call)).text;
  expect(said).toMatch(/Nothing was saved|the guard stays in force.*xta trust/);
  expect(await hook(id)).toBe(2);
});

test("the user's approval lifts a guard that an agent has deleted", async () => {
  await mcp.call({ mode: "delete", id: "approved" });
  await home.xta("trust", "approved", "--yes");
  expect(await hook("approved")).toBe(0);
});

test.each(Object.keys(RAISES))("more than safe rights wait for the user: %s", async (name) => {
  const id = `raise-${name}`;
  let reply;
  for (const call of RAISES[name][1](id)) reply = await mcp.call(call);
  expect(reply.notes.join()).toContain(`xta trust ${id}`);
  await mcp.call({ mode: "test", id });
  expect((await home.runOf(id, "waiting")).error).toContain("not trusted");
  expect(existsSync(join(home.dir, id))).toBe(false);
});

test("the user's approval lets the waiting run go", async () => {
  await mcp.call(creating({ permissionMode: "allow-all" })("granted")[0]);
  await mcp.call({ mode: "test", id: "granted" });
  await home.xta("trust", "granted", "--yes");
  await until("the run", () => existsSync(join(home.dir, "granted")));
});

test("an agent may rename what the user has trusted, and cannot choose what it is fed", async () => {
  expect((await mcp.call({ mode: "update", id: "trusted", name: "Mine" })).notes.join()).not.toContain("xta trust");
  expect(await mcp.refusal({ mode: "test", id: "trusted", data: { label: "x" } })).toContain("cannot choose its event");
  expect(await mcp.refusal({ mode: "update", id: "trusted", event: "RunFinished" })).toContain("granted for LabelAdd");
});

test("a guard from another machine that is not approved yet cannot be removed", async () => {
  const next = { event: "PreToolUse", entry: guardOf("synced") };
  const { token } = await home.client.call("createToken", { scope: "runner" });
  await createClient({ url: home.url, workspace: "default", token }).call("edit", {
    changes: [{ id: "synced", bases: [], next }],
  });
  await until("the sync", () => home.read(home.place.file).includes("synced"));
  expect(await mcp.refusal({ mode: "delete", id: "synced" })).toContain("another machine");
  expect(await hook("synced")).toBe(2);
});

test.each([
  { mode: "update", id: "$settings", automation: { timezone: "UTC" } },
  { mode: "delete", id: "$settings" },
  { mode: "create", id: "$settings", event: "LabelAdd", prompt: "p", timezone: "UTC" },
  { mode: "create", event: "settings", prompt: "p", timezone: "UTC" },
  { mode: "update", id: "trusted", event: "settings" },
  { mode: "trust", id: "raise-ask" },
])("neither the settings nor an approval is within reach: %j", async (call) => {
  const before = home.read(home.place.file);
  await mcp.refusal(call);
  expect(home.read(home.place.file)).toBe(before);
});
