import { createHmac } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createApp } from "../../../lib/api/app.ts";
import { openApiDocument } from "../../../lib/api/openapi.ts";
import { HOUR } from "../../../lib/protocol/limits.ts";
import { ROUTES, SCOPES } from "../../../lib/protocol/routes.ts";
import { engineBed } from "../../support/engine-bed.ts";

let bed;
let app;
const tokens = {};
const mint = (scope, workspace?) => bed.call("createToken", { scope }, workspace);

function request(name, token, body = "{}") {
  const { method, path } = ROUTES[name];
  const url = `/v1/workspaces/default${path.replace(/:\w+/g, "0".repeat(20))}`;
  return app.request(url, {
    method,
    headers: token ? { authorization: `Bearer ${token}` } : {},
    body: method === "POST" ? body : undefined,
  });
}

beforeAll(async () => {
  bed = await engineBed();
  app = createApp({ engine: bed.engine });
  await bed.save({ Webhook: [{ id: "a" }] });
  for (const scope of SCOPES) tokens[scope] = (await mint(scope)).token;
  const revoked = await mint("admin");
  await bed.call("revokeToken", { id: revoked.id });
  const forged = `${tokens.admin.slice(0, -4)}AAAA`;
  Object.assign(tokens, { revoked: revoked.token, forged, foreign: (await mint("admin", "other")).token });
});
afterAll(() => bed[Symbol.asyncDispose]());

describe.each(Object.keys(ROUTES))("%s", (name) => {
  test("refuses no token, a forged one, a revoked one and another workspace's", async () => {
    for (const token of [undefined, tokens.forged, tokens.revoked, tokens.foreign])
      expect((await request(name, token)).status).toBe(401);
  });

  test("takes exactly the scopes that include its own", async () => {
    const least = SCOPES.indexOf(ROUTES[name].needs);
    for (const [rank, scope] of SCOPES.entries()) {
      const { status } = await request(name, tokens[scope]);
      if (least === -1 || rank < least) expect(status).toBe(403);
      else expect([200, 400, 404]).toContain(status);
    }
  });
});

test("the app has no route beyond the table's, health and inbound hooks, and the OpenAPI document has them all", () => {
  const served = app.routes.map(({ method, path }) => `${method.toLowerCase()} ${path.replace(/:(\w+)/g, "{$1}")}`);
  const documented = Object.entries(openApiDocument("1").paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method} ${path}`),
  );
  expect(served).toHaveLength(Object.keys(ROUTES).length + 2);
  expect(served.toSorted()).toEqual(documented.toSorted());
});

test("a run of one workspace cannot be read, claimed or cancelled through another", async () => {
  const { runId: id } = await bed.call("testAutomation", { id: "a" });
  await expect(bed.call("getRun", { id }, "other")).rejects.toThrow(/no run/);
  await expect(bed.call("cancelRun", { id }, "other")).rejects.toThrow(/no run/);
  expect(await bed.call("claim", { runner: "x", claimToken: "x".repeat(16), ids: [id] }, "other")).toEqual([
    { id, result: "gone" },
  ]);
  await bed.work();
});

test("tokens are stored hashed", async () => {
  const { Items } = await bed.embedded.call("Scan", { TableName: "automations" });
  expect(JSON.stringify(Items)).toContain(tokens.admin.slice(4, 16));
  expect(JSON.stringify(Items)).not.toContain(tokens.admin.slice(17));
});

test("a ticket signs in once, and the session ends with the token that it came from or after 12 hours", async () => {
  const parent = await mint("runner");
  const signIn = async () => {
    const { ticket } = await (await request("createTicket", parent.token)).json();
    expect((await request("status", ticket)).status).toBe(403);
    const { token } = await (await request("signIn", ticket)).json();
    expect((await request("signIn", ticket)).status).toBe(401);
    expect([(await request("status", token)).status, (await request("listTokens", token)).status]).toEqual([200, 403]);
    return token;
  };
  const first = await signIn();
  bed.now += 13 * HOUR;
  expect((await request("status", first)).status).toBe(401);
  const second = await signIn();
  await bed.call("revokeToken", { id: parent.id });
  expect((await request("status", second)).status).toBe(401);
});

test("a body that is not JSON, or is past the limit, gets a refusal that names the cause", async () => {
  const answer = async (body) => {
    const reply = await request("emit", tokens.emit, body);
    return `${reply.status} ${(await reply.json()).error.message}`;
  };
  expect(await answer("{oops")).toMatch(/^400 The body is not JSON/);
  expect(await answer(JSON.stringify({ type: "LabelAdd", data: { label: "x".repeat(1_100_000) } }))).toMatch(
    /^413 .*1 MiB/,
  );
});

test("an inbound hook checks its URL and signature, takes a redelivery once, and can be revoked", async () => {
  const { path, signingSecret } = await bed.call("createInbound", { name: "github", signed: true });
  const body = '{"action":"opened"}';
  const signature = `sha256=${createHmac("sha256", signingSecret).update(body).digest("hex")}`;
  const post = async (url, given) =>
    (
      await app.request(url, {
        method: "POST",
        body,
        headers: { "x-hub-signature-256": given, "x-github-delivery": "1" },
      })
    ).status;
  expect([
    await post(`${path}x`, signature),
    await post(path, "sha256=0"),
    await post(path, signature),
    await post(path, signature),
  ]).toEqual([401, 401, 202, 202]);
  expect((await bed.work()).map(({ event }) => event.data)).toEqual([{ hook: "github", body: { action: "opened" } }]);
  await bed.call("revokeInbound", { name: "github" });
  expect(await post(path, signature)).toBe(401);
});
