import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { until } from "../support/home.ts";
import { post } from "../support/sink.ts";

const PEERS = { n8n: "n8n@2.35.7", "node-red": "node-red@5.0.7" };
const folder = process.env.XTA_PEERS ?? join(homedir(), ".cache/xta-peers");
const fileOf = (peer, path) => join(folder, peer, "node_modules", peer, path);

/** n8n takes about 3 GB, and compiles its SQLite driver. */
export function install(peer) {
  if (!PEERS[peer] || existsSync(fileOf(peer, "package.json"))) return;
  const prefix = join(folder, peer);
  mkdirSync(prefix, { recursive: true });
  execFileSync("npm", ["install", "--prefix", prefix, "--ignore-scripts", PEERS[peer]], { stdio: "inherit" });
  if (peer === "n8n")
    execFileSync("npx", ["--no-install", "node-gyp", "rebuild"], {
      cwd: join(prefix, "node_modules/sqlite3"),
      stdio: "inherit",
    });
}

/** Starts a peer. It is ready once an event has come all the way through. */
async function launch(home, receiver, args, url) {
  const began = performance.now();
  home.process = spawn(process.execPath, args, { env: home.env, stdio: "ignore" });
  await once(home.process, "spawn");
  const send = (label) => post(url, { label });
  await until(
    "the peer",
    () =>
      send("urgent-probe").then(
        () => receiver.arrivals.has("urgent-probe"),
        () => false,
      ),
    180_000,
    50,
  );
  return { send, readyMs: performance.now() - began };
}

/** The same job in each product, on its default storage: take a posted event, match its label, call a webhook. */
export const PRODUCTS = {
  async xta(home, receiver) {
    home.save(
      { LabelAdd: [{ id: "a", matcher: "^urgent", actions: [receiver.action()] }] },
      { rateLimits: { LabelAdd: 100_000 } },
    );
    const began = performance.now();
    await home.up();
    const readyMs = performance.now() - began;
    const { token } = await home.json("token", "create", "--scope", "emit");
    return {
      readyMs,
      send: (label) => post(`${home.url}/v1/workspaces/default/events`, { type: "LabelAdd", data: { label } }, token),
    };
  },

  n8n(home, receiver) {
    for (const name of ["DIAGNOSTICS", "VERSION_NOTIFICATIONS", "COMMUNITY_PACKAGES"])
      home.env[`N8N_${name}_ENABLED`] = "false";
    Object.assign(home.env, { N8N_LISTEN_ADDRESS: "127.0.0.1", N8N_DISABLED_MODULES: "mcp-registry" });
    const steps = [
      ["webhook", 2, { httpMethod: "POST", path: "event" }],
      [
        "if",
        1,
        { conditions: { string: [{ value1: "={{$json.body.label}}", operation: "regex", value2: "/^urgent/" }] } },
      ],
      ["httpRequest", 4, { method: "POST", url: `=${receiver.url}/{{$json.body.label}}` }],
    ];
    const nodes = steps.map(([name, typeVersion, parameters], index) => ({
      id: name,
      name,
      type: `n8n-nodes-base.${name}`,
      typeVersion,
      parameters,
      position: [index, 0],
      webhookId: name,
    }));
    const connections = Object.fromEntries(
      nodes
        .slice(1)
        .map(({ name }, index) => [nodes[index].name, { main: [[{ node: name, type: "main", index: 0 }]] }]),
    );
    const workflow = home.write(
      "workflow.json",
      JSON.stringify([
        { id: "comparison", name: "comparison", active: true, settings: { executionOrder: "v1" }, nodes, connections },
      ]),
    );
    const bin = fileOf("n8n", "bin/n8n");
    for (const args of [
      ["import:workflow", `--input=${workflow}`],
      ["publish:workflow", "--id=comparison"],
    ])
      execFileSync(process.execPath, [bin, ...args], { env: home.env, stdio: "ignore" });
    return launch(home, receiver, [bin, "start"], "http://127.0.0.1:5678/webhook/event");
  },

  "node-red"(home, receiver) {
    const nodes = [
      { id: "event", type: "http in", url: "/event", method: "post", wires: [["accept", "match"]] },
      { id: "accept", type: "http response", statusCode: "202", wires: [] },
      {
        id: "match",
        type: "switch",
        property: "payload.label",
        rules: [{ t: "regex", v: "^urgent", vt: "str" }],
        wires: [["call"]],
      },
      {
        id: "call",
        type: "http request",
        method: "POST",
        url: `${receiver.url}/{{payload.label}}`,
        persist: true,
        wires: [],
      },
    ];
    home.write(
      "flows.json",
      JSON.stringify([{ id: "tab", type: "tab" }, ...nodes.map((node) => ({ ...node, z: "tab" }))]),
    );
    return launch(
      home,
      receiver,
      [fileOf("node-red", "red.js"), "--userDir", home.dir, "-D", "uiHost=127.0.0.1", "--no-telemetry", "flows.json"],
      "http://127.0.0.1:1880/event",
    );
  },
};
