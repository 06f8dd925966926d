import * as fc from "fast-check";
import { expect, test } from "vitest";
import { editFile, withId, writeIds } from "../../../lib/config/edit-file.ts";
import { parseFile } from "../../../lib/config/file.ts";

const actions = [{ type: "command", command: "echo hi" }];
const HAND_WRITTEN = `\uFEFF{ // mine
\t"automations": {
\t\t"LabelAdd": [
\t\t\t{ // first
\t\t\t\t// about the matcher
\t\t\t\t"matcher":   "^a$", /* why */
\t\t\t\t"telegramTopic": 1.0,
\t\t\t\t"actions": [{"type":"command","command":"echo \\u4e2d"}],
\t\t\t},
\t\t\t{ "actions": [] } // second
\t\t]
\t}
}
`.replaceAll("\n", "\r\n");

test("writing ids back adds the ids and changes nothing else", () => {
  const file = parseFile(HAND_WRITTEN);
  const [first, second] = file.entries.map(({ id }) => id);
  const text = writeIds(file);
  expect(text).toBe(
    HAND_WRITTEN.replace("// first", `// first\r\n\t\t\t\t"id": "${first}",`).replace(
      '{ "actions": []',
      `{ "id": "${second}", "actions": []`,
    ),
  );
  expect(writeIds(parseFile(text))).toBe(text);
});

test("generated ids depend on content alone, and tell identical entries apart", () => {
  const ids = (indent, entries) =>
    parseFile(JSON.stringify({ automations: { Stop: entries } }, null, indent)).entries.map(({ id }) => id);
  const twins = [
    { name: "x", actions },
    { actions, name: "x" },
  ];
  expect(ids(0, twins)).toEqual(ids(4, twins.toReversed()));
  expect(new Set(ids(0, twins)).size).toBe(2);
});

test("an edit of one key leaves the rest of the entry as it was typed", () => {
  const text = writeIds(parseFile(HAND_WRITTEN));
  const file = parseFile(text);
  const { id, event, entry } = file.entries[0];
  const edited = editFile(file, [{ id, next: { event, entry: { ...entry, matcher: "^b$", enabled: false } } }]);
  expect(edited).toBe(text.replace('"^a$"', '"^b$"').replace("}],\r\n", '}],\r\n\t\t\t\t"enabled": false,\r\n'));
});

const key = fc.constantFrom("name", "matcher", "actions", "__proto__", "中");
const value = fc.letrec((tie) => ({
  any: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(1, 'a\n"//', null, true),
    fc.array(tie("any"), { maxLength: 3 }),
    fc.dictionary(key, tie("any"), { maxKeys: 3 }),
  ),
})).any;
const content = fc.record({
  event: fc.constantFrom("LabelAdd", "Stop", "Webhook"),
  entry: fc.dictionary(key, value, { maxKeys: 4 }),
});
const gap = fc.constantFrom("", "", " ", "\n", "\n    ", "\r\n\t", " /* c */ ", " // c\n");

/** JSON with any of the gaps between its tokens, and now and then a trailing comma. */
function typed(json, gaps) {
  let count = 0;
  const space = () => gaps[count++ % gaps.length];
  const wrap = (open, parts, close) =>
    `${open}${parts.map((part) => space() + part + space()).join(",")}${parts.length && space() === " " ? "," : ""}${space()}${close}`;
  const write = (node) => {
    if (Array.isArray(node)) return wrap("[", node.map(write), "]");
    if (node === null || typeof node !== "object") return JSON.stringify(node);
    return wrap(
      "{",
      Object.entries(node).map(([name, inner]) => `${JSON.stringify(name)}:${write(inner)}`),
      "}",
    );
  };
  return write(json);
}

test("any edits of a file in any layout give exactly the entries asked for, and keep the comments outside them", async () => {
  const edits = fc.uniqueArray(
    fc.record({ id: fc.nat(5).map((n) => `e${n}`), next: fc.option(content, { freq: 3 }) }),
    { selector: ({ id }) => id },
  );
  await fc.assert(
    fc.property(
      fc.array(content, { maxLength: 5 }),
      edits,
      fc.array(gap, { minLength: 1, maxLength: 13 }),
      (contents, changes, gaps) => {
        const wanted = new Map(contents.map((item, index) => [`e${index}`, withId(`e${index}`, item)]));
        const lists = Object.entries(Object.groupBy(wanted.values(), ({ event }) => event)).map(([event, items]) => [
          event,
          items.map(({ entry }) => entry),
        ]);
        const file = parseFile(typed({ automations: Object.fromEntries(lists) }, gaps));
        for (const { id, next } of changes) next ? wanted.set(id, withId(id, next)) : wanted.delete(id);
        const edited = parseFile(editFile(file, changes));

        expect(edited.findings).toEqual([]);
        const sorted = (pairs) =>
          JSON.stringify([...pairs].sort(), (_, inner) =>
            inner?.constructor === Object ? Object.entries(inner).sort() : inner,
          );
        expect(sorted(edited.entries.map(({ id, event, entry }) => [id, { event, entry }]))).toBe(sorted(wanted));
        const outside = ({ text, entries }) =>
          [...text.matchAll(/\/[/*] c/g)].filter(
            ({ index }) => !entries.some(({ node }) => index > node.offset && index < node.offset + node.length),
          ).length;
        expect(outside(edited)).toBe(outside(file));
      },
    ),
    { seed: 11, numRuns: 1500 },
  );
});
