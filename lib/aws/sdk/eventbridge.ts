// The files of this folder are imported lazily. Each names the commands that it uses, so the bundler drops the rest.
import { EventBridgeClient, PutEventsCommand, type PutEventsCommandInput } from "@aws-sdk/client-eventbridge";
import { CLIENT } from "../client.ts";

export function connect() {
  const client = new EventBridgeClient(CLIENT);
  return { putEvents: (input: PutEventsCommandInput) => client.send(new PutEventsCommand(input)) };
}
