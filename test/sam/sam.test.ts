import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { afterAll, describe, expect, test } from "vitest";
import { FUNCTIONS } from "../../lib/aws/settings.ts";
import { createClient } from "../../lib/client/client.ts";
import { serveAws } from "../../scripts/sam-server.ts";
import { writeLocalTemplate } from "../../scripts/sam-template.ts";
import { until } from "../support/home.ts";

const { XTA_TEST_PYTHON: python, XTA_TEST_BUILD: build, XTA_TEST_CONTAINERS: containers } = process.env;
const dir = mkdtempSync(join(tmpdir(), "xta-sam-test-"));
afterAll(() => rmSync(dir, { recursive: true, force: true }));

const offline = {
  PATH: `${join(dir, "bin")}:${dirname(process.execPath)}`,
  HOME: dir,
  XTA_TEST_PYTHON: python,
  XTA_BUNDLES: join(build, "functions"),
  SAM_CLI_TELEMETRY: "0",
  AWS_ENDPOINT_URL: "http://127.0.0.1:9",
  AWS_DEFAULT_REGION: "us-east-1",
  AWS_ACCESS_KEY_ID: "test",
  AWS_SECRET_ACCESS_KEY: "test",
  AWS_EC2_METADATA_DISABLED: "true",
  DOCKER_HOST: `unix://${dir}/no-docker`,
};
const run = (program, args, env = offline) => promisify(execFile)(program, args, { env });
const sam = (...args) => run(join(python, "sam"), args);
const invoke = (args, env = offline) => run(process.execPath, ["scripts/sam.ts", "invoke", ...args], env);

mkdirSync(join(dir, "bin"));
const standIn = `#!/bin/sh\nexec node "${resolve("test/sam/without-container.ts")}" "$@"\n`;
writeFileSync(join(dir, "bin", "sam"), standIn, { mode: 0o755 });
const local = writeLocalTemplate(join(dir, "cdk.out"), "http://127.0.0.1:9", offline.XTA_BUNDLES);

