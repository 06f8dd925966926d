import { hash, randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createClient } from "../../lib/client/client.ts";
import { awsError, serveAws } from "../../scripts/sam-server.ts";
import { openServices } from "../../scripts/sam-services.ts";
import { resolveTemplate, synthesise } from "./aws-template.ts";

let template;
let instances = 0;

/**
 * The real functions, with the real SDK clients and the environment that the template gives each, in front of a
 * loopback stand-in for AWS on the real embedded store. It invokes one function at a time, so that each call is known
 * to be that function's. One world at a time: it takes over the process's environment and clock.
 */
export class World {
  calls = [];
  invocations = [];
  /** What the functions have logged. */
  log = "";
  /** What each open connection has been sent, by its id. */
  sockets = new Map<string, (frame) => void>();
  deadLetters = new Map<string, string>();
  /** Stands between a call and its answer, by operation: `(input, answer) => reply`. */
  faults: Record<string, (input, answer) => unknown> = {};
  /** How many warm instances of each function take turns. With Infinity, every invocation is a cold start. */
  pool = 1;
  services;
  stack;
  #running: string[] = [];
  #turn = Promise.resolve();
  #warm = new Map<string, unknown[]>();
  #folder = mkdtempSync(join(tmpdir(), "xta-world-"));
  #real = { now: Date.now, env: { ...process.env } };
  #server;
  #endpoint = "";

