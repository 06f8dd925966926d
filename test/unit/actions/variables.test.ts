import * as fc from "fast-check";
import { expect, test } from "vitest";
import { eventVariables, expand, unknownVariables, variableName } from "../../../lib/rules/variables.ts";

const variablesOf = (data, extra = {}) =>
  eventVariables({
    event: { id: "e", type: "LabelAdd", time: "", data, ...extra },
    workspace: "w",
    runId: "r",
    output: "before\0",
  });

test.each([
  ["label", "XIANTONG_LABEL"],
  ["oldMode", "XIANTONG_OLD_MODE"],
  ["tool_input", "XIANTONG_TOOL_INPUT"],
  ["pullRequestURL", "XIANTONG_PULL_REQUEST_URL"],
  ["HTTPStatus", "XIANTONG_HTTP_STATUS"],
  ["a=b c", "XIANTONG_A_B_C"],
  ["output", "XIANTONG_DATA_OUTPUT"],
])("the key %s is in %s", (key, name) => expect(variableName(key)).toBe(name));

test("text arrives as sent, less NULs, and other values as JSON", () => {
  const data = { label: `Bob's $5 "fix"\0\n`, toolInput: { a: [1] }, isFlagged: false, none: null, sessionId: "s" };
  expect(variablesOf(data, { depth: 2 })).toEqual({
    XIANTONG_EVENT: "LabelAdd",
    XIANTONG_EVENT_DATA: JSON.stringify(data),
    XIANTONG_WORKSPACE_ID: "w",
    XIANTONG_RUN_ID: "r",
    XIANTONG_OUTPUT: "before",
    XIANTONG_DEPTH: "3",
    XIANTONG_SESSION_ID: "s",
    XIANTONG_SESSION_NAME: "",
    XIANTONG_LABEL: `Bob's $5 "fix"\n`,
    XIANTONG_TOOL_INPUT: '{"a":[1]}',
    XIANTONG_IS_FLAGGED: "false",
    XIANTONG_NONE: "",
  });
});

test("data cannot set the product's variables, nor replace the value that the matcher tested", () => {
  const keys =
    "event eventData workspace_id runId OUTPUT depth home token url whSlack wh-x session_id SessionName LABEL";
  const variables = variablesOf({
    label: "real",
    ...Object.fromEntries(keys.split(" ").map((key) => [key, "forged"])),
  });
  const forged = Object.keys(variables).filter((name) => variables[name] === "forged");
  expect(forged.filter((name) => !name.startsWith("XIANTONG_DATA_"))).toEqual([]);
  expect(variables.XIANTONG_LABEL).toBe("real");
});

test("any data gives an environment that a process can be started with", () => {
  const data = fc.dictionary(fc.string({ unit: "binary-ascii" }), fc.jsonValue({ stringUnit: "binary-ascii" }));
  const property = fc.property(data, (value) => {
    for (const [name, text] of Object.entries(variablesOf(value))) {
      expect(name).toMatch(/^XIANTONG_[A-Z0-9_]+$/);
      expect(text).not.toContain("\0");
    }
  });
  fc.assert(property, { seed: 1 });
});

test("only the product's variables expand, and in one pass", () => {
  const variables = { XIANTONG_A: "$XIANTONG_B $& $HOME", XIANTONG_B: "b" };
  expect(expand("$NVDA ${XIANTONG_A}|$XIANTONG_B的|$XIANTONG_UNSET|${HOME}", variables)).toBe(
    "$NVDA $XIANTONG_B $& $HOME|b的||${HOME}",
  );
  expect(expand("a $XIANTONG_B", variables, (value) => value.toUpperCase())).toBe("a B");
});

test("a variable is unknown outside the events, and a secret outside the webhooks, that have it", () => {
  const template = "$XIANTONG_LABEL ${XIANTONG_NEW_MODE} $XIANTONG_WH_KEY $XIANTONG_CWD $XIANTONG_OUTPUT $OTHER";
  expect(unknownVariables(template, "LabelAdd", false)).toEqual(["XIANTONG_NEW_MODE", "XIANTONG_WH_KEY"]);
  expect(unknownVariables(template, "PermissionModeChange", true)).toEqual(["XIANTONG_LABEL"]);
});
