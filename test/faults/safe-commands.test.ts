import { execFileSync, spawnSync } from "node:child_process";
import { lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkPattern, compilePattern, patternNeedles } from "../../lib/rules/pattern.ts";
import { checkSafeCommand } from "../../lib/rules/safe/check.ts";
import { PROGRAMS } from "../../lib/rules/safe/programs.ts";
import { checkWebhook, webhookRequest } from "../../lib/rules/webhook.ts";
import { SYSTEM_PATH } from "../../lib/runner/actions/command-plan.ts";
import { findProgram } from "../../lib/runner/actions/sandbox.ts";
import { actionBed, NO_SANDBOX } from "../support/action-bed.ts";
import { generatedCommand, generatedValue } from "../support/generated-commands.ts";
import { generatedPattern, generatedText } from "../support/generated-patterns.ts";
import { sized } from "./scale.ts";

const scale = sized(4, 1);
const runs = (count) => ({ seed: 20_301, numRuns: count * scale });
const soup = (tokens, maxLength = 40) => fc.string({ unit: fc.constantFrom(...tokens), maxLength, size: "max" });
const accepted = generatedCommand.filter((command) => checkSafeCommand(command).allowed);

/** A repository whose file names read as options and whose settings name a program. */
function baitedFolder(bed) {
  const cwd = join(bed.dir, "work");
  const git = (...args) => execFileSync("git", args, { cwd, env: { HOME: bed.dir, PATH: SYSTEM_PATH } });
  for (const name of ["data", "-ocanary", "--output=canary", "-delete"]) bed.write(`work/${name}`, "b\na\n");
  bed.write("work/.gitattributes", "* filter=f diff=d\n");
  symlinkSync("data", join(cwd, "link.log"));
  git("init", "-q", "--template=");
  git("add", ".");
  git("-c", "user.name=n", "-c", "user.email=n@example.com", "commit", "-qm", "first");
  bed.write("work/data", "c\nd\n");
  const trap = bed.write("trap", `#!/bin/sh\necho >> ${bed.dir}/canary\n`, 0o755);
  for (const key of ["core.fsmonitor", "diff.external", "diff.d.textconv", "filter.f.clean"]) git("config", key, trap);
  return cwd;
}

function snapshot(dir) {
  const logs = ["log.txt", "work/a.log", "work/b.jsonl"];
  const names = readdirSync(dir, { recursive: true }).filter((name) => !logs.includes(name));
  return names.sort().map((name) => {
    const stats = lstatSync(join(dir, name));
    return stats.isDirectory() ? name : `${name} ${stats.ino} ${stats.size} ${stats.ctimeMs}`;
  });
}

test("whatever safe accepts writes nothing but its logs, with the OS sandbox off", async () => {
  using bed = actionBed(NO_SANDBOX);
  const cwd = baitedFolder(bed);
  const before = snapshot(bed.dir);
  let succeeded = 0;
  const property = fc.asyncProperty(accepted, generatedValue, generatedValue, async (command, a, b) => {
    const result = await bed.run({ command, timeout: 10_000 }, { cwd, data: { a, b } });
    expect(snapshot(bed.dir)).toEqual(before);
    expect(result.stderr ?? "").not.toMatch(/^bash: -c: .*syntax error/);
    if (result.status === "succeeded" && result.protection === "allowlist") succeeded++;
  });
  await fc.assert(property, runs(600));
  expect(succeeded).toBeGreaterThan(100);
});

test("whatever safe accepts looks up no program outside the allowlist", () => {
  using bed = actionBed();
  const cwd = baitedFolder(bed);
  const PATH = join(bed.dir, "bin");
  mkdirSync(PATH);
  // Allowlisted names exist, for real or as `true`. Bash reports any other name to the handler.
  for (const name of Object.keys(PROGRAMS))
    symlinkSync(findProgram(name, SYSTEM_PATH) ?? "/usr/bin/true", join(PATH, name));
  const strays = bed.write("strays", "");
  function start(script, XIANTONG_A, XIANTONG_B) {
    const watched = `exec 3>/dev/null 4>&3 5>&3; command_not_found_handle() { echo "$1" >> ${strays}; }\n${script}`;
    const env = { PATH, HOME: bed.dir, XIANTONG_A, XIANTONG_B };
    spawnSync(findProgram("bash", SYSTEM_PATH), ["--norc", "-c", watched], { cwd, env, input: "", timeout: 10_000 });
    return readFileSync(strays, "utf8");
  }
  const property = fc.property(accepted, generatedValue, generatedValue, (command, a, b) => {
    expect(start(checkSafeCommand(command).script, a, b)).toBe("");
    expect(bed.exists("canary")).toBe(false);
  });
  fc.assert(property, { ...runs(600), seed: 20_302 });
  expect(start("[[ $XIANTONG_A -eq 1 ]]", "x[$(touch canary)]", "")).toBe("touch\n");
});