  static async open() {
    const world = new World();
    world.services = await openServices(world.#folder);
    world.#server = await serveAws("127.0.0.1", "test", (call) => world.#answer(call));
    world.#endpoint = `http://127.0.0.1:${world.#server.port}`;
    template ??= synthesise();
    world.stack = resolveTemplate(template, world.#endpoint);
    for (const name of Object.keys(process.env)) if (name.startsWith("AWS_")) delete process.env[name];
    Object.assign(process.env, {
      AWS_ENDPOINT_URL: world.#endpoint,
      AWS_REGION: "us-east-1",
      AWS_ACCESS_KEY_ID: "test",
      AWS_SECRET_ACCESS_KEY: "test",
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_CONFIG_FILE: join(world.#folder, "none"),
      AWS_SHARED_CREDENTIALS_FILE: join(world.#folder, "none"),
    });
    return world;
  }

  get isBusy() {
    return this.#running.length > 0;
  }

  /** Ends every warm instance. */
  restart() {
    this.#warm.clear();
  }

  skip(ms) {
    const now = Date.now.offset ?? 0;
    Date.now = Object.assign(() => this.#real.now() + now + ms, { offset: now + ms });
  }

  /** Makes the next calls of an operation fail with one of AWS's errors. */
  fail(operation, name, times = Number.POSITIVE_INFINITY) {
    let left = times;
    this.faults[operation] = (input, answer) => (left-- > 0 ? Promise.reject(awsError(name)) : answer(input));
  }

  callsOf = (operation) => this.calls.filter((call) => call.operation === operation);

  #answer({ operation, input }) {
    this.calls.push({ by: this.#running.at(-1), operation, input });
    const answer = async (input) => {
      if (operation === "PostToConnection" && this.sockets.has(input.id))
        return this.sockets.get(input.id)(JSON.parse(input.body));
      if (operation === "DeleteMessage") return void this.deadLetters.delete(input.ReceiptHandle);
      if (operation === "ReceiveMessage") {
        const letters = [...this.deadLetters].slice(0, input.MaxNumberOfMessages);
        const md5 = (text) => hash("md5", text);
        return {
          Messages: letters.map(([id, Body]) => ({ MessageId: id, ReceiptHandle: id, Body, MD5OfBody: md5(Body) })),
        };
      }
      if (operation !== "Invoke") return this.services.answer({ operation, input });
      return this.#run(input.name.split(":").at(-1), input.payload).catch((error) => ({ errorMessage: error.message }));
    };
    return (this.faults[operation] ?? answer)(input, answer);
  }

  async #start(name) {
    const { Variables } = this.stack.lambda(name).Environment;
    const doorbell = Variables.XTA_DOORBELL_URL?.replace(/^wss:\/\/(\w+)[^/]*/, `${this.#endpoint}/$1`);
    const env = { ...Variables, XTA_DOORBELL_URL: doorbell?.replace("http", "ws") ?? "" };
    for (const key of Object.keys(process.env)) if (/^XTA_(?!TEST_)/.test(key)) delete process.env[key];
    Object.assign(process.env, env);
    return (await import(/* @vite-ignore */ `${resolve("functions", name)}.ts?instance=${instances++}`)).handler;
  }

  async #run(name, event) {
    const warm = this.#warm.get(name) ?? [];
    const handler = warm.length < this.pool ? await this.#start(name) : warm.shift();
    this.#warm.set(name, [...warm, handler].slice(-Math.min(this.pool, 8)));
    const { write } = process.stdout;
    const writeError = process.stderr.write;
    process.stdout.write = process.stderr.write = (text) => {
      this.log += text;
      return true;
    };
    this.invocations.push(name);
    this.#running.push(name);
    try {
      return await handler(event, { awsRequestId: randomUUID(), getRemainingTimeInMillis: () => 60_000 });
    } finally {
      this.#running.pop();
      [process.stdout.write, process.stderr.write] = [write, writeError];
    }
  }

  invoke(name, event = {}) {
    const result = this.#turn.then(() => this.#run(name, event));
    this.#turn = result.catch(() => {});
    return result;
  }

  /** The typed client, through API Gateway's payload and the api function. */
  client(token, workspace = "default") {
    return createClient({ url: "https://api.invalid", workspace, token }, async ({ url, method, headers, body }) => {
      const { pathname, search } = new URL(url);
      // Whatever its name says, an HTTP API has decoded it.
      const rawPath = decodeURIComponent(pathname);
      const requestContext = { domainName: "api.invalid", http: { method } };
      const event = { version: "2.0", rawPath, rawQueryString: search.slice(1), headers, requestContext, body };
      const reply = await this.invoke("api", event);
      return { status: reply.statusCode, text: reply.body };
    });
  }

  /** A workspace with these automations, as `[event, entry]`, and its first admin token. */
  async workspace(automations, workspace = "default") {
    const { token } = await this.invoke("admin", { action: "token", workspace });
    const client = this.client(token, workspace);
    const changes = automations.map(([event, entry]) => ({ id: entry.id, bases: [], next: { event, entry } }));
    if (changes.length) await client.call("edit", { changes });
    /** Opens a socket, and gives the list that its frames go to. */
    const connect = async (connectionId, hear = (_frame) => {}) => {
      const request = { headers: { Authorization: `Bearer ${token}` }, queryStringParameters: { workspace } };
      const { statusCode } = await this.invoke("doorbell", { ...request, requestContext: { connectionId } });
      if (statusCode !== 200) throw new Error(`The doorbell answered ${statusCode}.`);
      const frames = [];
      this.sockets.set(connectionId, (frame) => void hear(frames[frames.push(frame) - 1]));
      return frames;
    };
    return { token, call: client.call, connect, runs: async () => (await client.call("history", {})).runs };
  }

  /** Hands what is on the bus to evaluate, until there is no more. */
  async deliver() {
    const { busEvents } = this.services;
    while (busEvents.length) await this.invoke("evaluate", busEvents.shift());
  }

  /** What each schedule would send now. */
  ticks() {
    const time = new Date(Date.now()).toISOString().replace(/\.\d+/, "");
    return [...this.services.schedules.values()].map(({ Target }) =>
      JSON.parse(Target.Input.replace("<aws.scheduler.scheduled-time>", time)),
    );
  }

  async [Symbol.asyncDispose]() {
    await this.#turn;
    Date.now = this.#real.now;
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, this.#real.env);
    this.#server.close();
    await this.services.close();
    rmSync(this.#folder, { recursive: true, force: true });
  }
}

export const echo = (id, more = {}) => ({ id, actions: [{ type: "command", command: "echo hello" }], ...more });
export const label = (name, more = {}) => ({ type: "LabelAdd", data: { label: name }, ...more });
export const scheduled = (id, cron = "* * * * *") => ["SchedulerTick", echo(id, { cron, timezone: "Asia/Shanghai" })];
