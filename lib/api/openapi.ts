import * as z from "zod";
import { MESSAGES } from "../protocol/messages.ts";
import { ROUTES, type RouteName } from "../protocol/routes.ts";

const json = (schema: unknown) => ({ content: { "application/json": { schema } } });
const inPath = (name: string) => ({ name, in: "path", required: true, schema: { type: "string" } });
const refusal = { description: "A refusal that names its cause.", ...json({ $ref: "#/components/schemas/Refusal" }) };

function schemaOf(schema: z.ZodType, io: "input" | "output") {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io });
  return rest;
}

function operationOf(name: RouteName) {
  const { method, path, needs, summary } = ROUTES[name];
  const named = Array.from(path.matchAll(/:(\w+)/g), ([, key]) => key as string);
  const input = schemaOf(MESSAGES[name].input, "input");
  const fields = Object.entries(input.properties ?? {}).filter(([key]) => !named.includes(key));
  const required = input.required?.filter((key) => !named.includes(key));
  const body = input.properties ? { ...input, properties: Object.fromEntries(fields), required } : input;
  const query = method === "POST" ? [] : fields.map(([key, schema]) => ({ name: key, in: "query", schema }));
  return {
    operationId: name,
    summary,
    "x-needs": needs,
    parameters: [...["workspace", ...named].map(inPath), ...query],
    requestBody: method === "POST" ? json(body) : undefined,
    responses: {
      [name === "emit" ? 202 : 200]: { description: "Done.", ...json(schemaOf(MESSAGES[name].output, "output")) },
      default: refusal,
    },
  };
}

/** The API's OpenAPI document, from the same schemas that check its requests. */
export function openApiDocument(version: string) {
  const paths: Record<string, Record<string, unknown>> = {
    "/v1/health": {
      get: {
        operationId: "health",
        summary: "200 once the service is ready.",
        security: [],
        responses: { 200: { description: "Ready." } },
      },
    },
    "/v1/workspaces/{workspace}/hooks/{name}/{secret}": {
      post: {
        operationId: "receive",
        summary: "An inbound hook: any body becomes a Webhook event. The URL is the secret.",
        security: [],
        parameters: ["workspace", "name", "secret"].map(inPath),
        responses: {
          202: { description: "Accepted.", ...json(schemaOf(MESSAGES.emit.output, "output")) },
          default: refusal,
        },
      },
    },
  };
  for (const name of Object.keys(ROUTES) as RouteName[]) {
    const path = `/v1/workspaces/{workspace}${ROUTES[name].path.replace(/:(\w+)/g, "{$1}")}`;
    paths[path] = { ...paths[path], [ROUTES[name].method.toLowerCase()]: operationOf(name) };
  }
  const error = z.object({ error: z.object({ code: z.string(), message: z.string() }) });
  return {
    openapi: "3.1.0",
    info: { title: "xiantong-automations", version },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: { Refusal: schemaOf(error, "output") },
    },
  };
}
