import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { wholeHistory } from "../../lib/client/client.ts";
import { clientFor, runningHost } from "../../lib/runner/connection.ts";
import { locate } from "../../lib/runner/place.ts";

export const builtCommand = () => join(process.env.XTA_TEST_BUILD ?? resolve("dist"), "xta.cjs");

/** Waits for a state, and gives the probe's first truthy answer. */
export async function until(what, probe, ms = 30_000, everyMs = 25) {
  for (const end = Date.now() + ms; Date.now() < end; await sleep(everyMs)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Timed out waiting for ${what}`);
}

/** A throwaway user's home, and the built `xta` run in it with an environment of its own. Use with `await using`. */
export class Home {
  dir = mkdtempSync(join(tmpdir(), "xta-"));
  bin = builtCommand();
  env: Record<string, string>;
  process: ChildProcess | undefined;
  /** What `xta up` or `xta runner` has logged. */
  log = "";
  url = "";

  constructor(env = {}) {
    const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
    this.env = {
      PATH,
      HOME: this.dir,
      LANG: "C.UTF-8",
      TZ: "Asia/Shanghai",
      AWS_EC2_METADATA_DISABLED: "true",
      ...env,
    };
  }

  get place() {
    return locate(this.env);
  }

  /** The owner's client, or that of the login. */
  get client() {
    return clientFor(this.place);
  }

  /** Saves by rename, as editors do. */
  write(name, text) {
    const file = resolve(this.dir, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.new`, text);
    renameSync(`${file}.new`, file);
    return file;
  }

  read(name) {
    const file = resolve(this.dir, name);
    return existsSync(file) ? readFileSync(file, "utf8") : "";
  }

  lines = (name) => this.read(name).split("\n").filter(Boolean);

  save = (automations, settings?) =>
    this.write(this.place.file, JSON.stringify({ version: 2, settings, automations }, null, 2));

  run(args, input = "", env = {}): Promise<{ code: number; stdout: string; stderr: string }> {
    const options = { env: { ...this.env, ...env }, cwd: this.dir, timeout: 60_000, maxBuffer: 1 << 27 };
    return new Promise((done) => {
      const child = execFile(process.execPath, [this.bin, ...args], options, (error, stdout, stderr) =>
        done({ code: error ? Number(error.code ?? -1) : 0, stdout, stderr }),
      );
      child.stdin?.on("error", () => {}).end(input);
    });
  }

  xta = (...args) => this.run(args);

  hook = (payload, env = {}) => this.run(["hook"], JSON.stringify({ session_id: "s", cwd: this.dir, ...payload }), env);

  async json(...args) {
    const { code, stdout, stderr } = await this.xta(...args, "--json");
    if (!stdout) throw new Error(`xta ${args.join(" ")} printed nothing (exit ${code}): ${stderr}`);
    return JSON.parse(stdout);
  }

  /** Starts `xta up` or `xta runner`, and waits until it has the home. */
  async start(...args) {
    const child = spawn(process.execPath, [this.bin, ...args], {
      env: this.env,
      cwd: this.dir,
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.process = child;
    child.stderr.setEncoding("utf8").on("data", (text) => {
      this.log = (this.log.length > 400_000 ? this.log.slice(-100_000) : this.log) + text;
    });
    const hasStarted = () => {
      if (child.exitCode !== null) throw new Error(`xta ${args[0]} ended: ${this.log}`);
      const host = runningHost(this.place);
      return host?.pid === child.pid && host;
    };
    this.url = (await until(`xta ${args[0]}`, hasStarted, 30_000, 5)).url ?? "";
    return this;
  }

  /** Keeps its port across restarts. */
  async up(...args) {
    await this.start("up", "--port", this.url ? new URL(this.url).port : "0", ...args);
    await fetch(`${this.url}/v1/health`);
    return this;
  }

  emit = (type, data = {}, extra = {}) => this.client.call("emit", { type, data, ...extra });

  history = (automationId?) => wholeHistory(this.client, { automationId });

  /** Waits until the service has the automation, as `check` wants it. */
  loaded = (id, check = (_automation) => true) =>
    until(`${id} to be loaded`, async () =>
      (await this.client.call("listAutomations", {})).find((one) => one.id === id && check(one)),
    );

  /** Waits for a run of the automation that has this status or, without one, has ended. */
  runOf = (automationId, status?, ms?) =>
    until(
      `a ${status ?? "finished"} run of ${automationId}`,
      async () => (await this.history(automationId)).find((run) => (status ? run.status === status : run.finishedAt)),
      ms,
    );

  async stop(signal: NodeJS.Signals = "SIGTERM") {
    const child = this.process;
    if (!child || child.exitCode !== null || child.signalCode) return;
    const force = setTimeout(() => child.kill("SIGKILL"), 10_000);
    child.kill(signal);
    await once(child, "exit");
    clearTimeout(force);
  }

  async [Symbol.asyncDispose]() {
    await this.stop();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }
}
