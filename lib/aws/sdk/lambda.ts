import { InvokeCommand, LambdaClient, type LambdaClientConfig } from "@aws-sdk/client-lambda";

export function connect(config: LambdaClientConfig = {}) {
  const client = new LambdaClient(config);
  return {
    /** Waits for the function, and throws what it threw. */
    async invoke<T>(name: string, payload: unknown): Promise<T> {
      const reply = await client.send(new InvokeCommand({ FunctionName: name, Payload: JSON.stringify(payload) }));
      const result = JSON.parse(reply.Payload?.transformToString() || "null");
      if (reply.FunctionError) throw new Error(result?.errorMessage ?? reply.FunctionError);
      return result;
    },
  };
}
