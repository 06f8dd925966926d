import { DeleteMessageCommand, ReceiveMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { messageOf } from "../protocol/refusal.ts";
import { connect } from "./sdk/lambda.ts";
import type { Settings } from "./settings.ts";

/** What became of one dead letter. One with an error stays in the queue. */
export interface Replayed {
  id: string;
  error?: string;
}

/** Lambda wraps what failed in a record, Scheduler sends the call that it could not make, and a rule sends the event. */
function callIn(body: string) {
  const letter = JSON.parse(body);
  const payload = letter.requestPayload ?? (letter.Payload ? JSON.parse(letter.Payload) : letter);
  if (payload.detail) return { target: "XTA_EVALUATE_FUNCTION", payload } as const;
  if (payload.workspace && payload.name) return { target: "XTA_TICK_FUNCTION", payload } as const;
  throw new Error("It is neither an event nor a tick.");
}

/** Takes up to ten dead letters to their functions again, and deletes each only once its function has succeeded. */
export async function replayDeadLetters(settings: Settings): Promise<Replayed[]> {
  const [sqs, lambda] = [new SQSClient(), connect()];
  const QueueUrl = settings("XTA_DEAD_LETTER_URL");
  // Without a wait, SQS asks only some of its servers, and can call a queue empty that is not.
  const { Messages = [] } = await sqs.send(
    new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 10, WaitTimeSeconds: 2 }),
  );
  return Promise.all(
    Messages.map(async ({ MessageId: id = "", Body = "", ReceiptHandle }) => {
      try {
        const { target, payload } = callIn(Body);
        await lambda.invoke(settings(target), payload);
        await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle }));
        return { id };
      } catch (error) {
        return { id, error: messageOf(error) };
      }
    }),
  );
}