/** What each function's sample event gives: on standard output, and in the script's own report. */
const SAMPLES = {
  api: [/"statusCode": ?202/, "Run of label: queued"],
  evaluate: [/null/, "Run of label: queued"],
  tick: [/true/, "Run of minutely: queued"],
  sweep: [/"done": ?\d/, ""],
  doorbell: [/"statusCode": ?200/, ""],
  admin: [/"token": ?"xta_/, ""],
};

async function expectSample(name, env) {
  const { stdout, stderr } = await invoke([name], env);
  expect([stdout, stderr]).toEqual([
    expect.stringMatching(SAMPLES[name][0]),
    expect.stringContaining(SAMPLES[name][1]),
  ]);
}

describe("without a container engine", () => {
  test.each(
    [join(dir, "cdk.out", "XiantongAutomations.template.json"), local.file].map((file) => [basename(file), file]),
  )("`sam validate --lint` accepts %s", async (_, file) => {
    expect((await sam("validate", "--lint", "--template", file)).stdout).toContain("is a valid SAM Template");
  });

  test("SAM finds each function's code, and the routes of the HTTP API", async () => {
    const { stdout } = await run(join(python, "python"), ["test/sam/read_template.py", local.file]);
    const { functions, routes } = JSON.parse(stdout);
    expect(Object.keys(functions).sort()).toEqual(FUNCTIONS.map((name) => local.functionIds[name]).sort());
    for (const { runtime, code } of Object.values(functions))
      expect([runtime, existsSync(join(code, "index.mjs"))]).toEqual(["nodejs24.x", true]);
    const route = { function: local.functionIds.api, type: "HttpApi", payload: "2.0" };
    expect(routes.sort((a, b) => a.path.length - b.path.length)).toEqual([
      { ...route, path: "/" },
      { ...route, path: "/{proxy+}" },
    ]);
  });

  test.each(FUNCTIONS)("the script takes the sample event to the built %s function, on the local store", (name) =>
    expectSample(name, offline),
  );

  test("the bundles take the payloads of `sam local generate-event`", async () => {
    const generated = async (name, args, change = (event) => event) => {
      const file = join(dir, `${name}.json`);
      writeFileSync(file, JSON.stringify(change(JSON.parse((await sam("local", "generate-event", ...args)).stdout))));
      return invoke([name, file]);
    };
    const sample = (name) => JSON.parse(readFileSync(`functions/events/${name}.json`, "utf8"));
    const { rawPath, body, headers } = sample("api");
    const request = ["apigateway", "http-api-proxy", "--method", "POST", "--path", rawPath.slice(1), "--body", body];
    const posted = await generated("api", request, (event) => ({
      ...event,
      headers: { ...event.headers, ...headers },
    }));
    expect([JSON.parse(posted.stdout).statusCode, posted.stderr]).toEqual([202, expect.stringContaining("queued")]);
    const scheduled = ["cloudwatch", "scheduled-event"];
    expect(JSON.parse((await generated("sweep", scheduled)).stdout)).toEqual({ done: expect.any(Number) });
    const delivered = await generated("evaluate", scheduled, (event) => ({
      ...event,
      detail: sample("evaluate").detail,
    }));
    expect(delivered.stderr).toContain("Run of label: queued");
  });

  test.each([[["invoke", "api"]], [["start-api"]]])(
    "SAM knows each option that the script gives it: %s",
    async (args) => {
      const folder = mkdtempSync(join(dir, "echo-"));
      writeFileSync(join(folder, "sam"), '#!/bin/sh\necho "$@"\n', { mode: 0o755 });
      const { stdout } = await run(process.execPath, ["scripts/sam.ts", ...args], { ...offline, PATH: folder });
      expect(stdout).toMatch(new RegExp(`^local ${args[0]} .*--template \\S+local.template.json`));
      const known = (await sam("local", args[0], "--help")).stdout.match(/--[\w-]+/g);
      expect(known).toEqual(expect.arrayContaining(stdout.match(/ --[\w-]+/g).map((option) => option.trim())));
    },
  );

  test("the script names what is missing", async () => {
    const failure = (args, env) => invoke(args, env).catch(({ code, stderr }) => `${code} ${stderr}`);
    expect(await failure(["other"], offline)).toMatch(/^2 Usage: .*api\|evaluate/);
    expect(await failure(["api"], { ...offline, PATH: dir })).toContain("`sam` is not on PATH");
  });

  test("the local store answers nobody without this start's key", async () => {
    const calls = [];
    const server = await serveAws("127.0.0.1", "secret", async (call) => void calls.push(call));
    const endpoint = `http://127.0.0.1:${server.port}`;
    const get = (accessKeyId) =>
      new DynamoDB({ endpoint, region: "us-east-1", credentials: { accessKeyId, secretAccessKey: "x" } }).getItem({
        TableName: "t",
        Key: {},
      });
    expect((await fetch(endpoint, { method: "POST", body: "{}" })).status).toBe(403);
    await expect(get("other")).rejects.toThrow("The access key is wrong.");
    await get("secret");
    server.close();
    expect(calls).toHaveLength(1);
  });
});

describe.runIf(containers)("with a container engine", () => {
  const env = { ...process.env, PATH: `${python}:${process.env.PATH}`, XTA_BUNDLES: offline.XTA_BUNDLES };

  test.each(FUNCTIONS)("`sam local invoke` runs the %s function", (name) => expectSample(name, env));

  test("`sam local start-api` takes an event, and shows its run", async () => {
    const script = spawn(process.execPath, ["scripts/sam.ts", "start-api", "--port", "3917"], { env });
    let output = "";
    for (const stream of [script.stdout, script.stderr]) stream.on("data", (text) => (output += text));
    try {
      const url = "http://127.0.0.1:3917";
      await until("SAM", () => fetch(`${url}/v1/health`).catch(() => undefined), 300_000, 1000);
      const client = createClient({ url, workspace: "sam", token: /xta_[\w-]+/.exec(output)[0] });
      await client.call("emit", { type: "LabelAdd", data: { label: "urgent" } });
      expect((await client.call("history", { automationId: "label" })).runs).toMatchObject([{ status: "queued" }]);
    } finally {
      if (script.kill("SIGINT")) await once(script, "exit");
    }
  });
});
