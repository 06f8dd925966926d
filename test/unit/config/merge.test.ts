import * as fc from "fast-check";
import { expect, test } from "vitest";
import { applyChanges, planPull, planPush, versionOf } from "../../../lib/config/merge.ts";

const content = (value) => ({ event: "LabelAdd", entry: { value } });
const copyOf = (file) => ({
  items: new Map([...file].map(([id, value]) => [id, { ...content(value), version: versionOf(content(value)) }])),
  isUnreadable: () => false,
});

function world(machines) {
  let revision = 0;
  const state = {
    shared: { items: [], deleted: [], conflicts: [] },
    machines: Array.from({ length: machines }, () => ({ file: new Map(), base: new Map() })),
  };
  /** `stopAt` cuts the exchange off; `meanwhile` is an edit that the user makes while the request is on its way. */
  const sync = (machine, stopAt = "end", meanwhile = () => {}) => {
    const sent = copyOf(machine.file);
    const { changes, pending } = planPush(sent, machine.base);
    machine.base = pending;
    if (stopAt === "request") return;
    state.shared = applyChanges(state.shared, changes, {
      at: "",
      revision: ++revision,
      machine: String(state.machines.indexOf(machine)),
      seen: machine.seen ?? 0,
    }).merged;
    if (stopAt === "reply") return;
    meanwhile();
    const { edits, base } = planPull(sent, copyOf(machine.file), pending, state.shared);
    for (const { id, next } of edits) next ? machine.file.set(id, next.entry.value) : machine.file.delete(id);
    if (stopAt !== "file") Object.assign(machine, { base, seen: revision });
  };
  return { state, sync };
}

const edit = fc.record({ id: fc.constantFrom("a", "b", "c"), deletes: fc.nat(3).map((n) => n === 0) });
const step = fc.record({
  machine: fc.nat(2),
  edit: fc.option(edit, { freq: 2 }),
  stopAt: fc.constantFrom("none", "end", "end", "request", "reply", "file"),
  meanwhile: fc.option(edit, { freq: 2 }),
});

test("machines converge, and no edit is lost, wherever a sync is cut off", async () => {
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 40, size: "max" }), (steps) => {
      const { state, sync } = world(3);
      // Each edit writes a value of its own. It may vanish only once someone has knowingly replaced or deleted it.
      const [written, replaced] = [[], new Set()];
      const apply = ({ file }, { id, deletes }) => {
        replaced.add(file.get(id));
        if (deletes) file.delete(id);
        else file.set(id, written.push(written.length + 1));
      };
      for (const { machine: index, edit, stopAt, meanwhile } of steps) {
        const machine = state.machines[index];
        if (edit) apply(machine, edit);
        if (stopAt !== "none") sync(machine, stopAt, () => meanwhile && apply(machine, meanwhile));
      }
      for (let round = 0; round < 3; round++) for (const machine of state.machines) sync(machine);

      const inForce = new Map(state.shared.items.map(({ id, entry }) => [id, entry.value]));
      for (const { file } of state.machines) expect(file).toEqual(inForce);
      const kept = new Set([...inForce.values(), ...state.shared.conflicts.map(({ other }) => other?.entry.value)]);
      expect(written.filter((value) => !replaced.has(value) && !kept.has(value))).toEqual([]);
    }),
    { seed: 20_300_107, numRuns: 1500 },
  );
});

test("edits of different automations merge, and edits of one keep both sides in a conflict", () => {
  const { state, sync } = world(2);
  const [one, two] = state.machines;
  one.file.set("a", 1).set("b", 1).set("c", 1);
  for (const machine of [one, two]) sync(machine);
  one.file.set("a", 2).set("b", 2).delete("c");
  two.file.set("b", 3).set("c", 3).set("d", 3);
  for (const machine of [one, two, one]) sync(machine);
  expect(Object.fromEntries(one.file)).toEqual({ a: 2, b: 2, c: 3, d: 3 });
  expect(state.shared.conflicts).toMatchObject([
    { automationId: "b", other: content(3) },
    { automationId: "c", other: null },
  ]);
});

test("a lone machine never conflicts with itself after a lost reply", () => {
  const { state, sync } = world(1);
  const [one] = state.machines;
  for (const [value, stopAt] of [
    [1, "end"],
    [2, "reply"],
    [3, "reply"],
    [1, "end"],
  ]) {
    one.file.set("a", value);
    sync(one, stopAt);
  }
  expect(state.shared).toMatchObject({ items: [{ entry: { value: 1 } }], conflicts: [] });
});

test("what a service merely lacks is sent again, never deleted", () => {
  const { state, sync } = world(1);
  const [one] = state.machines;
  one.file.set("a", 1);
  sync(one);
  state.shared = { items: [], deleted: [], conflicts: [] };
  for (let round = 0; round < 2; round++) sync(one);
  expect([one.file.get("a"), state.shared.items.length]).toEqual([1, 1]);
});

test("a repeat after a lost reply does not overwrite someone who has since undone it", () => {
  const { state, sync } = world(2);
  const [one, two] = state.machines;
  one.file.set("a", 1);
  sync(one);
  one.file.set("a", 2);
  sync(one, "reply");
  sync(two);
  two.file.set("a", 1);
  for (const machine of [two, one]) sync(machine);
  expect(state.shared).toMatchObject({ items: [{ entry: { value: 1 } }], conflicts: [{ other: content(2) }] });
});