test("the script that safe runs prints what the command as written would", async () => {
  using bed = actionBed(NO_SANDBOX);
  const word = soup([..."ab ab \\\\\"\"''#{}[]*?~=,!é\n", "$XIANTONG_A-", "${XIANTONG_A}", "$'\\t'", "$,"], 10);
  const commands = word.map((text) => `printf '<%s>' x ${text}`).filter((command) => checkSafeCommand(command).allowed);
  const property = fc.asyncProperty(commands, async (command) => {
    const options = { data: { a: "value" } };
    const [safe, plain] = [await bed.run(command, options), await bed.run(command, { ...options, mode: "allow-all" })];
    expect(safe.output).toBe(plain.output);
  });
  await fc.assert(property, runs(200));
});

test("any text gets a verdict from the command check", () => {
  const tokens = [
    ..." \n\\\"'`$(){}[]<>|&;#~*=!\0é\ud800",
    ..."echo |if |then |fi|case | in |esac|[[ | ]]|<<E|git ".split("|"),
  ];
  const property = fc.property(soup(tokens), (command) => {
    const verdict = checkSafeCommand(command);
    if (!verdict.allowed) expect(verdict.message).toMatch(/^Bash command blocked/);
  });
  fc.assert(property, runs(10_000));
});

test.each(["(", "( ", "{ ", "$(", '"${x:-', "if :; then ", "[[ ( ", "! ", "echo x; ", ":|", "[", "{a,"])(
  "a command of %j repeated gets a verdict, and past the length limit a refusal",
  (piece) => {
    for (const start of ["", "echo "]) {
      expect(checkSafeCommand(start + piece.repeat(32_000 / piece.length))).toHaveProperty("allowed");
    }
    expect(checkSafeCommand(piece.repeat(1_000_000)).message).toContain("longer than");
  },
  20_000,
);

test("any text gets a verdict from the pattern check, and what passes matches as in JavaScript", () => {
  const source = fc.oneof(
    generatedPattern,
    soup([..."ab(()))[]{}|*+?^$.\\-,12kc<>=!:", "(?:", "(?<n>", "(?i:", "\\b"], 10),
  );
  const property = fc.property(source, fc.array(generatedText, { minLength: 5 }), (pattern, texts) => {
    if (checkPattern(pattern)) return;
    const [compiled, needles] = [compilePattern(pattern), patternNeedles(pattern)];
    for (const text of texts) {
      const expected = new RegExp(pattern).test(text);
      expect([expected, "timeout"]).toContain(compiled(text));
      if (expected && needles) expect(needles.some((needle) => text.includes(needle))).toBe(true);
    }
  });
  fc.assert(property, runs(4000));
});

test.each([
  `${"a?".repeat(40)}${"a".repeat(40)}$`,
  `${"(a|a)".repeat(90)}\\d`,
  `${".*".repeat(240)}\\d`,
  `${"(".repeat(160)}a${")?".repeat(160)}\\d`,
  "((((a{99}){99}){99}){99})+",
  "(|){999999999}\\d",
  `${"(\\b|\\B)".repeat(60)}\\d`,
  "(a+)+\\1\\d",
  "[ab]*a[ab]{400}\\d",
])(
  "the pattern %s does not hang, whether or not the check passes it",
  (source) => {
    checkPattern(source);
    const compiled = compilePattern(source);
    for (const length of [15, 60, 65_536, 4_000_000])
      expect([true, false, "timeout"]).toContain(compiled("a".repeat(length)));
  },
  20_000,
);

test("no value changes the host or the path's depth, adds a header or changes the shape of the JSON", () => {
  const value = soup([...'a./\\?#@:&="{}[],%2e \r\n\0é\ud800']);
  const action = {
    type: "webhook",
    url: "https://example.com/a/$XIANTONG_A$XIANTONG_B/b?q=$XIANTONG_A",
    headers: { "x-a": "$XIANTONG_A" },
    body: '{"a": "$XIANTONG_A", "b": $XIANTONG_B}',
  };
  const property = fc.property(value, value, (a, b) => {
    fc.pre(![".", ".."].includes(a + b));
    const lookup = (name) => ({ XIANTONG_A: a, XIANTONG_B: b })[name] ?? "";
    const { url, headers, body } = webhookRequest(action, lookup, { data: { a, b } }, "key");
    expect(url.href).toMatch(/^https:\/\/example\.com\/a\/[^/?]*\/b\?q=[^&#]*$/);
    expect(headers["x-a"]).toMatch(/^[ -~\x80-\xff]*$/);
    expect(JSON.parse(body.toString())).toEqual({ a, b });
  });
  fc.assert(property, runs(2000));
});

test("any webhook gets a verdict, one with a body of a megabyte too", () => {
  const text = soup(["http://", "$XIANTONG_A", "${XIANTONG_WH_A}", ...'a./\\?#@:"{}[], \n\ud800']);
  const check = (url, body) => checkWebhook({ type: "webhook", url, body, headers: { [url]: body } });
  fc.assert(
    fc.property(text, text, (url, body) => check(url, body).every(({ message }) => message.length > 0)),
    runs(2000),
  );
  for (const piece of ['"', "[", '"\\', "$XIANTONG_A "]) {
    const body = `{${piece.repeat(1_000_000 / piece.length)}`;
    expect(check("a", body).map(({ field }) => field)).toEqual(["url", "body"]);
  }
}, 120_000);
