import { createEngine } from "../engine/engine.ts";
import type { Log } from "../protocol/log.ts";
import { Store } from "../store/store.ts";
import { eventBridgeBus } from "./bus.ts";
import { webSocketDoorbell } from "./doorbell.ts";
import { sdkDynamo } from "./dynamo.ts";
import { eventBridgeScheduler } from "./scheduler.ts";
import type { Settings } from "./settings.ts";

/** The engine on its AWS ports. */
export function awsEngine(settings: Settings, log: Log) {
  const now = () => Date.now();
  const store = new Store(sdkDynamo(), settings("XTA_TABLE"));
  return createEngine({
    store,
    bus: eventBridgeBus(settings),
    scheduler: eventBridgeScheduler(settings),
    doorbell: webSocketDoorbell(settings, store, now),
    log,
    now,
  });
}
