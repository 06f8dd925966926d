// An ACP agent whose prompt starts with the name of what it is to do.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

const sessionId = "session-1";
const seen = { args: process.argv.slice(2), env: process.env, model: "small" };
const models = ["small", "large"];
const configOptions = () => [
  {
    id: "model",
    name: "Model",
    category: "model",
    type: "select",
    currentValue: seen.model,
    options: models.map((value) => ({ value, name: value })),
  },
];

async function act(text, client) {
  const update = (change) => client.notify("session/update", { sessionId, update: change });
  const say = (words) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: words } });
  const work = () => update({ sessionUpdate: "tool_call", toolCallId: "1", title: "Look" });
  const [verb, rest] = text.split(/ (.*)/s);
  if (verb === "say") {
    await say("Let me look.");
    await work();
    for (const word of rest.split(/(?= )/)) await say(word);
  } else if (verb === "stop") {
    return rest;
  } else if (verb === "crash") {
    console.error("out of cheese");
    process.exit(3);
  } else if (verb === "hang") {
    const child = spawn("/bin/sleep", ["300"], { detached: true, stdio: "ignore" });
    await say("Thinking");
    writeFileSync("pids", JSON.stringify([process.pid, child.pid]));
    await new Promise(() => {});
  } else if (verb === "write") {
    const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ kind, optionId: kind, name: kind }));
    const toolCall = { toolCallId: "1", title: "Tidy up", rawInput: { command: "rm a" } };
    const { outcome } = await client.request("session/request_permission", { sessionId, toolCall, options });
    if (rest === "or-give-up" && outcome.optionId === "reject_once") return "cancelled";
    await say(outcome.optionId);
  } else if (verb === "offline") {
    const first = !existsSync("attempts");
    appendFileSync("attempts", "x");
    if (rest === "after-work") await work();
    if (first) throw new acp.RequestError(-32603, "Unable to connect to API (ENOTFOUND)");
    await say("online");
  } else {
    writeFileSync("seen.json", JSON.stringify({ ...seen, text }));
    await say("ok");
  }
  return "end_turn";
}

acp
  .agent({ name: "scripted" })
  .onRequest("initialize", () => ({ protocolVersion: acp.PROTOCOL_VERSION }))
  .onRequest("session/new", ({ params }) => {
    Object.assign(seen, params);
    return { sessionId, configOptions: configOptions() };
  })
  .onRequest("session/set_mode", () => {
    if (process.env.NO_MODES) throw acp.RequestError.invalidParams();
    return {};
  })
  .onRequest("session/set_config_option", ({ params }) => {
    if (params.configId === "model" && !models.includes(params.value)) throw acp.RequestError.invalidParams();
    seen.model = params.value;
    return { configOptions: configOptions() };
  })
  .onRequest("session/prompt", async ({ params, client }) => ({ stopReason: await act(params.prompt[0].text, client) }))
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
