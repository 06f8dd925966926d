import { expect, test } from "vitest";
import { approve, NO_RECORDS, observe, pendingApprovals, recordEdits } from "../../../lib/config/trust.ts";
import { compileItems } from "../../../lib/config/validate.ts";
import { DAY } from "../../../lib/protocol/limits.ts";

const run = (command, more = {}) => ({ actions: [{ type: "command", command, ...more }] });
const GUARD = { ...run("exit 2"), blocking: true, conditions: [{ condition: "time", after: "09:00" }] };

/** A machine's file and records, as its edits go by. A hand edit leaves no record. */
function machine(start, trust = NO_RECORDS) {
  const items = new Map();
  const compile = () =>
    compileItems(
      [...items].map(([id, item]) => ({ id, ...item })),
      { zone: "UTC", now: 0 },
    );
  const self = {
    trust,
    now: 1,
    edit(author, id, entry, event = id === "$settings" ? "settings" : "PreToolUse") {
      const before = compile();
      entry ? items.set(id, { event, entry: { ...entry, ...(id !== "$settings" && { id }) } }) : items.delete(id);
      if (author !== "hand") self.trust = recordEdits(self.trust, author, [id], before, compile());
      self.trust = observe(self.trust, compile(), () => false, self.now);
      return self;
    },
    waiting: () =>
      pendingApprovals(self.trust, compile())
        .filter(({ untrusted }) => untrusted)
        .map(({ id }) => id),
    approveAll() {
      self.trust = observe(
        approve(self.trust, pendingApprovals(self.trust, compile())),
        compile(),
        () => false,
        self.now,
      );
      return self;
    },
  };
  for (const [id, entry] of Object.entries(start)) self.edit("hand", id, entry);
  return self;
}

test("what sync brings waits for approval; renaming, enabling and rescheduling do not", () => {
  const laptop = machine({ a: run("ls") });
  expect(laptop.edit("sync", "a", { ...run("ls"), name: "x", enabled: false, matcher: "y" }).waiting()).toEqual([]);
  for (const change of [run("pwd"), { ...run("ls"), permissionMode: "allow-all" }, { ...run("ls"), cwds: ["/"] }]) {
    expect(laptop.edit("sync", "a", change).waiting()).toEqual(["a"]);
    expect(laptop.approveAll().waiting()).toEqual([]);
  }
});

test("moving an automation to an event that gives it another folder needs approval", () => {
  expect(machine({}).edit("hand", "a", run("ls"), "LabelAdd").edit("sync", "a", run("ls"), "Stop").waiting()).toEqual([
    "a",
  ]);
});

test("a local rename or copy does not make foreign content trusted, however long it has waited", () => {
  const laptop = machine({}).edit("sync", "a", run("pwd"));
  laptop.now += 400 * DAY;
  laptop
    .edit("hand", "a", { ...run("pwd"), name: "Mine" })
    .edit("user", "copy", run("pwd"))
    .edit("agent", "a", run("pwd", { timeout: 5 }));
  expect(laptop.waiting()).toEqual(["a", "copy"]);
  expect(laptop.edit("hand", "a", run("ls")).waiting()).toEqual(["copy"]);
});

test("an editor that saves foreign text again after sync has removed it does not make it trusted", () => {
  expect(
    machine({}).edit("sync", "a", run("pwd")).edit("sync", "a", null).edit("hand", "a", run("pwd")).waiting(),
  ).toEqual(["a"]);
});

test("an entry that turns up under another id than the one that was sent is foreign too", () => {
  const [before, after] = [[], [{ id: "generated", event: "Stop", entry: run("pwd") }]].map((items) =>
    compileItems(items, { zone: "UTC", now: 0 }),
  );
  expect(pendingApprovals(recordEdits(NO_RECORDS, "sync", ["\u0000"], before, after), after)).toMatchObject([
    { id: "generated" },
  ]);
});

test("an agent may write safe automations, and nothing more", () => {
  const laptop = machine({ mine: { ...run("ls"), permissionMode: "allow-all" } });
  laptop.edit("agent", "safe", run("ls")).edit("agent", "ask", { ...run("ls"), permissionMode: "ask" });
  laptop
    .edit("agent", "sandbox", run("ls", { sandbox: { network: true } }))
    .edit("agent", "hook", { actions: [{ type: "webhook", url: "https://example.com" }] });
  laptop.edit("agent", "mine", { ...run("pwd"), permissionMode: "allow-all" });
  expect(laptop.waiting()).toEqual(["mine", "ask", "sandbox", "hook"]);
});

test("a server that trusts the whole workspace takes what sync brings, but not what an agent raises", () => {
  const raised = { ...run("ls"), permissionMode: "allow-all" };
  expect(
    machine({}, { ...NO_RECORDS, wholeWorkspace: true })
      .edit("sync", "a", raised)
      .edit("agent", "b", raised)
      .waiting(),
  ).toEqual(["b"]);
});

test.each([
  ["deleting it", "g", null],
  ["disabling it", "g", { ...GUARD, enabled: false }],
  ["narrowing it", "g", { ...GUARD, matcher: "never" }],
  ["letting it fail open", "g", { ...GUARD, onError: "allow" }],
  ["pinning it elsewhere", "g", { ...GUARD, runner: "other" }],
  ["breaking it", "g", { ...GUARD, matcher: "(" }],
  ["moving its hours with the workspace's zone", "$settings", { timezone: "Asia/Tokyo" }],
])("%s through sync or an agent leaves a guard in force until that is approved", (_, id, entry) => {
  for (const author of ["sync", "agent"]) {
    const laptop = machine({ g: GUARD }).edit(author, id, entry).edit("hand", "other", run("ls"));
    expect(laptop.trust.guards).toMatchObject([{ entry: GUARD, zone: "UTC", heldAgainst: author }]);
    expect(laptop.approveAll().trust.guards.filter(({ heldAgainst }) => heldAgainst)).toEqual([]);
  }
});

test("enabling a guard that sync has disabled and narrowed does not approve the narrowing", () => {
  const narrowed = { ...GUARD, matcher: "never" };
  const laptop = machine({ g: GUARD })
    .edit("sync", "g", { ...narrowed, enabled: false })
    .edit("user", "g", narrowed);
  expect(laptop.trust.guards).toMatchObject([{ heldAgainst: "sync" }]);
  expect(laptop.edit("user", "g", null).trust.guards).toEqual([]);
});

test("a guard that its owner breaks keeps its last valid version, and one that they delete is gone", () => {
  const laptop = machine({ g: GUARD }).edit("hand", "g", { ...GUARD, matcher: "(" });
  expect(laptop.trust.guards).toMatchObject([{ entry: GUARD }]);
  expect(laptop.edit("hand", "g", null).trust.guards).toEqual([]);
});
