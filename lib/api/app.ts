import { type Context, Hono } from "hono";
import { findingText, schemaFindings } from "../config/finding.ts";
import { workspaceOf } from "../engine/engine.ts";
import { receive } from "../engine/inbound.ts";
import { isObject } from "../protocol/digest.ts";
import { LIMITS } from "../protocol/limits.ts";
import { type Input, MESSAGES } from "../protocol/messages.ts";
import { messageOf, Refusal } from "../protocol/refusal.ts";
import { ROUTES, type RouteName } from "../protocol/routes.ts";
import { checkWorkspaceId } from "../protocol/workspace-id.ts";
import { nestsDeeperThan } from "../rules/event-size.ts";
import { authorise } from "./authorise.ts";
import { readBytes, readJson } from "./body.ts";
import { consoleFile } from "./console-files.ts";
import { perform, type Service } from "./operations.ts";

const WORKSPACE = "/v1/workspaces/:workspace";
/** These carry a whole file, or many runs' output, and escaping can double either. */
const BULKY: RouteName[] = ["sync", "edit", "report", "previewImport"];

const refuse = (context: Context, { code, message, httpStatus }: Refusal) =>
  context.json({ error: { code, message } }, httpStatus);

async function inputOf(name: RouteName, { req }: Context) {
  const body =
    req.method === "POST" ? await readJson(req, LIMITS.requestBytes * (BULKY.includes(name) ? 4 : 1)) : req.query();
  // Ingest checks events itself, one by one, and cuts those that are too large.
  if (name === "emit") return body;
  if (!isObject(body)) throw new Refusal("invalid", "The body must be a JSON object.");
  if (nestsDeeperThan(body, LIMITS.jsonDepth + 8))
    throw new Refusal("too_large", `The body nests more than ${LIMITS.jsonDepth} levels deep.`);
  const input = { ...body, ...req.param() };
  const parsed = MESSAGES[name].input.safeParse(input);
  if (parsed.success) return parsed.data;
  throw new Refusal("invalid", schemaFindings(parsed.error.issues.slice(0, 10), input).map(findingText).join(" "));
}

/** The HTTP API, the same for API Gateway and for `xta up`. `consoleFolder` holds the console's build. */
export function createApp(service: Service, consoleFolder?: string) {
  const app = new Hono();
  app.get("/v1/health", (context) => context.json({ ok: true }));

  for (const name of Object.keys(ROUTES) as RouteName[]) {
    const { method, path, needs } = ROUTES[name];
    app.on(method, WORKSPACE + path, async (context) => {
      const workspace = context.req.param("workspace") ?? "";
      const caller = await authorise(service, workspace, context.req.header("authorization"), needs);
      const input = (await inputOf(name, context)) as Input<RouteName>;
      return context.json(await perform(service, name, workspace, input, caller), name === "emit" ? 202 : 200);
    });
  }

  app.post(`${WORKSPACE}/hooks/:name/:secret`, async (context) => {
    const { req } = context;
    const { workspace, name, secret } = req.param();
    checkWorkspaceId(workspace);
    const posting = {
      name,
      secret,
      header: (key: string) => req.header(key),
      body: () => readBytes(req, LIMITS.requestBytes),
    };
    return context.json(await receive(workspaceOf(service.engine, workspace), posting), 202);
  });

  if (consoleFolder) {
    app.get("/", (context) => consoleFile(context, consoleFolder, "index.html"));
    app.get("/assets/:name", (context) => consoleFile(context, consoleFolder, context.req.param("name")));
  }

  app.notFound((context) =>
    refuse(context, new Refusal("not_found", `There is no route for ${context.req.method} at this path.`)),
  );
  app.onError((error, context) => {
    if (error instanceof Refusal) return refuse(context, error);
    service.engine.log.warn(`[automations] a request failed: ${error.stack ?? messageOf(error)}`);
    return refuse(context, new Refusal("unavailable", `The service could not finish the request: ${messageOf(error)}`));
  });
  return app;
}
