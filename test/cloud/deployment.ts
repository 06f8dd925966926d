import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { DisableRuleCommand, EventBridgeClient, ListRulesCommand } from "@aws-sdk/client-eventbridge";
import { GetScheduleCommand, ListSchedulesCommand, SchedulerClient } from "@aws-sdk/client-scheduler";
import { schedulePrefix } from "../../lib/engine/cursor.ts";
import { Home, until } from "../support/home.ts";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((closed) => server.close(closed));
  return port;
}

/** The emulator on loopback, with the stack that the real `cdk` put on it. */
export class Deployment {
  dir = mkdtempSync(join(tmpdir(), "xta-cloud-"));
  endpoint = "";
  /** The API on the emulator. The stack's own outputs name hosts of AWS, and are never dialled. */
  url = "";
  outputs: Record<string, string> = {};
  context: Record<string, string> = { bundles: join(process.env.XTA_TEST_BUILD, "functions") };
  #emulator: ChildProcess | undefined;

  /** All that makes an AWS tool talk to the emulator, and to nothing else. */
  get awsEnv() {
    return {
      AWS_ENDPOINT_URL: this.endpoint,
      AWS_REGION: "us-east-1",
      AWS_ACCESS_KEY_ID: "test",
      AWS_SECRET_ACCESS_KEY: "test",
      AWS_EC2_METADATA_DISABLED: "true",
    };
  }

  get sdk() {
    const credentials = { accessKeyId: "test", secretAccessKey: "test" };
    return { endpoint: this.endpoint, region: "us-east-1", credentials, defaultsMode: "standard" as const };
  }

  get #env() {
    const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
    return { PATH, HOME: this.dir, TMPDIR: this.dir, DOCKER_HOST: `unix://${this.dir}/no-docker`, ...this.awsEnv };
  }

  get log() {
    return readFileSync(join(this.dir, "emulator.log"), "utf8");
  }

  async start() {
    const port = await freePort();
    this.endpoint = `http://127.0.0.1:${port}`;
    const log = openSync(join(this.dir, "emulator.log"), "w");
    this.#emulator = spawn(join(process.env.XTA_TEST_PYTHON, "ministack"), {
      cwd: this.dir,
      detached: true,
      stdio: ["ignore", log, log],
      env: {
        ...this.#env,
        BIND_HOST: "127.0.0.1",
        GATEWAY_PORT: String(port),
        SFTP_ENABLED: "0",
        IOT_MTLS_ENABLED: "0",
        LAMBDA_ASYNC_RETRY_BASE_SECONDS: "0.2",
      },
    });
    const isUp = () => fetch(`${this.endpoint}/_ministack/health`).catch(() => undefined);
    await until("the emulator", isUp, 60_000, 200);
    await this.cdk("bootstrap");
    await this.create();
  }

  async create() {
    delete this.context.doorbellUrl;
    await this.deploy();
    const onEmulator = (url: string) => `${this.endpoint}/_aws/execute-api/${new URL(url).hostname.split(".")[0]}`;
    this.url = `${onEmulator(this.outputs.ApiUrl)}/$default`;
    // The doorbell's id is known only now. With this setting, neither runners nor functions dial a host of AWS.
    this.context.doorbellUrl = `${onEmulator(this.outputs.DoorbellUrl).replace("http", "ws")}/live`;
    await this.deploy();
  }

  async cdk(...args: string[]) {
    const context = Object.entries(this.context).flatMap(([key, value]) => ["--context", `${key}=${value}`]);
    const common = ["--no-notices", "--no-lookups", "--output", join(this.dir, "cdk.out"), ...context];
    const env = { ...this.#env, CDK_S3_FORCE_PATH_STYLE: "true", CDK_DISABLE_CLI_TELEMETRY: "true" };
    await promisify(execFile)(resolve("node_modules/.bin/cdk"), [...args, ...common], { env, timeout: 240_000 });
  }

  async deploy() {
    const file = join(this.dir, "outputs.json");
    await this.cdk("deploy", "--require-approval", "never", "--outputs-file", file);
    this.outputs = JSON.parse(readFileSync(file, "utf8")).XiantongAutomations;
  }

  /** Logs a home in with a first admin token, as the manual does. */
  async login(home: Home, name: string) {
    const made = await home.run(["cloud", "token"], "", this.awsEnv);
    if (made.code) throw new Error(made.stderr);
    const login = await home.run(["login", this.url, "--name", name], made.stdout);
    if (login.code) throw new Error(login.stderr);
    return made.stdout.trim();
  }

  /** A machine whose runner hears of work by the doorbell alone. */
  async machine(workspace: string, automations?: object, { name = "laptop", settings = undefined } = {}) {
    const home = new Home({ XIANTONG_WORKSPACE_ID: workspace });
    if (automations) home.save(automations, settings);
    await this.login(home, name);
    const startedAt = Date.now();
    await home.start("runner", "--poll", "0");
    // The runner polls once more three seconds after its socket opens, and that must not be what finds a test's run.
    await eventually(`the last poll of ${name}`, async () => {
      const { runners } = await home.client.call("status", {});
      const polledAt = Date.parse(runners.find((runner) => runner.name === name)?.lastSeen);
      return polledAt - startedAt > 3000 && Date.now() - polledAt > 3500;
    });
    return home;
  }

  async stopSweeper() {
    const events = new EventBridgeClient(this.sdk);
    const { Rules } = await events.send(new ListRulesCommand({}));
    const [rule] = Rules.filter(({ ScheduleExpression }) => ScheduleExpression);
    await events.send(new DisableRuleCommand({ Name: rule.Name }));
  }

  /** What Scheduler has, for one workspace or in all. */
  async schedules(workspace?: string) {
    const scheduler = new SchedulerClient(this.sdk);
    const { Schedules } = await scheduler.send(
      new ListSchedulesCommand({ NamePrefix: workspace && schedulePrefix(workspace) }),
    );
    const whole = Schedules.map(({ Name, GroupName }) => scheduler.send(new GetScheduleCommand({ Name, GroupName })));
    // One may be deleted between the two calls.
    return (await Promise.allSettled(whole)).flatMap((one) =>
      one.status === "fulfilled" ? [{ ...one.value, $metadata: undefined }] : [],
    );
  }

  async stop() {
    const emulator = this.#emulator;
    if (emulator?.exitCode === null) {
      // The group holds the functions' processes too.
      process.kill(-emulator.pid, "SIGKILL");
      await once(emulator, "exit");
    }
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** An automation that `safe` allows, and that appends a line to `ID.log` in the home. */
export const logging = (id: string, text: string, more = {}) => ({
  id,
  actions: [{ type: "command", command: `echo "${text}" >> ~/${id}.log` }],
  ...more,
});

/** `until` for what takes a call to the emulator, which is slow, and up to a few minutes. */
export const eventually = (what: string, probe) => until(what, probe, 180_000, 500);

export const runOf = (home: Home, automationId: string, status: string) =>
  eventually(`a ${status} run of ${automationId}`, async () =>
    (await home.history(automationId)).find((run) => run.status === status),
  );
