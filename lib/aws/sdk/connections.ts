import { ApiGatewayManagementApiClient, PostToConnectionCommand } from "@aws-sdk/client-apigatewaymanagementapi";
import { CLIENT } from "../client.ts";

export function connect(endpoint: string) {
  // A ring only saves time, so it is not worth holding up a request for.
  const client = new ApiGatewayManagementApiClient({ ...CLIENT, endpoint, maxAttempts: 2 });
  return {
    post: (ConnectionId: string, Data: string) => client.send(new PostToConnectionCommand({ ConnectionId, Data })),
  };
}
