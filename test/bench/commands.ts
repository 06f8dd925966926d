import { checkPattern, compilePattern } from "../../lib/rules/pattern.ts";
import { checkSafeCommand } from "../../lib/rules/safe/check.ts";
import { sandboxKind } from "../../lib/runner/actions/sandbox.ts";
import { actionBed, NO_SANDBOX, receiver } from "../support/action-bed.ts";

async function elapsed(job) {
  const start = performance.now();
  await job();
  return performance.now() - start;
}

async function median(rounds, job) {
  const times = [];
  for (let round = 0; round < rounds; round++) times.push(await elapsed(job));
  return times.sort((a, b) => a - b)[rounds >> 1];
}

async function succeed(running) {
  const { status, error } = await running;
  if (status !== "succeeded") throw new Error(error);
}

const thousand = (shapes) => Array.from({ length: 1000 }, (_, n) => shapes[n % shapes.length].replace("%", n));

export default async function () {
  const patterns = thousand(["^label-%$", "bug%|feature", "^(Bash|Edit%)$", "^(foo%|bar)(-\\w+)*$", "^(?!auto).*-%"]);
  const commands = thousand(['echo "%: $XIANTONG_LABEL" >> ~/a.log', "git status -s | grep -c x%", "[ -f % ] && date"]);
  const tests = patterns.map(compilePattern);
  using confined = actionBed({ PATH: process.env.PATH });
  using bare = actionBed(NO_SANDBOX);
  using server = await receiver();
  const kind = await sandboxKind(confined.place.env);
  const figures = {
    "check 1,000 matchers, first time": await elapsed(() => patterns.map(checkPattern)),
    "check 1,000 safe commands, first time": await elapsed(() => commands.map(checkSafeCommand)),
    "test a label against 1,000 matchers, median": await median(300, () => tests.filter((test) => test("urgent-fix"))),
    "bash from start to result, median": await median(100, () => succeed(bare.run("true"))),
    ...(kind && {
      [`bash in ${kind} from start to result, median`]: await median(100, () => succeed(confined.run("true"))),
    }),
    "webhook round trip on loopback, median": await median(2000, () => succeed(bare.hook({ url: server.url }))),
  };
  return Object.entries(figures).map(([name, value]) => ({ name, value, unit: "ms" }));
}
