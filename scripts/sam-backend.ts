import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { deliveriesIn } from "../lib/aws/bus.ts";
import { awsEngine } from "../lib/aws/engine.ts";
import { readSettings } from "../lib/aws/settings.ts";
import { workspaceOf } from "../lib/engine/engine.ts";
import { evaluate } from "../lib/engine/evaluate.ts";
import { sweep } from "../lib/engine/sweep.ts";
import { tick } from "../lib/engine/tick.ts";
import { MINUTE } from "../lib/protocol/limits.ts";
import type { Log } from "../lib/protocol/log.ts";
import { messageOf } from "../lib/protocol/refusal.ts";
import { type Call, serveAws } from "./sam-server.ts";
import { openServices } from "./sam-services.ts";
import { localSettings } from "./sam-template.ts";

/** On Linux a container finds the host at the bridge's gateway. Where the engine is in a VM, it relays to loopback. */
async function listen(accessKey: string, answer: (call: Call) => Promise<unknown>) {
  const inspect = ["network", "inspect", "bridge", "--format", "{{(index .IPAM.Config 0).Gateway}}"];
  const gateway = process.platform === "linux" && spawnSync("docker", inspect, { encoding: "utf8" }).stdout?.trim();
  const bridged = gateway && (await serveAws(gateway, accessKey, answer).catch(() => undefined));
  if (bridged) return { ...bridged, host: gateway, containerHost: gateway };
  const relayed = await serveAws("127.0.0.1", accessKey, answer);
  return { ...relayed, host: "127.0.0.1", containerHost: "host.docker.internal" };
}

/**
 * The rest of the stack for a function under SAM. This process stands in for the functions that the bus, Scheduler
 * and the sweeper's rule would invoke. From here on its own AWS credentials are the local ones, and so are SAM's.
 */
export async function startBackend(folder: string, log: Log) {
  const services = await openServices(folder);
  const accessKey = randomBytes(16).toString("hex");
  const server = await listen(accessKey, async (call) => {
    const reply = await services.answer(call);
    for (const delivery of services.busEvents.splice(0).flatMap(({ detail }) => deliveriesIn(detail)))
      await evaluate(workspaceOf(engine, delivery.workspace), delivery);
    return reply;
  });
  const endpoint = `http://${server.host}:${server.port}`;
  for (const name of Object.keys(process.env)) if (name.startsWith("AWS_")) delete process.env[name];
  Object.assign(process.env, {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: accessKey,
    AWS_SECRET_ACCESS_KEY: "local",
    AWS_REGION: "us-east-1",
    AWS_DEFAULT_REGION: "us-east-1",
    AWS_EC2_METADATA_DISABLED: "true",
  });
  const engine = awsEngine(readSettings(localSettings(endpoint)), log);

  const chores = async () => {
    for (const { Target } of services.schedules.values()) {
      const { workspace, name } = JSON.parse(Target?.Input ?? "");
      await tick(workspaceOf(engine, workspace), { name });
    }
    await sweep(engine);
  };
  const timer = setInterval(() => chores().catch((error) => log.warn(messageOf(error))), MINUTE / 2);

  return {
    engine,
    schedules: services.schedules,
    containerEndpoint: `http://${server.containerHost}:${server.port}`,
    async close() {
      clearInterval(timer);
      server.close();
      await services.close();
    },
  };
}
