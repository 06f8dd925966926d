import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkWebhook } from "../../../lib/rules/webhook.ts";
import { redact } from "../../../lib/runner/actions/webhook-secrets.ts";
import { actionBed, receiver } from "../../support/action-bed.ts";

const LABEL = 'a/../b?c=d&e#f "g" \\ 紧急\r\nX-Added: 1 $XIANTONG_WH_KEY';
const data = { label: LABEL };
const reply = (response, status, headers = {}, body = "") => response.writeHead(status, headers).end(body);

test("with no body, a POST sends the event, and connections are reused", async () => {
  using bed = actionBed();
  using server = await receiver();
  expect(await bed.hook({ url: server.url }, { data })).toMatchObject({ status: "succeeded", output: "" });
  expect((await bed.hook({ url: server.url, method: "GET", captureResponse: true })).output).toBe("ok");
  const [post, get] = server.requests;
  expect(JSON.parse(post.body)).toEqual({ id: "e1", type: "LabelAdd", time: "2030-01-01T00:00:00.000Z", data });
  expect(post.headers).toMatchObject({ "content-type": "application/json", "x-xiantong-depth": "1" });
  expect(get).toMatchObject({ method: "GET", body: "", port: post.port });
});

test("a value is encoded for the path, the query, a header, a login and a JSON body", async () => {
  using bed = actionBed({ XIANTONG_WH_KEY: "never-used" });
  using server = await receiver();
  const action = {
    url: `${server.url}/to/$XIANTONG_LABEL?q=\${XIANTONG_LABEL}&r=1`,
    headers: { "X-Label": "$XIANTONG_LABEL" },
    auth: { type: "basic", username: "me", password: "$XIANTONG_LABEL" },
    body: { list: [{ text: "$NVDA $XIANTONG_LABEL" }], count: 1 },
  };
  await bed.hook(action, { data });
  const [{ url, headers, body }] = server.requests;
  expect(url).toBe(`/to/${encodeURIComponent(LABEL)}?q=${encodeURIComponent(LABEL)}&r=1`);
  expect(headers["x-added"]).toBeUndefined();
  expect(Buffer.from(headers["x-label"], "latin1").toString()).toBe(LABEL.replace("\r\n", " "));
  expect(headers.authorization).toBe(`Basic ${Buffer.from(`me:${LABEL}`).toString("base64")}`);
  expect(JSON.parse(body)).toEqual({ list: [{ text: `$NVDA ${LABEL}` }], count: 1 });
});

const asForm = (body) => Object.fromEntries(new URLSearchParams(body));
test.each([
  [{ body: '{"a": "<$XIANTONG_LABEL>", "b": $XIANTONG_LABEL}' }, JSON.parse, { a: `<${LABEL}>`, b: LABEL }],
  [
    { body: '{"a": $XIANTONG_LIST, "b": $XIANTONG_TEXT, "c": $XIANTONG_UNSET}' },
    JSON.parse,
    { a: [1], b: "[1]", c: "" },
  ],
  [{ body: "$XIANTONG_OUTPUT" }, JSON.parse, { made: true }],
  [{ body: "Added $XIANTONG_LABEL" }, JSON.parse, `Added ${LABEL}`],
  [
    { body: '["$XIANTONG_LABEL"]', bodyFormat: "raw", headers: { "Content-Type": "application/json" } },
    JSON.parse,
    [LABEL],
  ],
  [{ body: { a: "$XIANTONG_LABEL", n: 1 }, bodyFormat: "form" }, asForm, { a: LABEL, n: "1" }],
  [{ body: "a=$XIANTONG_LABEL&n=1", bodyFormat: "form" }, asForm, { a: LABEL, n: "1" }],
  [{ body: "$XIANTONG_LABEL", bodyFormat: "raw" }, String, LABEL],
])("the body of %j carries its values intact", async (action, parse, expected) => {
  using bed = actionBed();
  using server = await receiver();
  await bed.hook(
    { url: server.url, ...action },
    { data: { ...data, list: [1], text: "[1]" }, output: '{"made":true}\n' },
  );
  expect(parse(server.requests[0].body)).toEqual(expected);
});

test("no value chooses the host or climbs the path", async () => {
  using server = await receiver();
  using bed = actionBed({ XIANTONG_WH_URL: server.url });
  for (const [url, label] of [
    ["$XIANTONG_LABEL", server.url],
    [`http://$XIANTONG_LABEL:${server.port}/`, "127.0.0.1"],
    ["http://127.0.0.1:$XIANTONG_LABEL/", String(server.port)],
    ["$XIANTONG_WH_URL$XIANTONG_LABEL", ""],
    [`${server.url}/a/$XIANTONG_LABEL/b`, ".."],
    [`${server.url}/a/.$XIANTONG_LABEL`, "."],
  ]) {
    expect(await bed.hook({ url }, { data: { label } })).toMatchObject({
      status: "failed",
      error: expect.stringMatching(/host|path/),
    });
  }
  expect(server.requests).toEqual([]);
});

test("a secret can be the whole URL, and an echo of it never reaches the result", async () => {
  using server = await receiver((response, request) => reply(response, 400, {}, JSON.stringify(request)));
  const secrets = { XIANTONG_WH_URL: `${server.url}/services/T0/hunter2hunter2`, XIANTONG_WH_KEY: 's3cr"t+/é key' };
  using bed = actionBed(secrets);
  const result = await bed.hook({
    url: "$XIANTONG_WH_URL?key=$XIANTONG_WH_KEY",
    headers: { "X-Key": "$XIANTONG_WH_KEY" },
    auth: { type: "basic", username: "u", password: "$XIANTONG_WH_KEY" },
    body: { key: "$XIANTONG_WH_KEY" },
    captureResponse: true,
  });
  const [{ url, headers }] = server.requests;
  expect(url).toBe(`/services/T0/hunter2hunter2?key=${encodeURIComponent(secrets.XIANTONG_WH_KEY)}`);
  expect(result).toMatchObject({ status: "failed", output: expect.stringContaining('"x-key":"[secret]"') });
  for (const leak of ["hunter2", "s3cr", headers.authorization.slice(10, 16), server.port]) {
    expect(JSON.stringify(result)).not.toContain(String(leak));
  }
});

test("a secret is recognised in each common encoding", () => {
  const encodings = [
    String,
    encodeURIComponent,
    (text) => encodeURIComponent(encodeURIComponent(text)),
    (text) => new URLSearchParams({ text }).toString().slice(5),
    (text) => JSON.stringify(JSON.stringify(text)).slice(3, -3),
    (text) => text.replace(/[^a-z]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
    (text) => text.replace(/[^a-z]/gu, (character) => `&#${character.codePointAt(0)};`),
    (text) => Buffer.from(text).toString("hex"),
    (text) => Buffer.from(text).toString("base64url"),
  ];
  const secret = fc.string({
    unit: fc.constantFrom(...'abcXYZ09+/="\\& é😀'),
    minLength: 8,
    maxLength: 200,
    size: "max",
  });
  const property = fc.property(secret, fc.constantFrom(...encodings), (middle, encode) => {
    expect(redact(`<<${encode(`k${middle}k`)}>>`, [`k${middle}k`])).toMatch(/^<<\[secret\].?>>$/);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("a missing secret fails by name, and nothing is sent", async () => {
  using bed = actionBed();
  using server = await receiver();
  const result = await bed.hook({ url: server.url, auth: { type: "bearer", token: "$XIANTONG_WH_KEY" } });
  expect(result).toMatchObject({ status: "failed", error: expect.stringContaining("XIANTONG_WH_KEY") });
  expect(server.requests).toEqual([]);
});

test.each([
  ["a broken connection", (response) => response.destroy()],
  ["429", (response) => reply(response, 429)],
  ["503", (response) => reply(response, 503)],
])("%s is retried with the same idempotency key", async (_, fail) => {
  using bed = actionBed();
  using server = await receiver((response, _request, count) => (count === 1 ? fail(response) : response.end()));
  expect((await bed.hook({ url: server.url })).status).toBe("succeeded");
  expect(server.requests.map(({ headers }) => headers["idempotency-key"])).toEqual(["r1-0-0", "r1-0-0"]);
});

test.each([
  [404, {}, /404: no such hook/],
  [307, { location: "/elsewhere" }, /redirect to \/elsewhere/],
  [429, { "retry-after": "3600" }, /429/],
])("%i with %j fails after one request", async (status, headers, error) => {
  using bed = actionBed();
  using server = await receiver((response) => reply(response, status, headers, "no such hook"));
  expect(await bed.hook({ url: server.url })).toMatchObject({ status: "failed", error: expect.stringMatching(error) });
  expect(server.requests).toHaveLength(1);
});

test("a silent receiver times out, and can be cancelled", async () => {
  using bed = actionBed();
  const stop = new AbortController();
  using server = await receiver((_response, { url }) => url === "/cancel" && stop.abort("Cancelled."));
  expect((await bed.hook({ url: server.url, timeout: 50 })).error).toBe(
    "The webhook to 127.0.0.1 timed out after 50 ms.",
  );
  const result = await bed.hook({ url: `${server.url}/cancel` }, { signal: stop.signal });
  expect(result).toMatchObject({ status: "cancelled", error: "Cancelled." });
});

test("an endless response is cut", async () => {
  using bed = actionBed();
  using server = await receiver((response) => {
    const pour = () => response.write("x".repeat(100_000));
    response.on("drain", pour);
    pour();
  });
  const { status, output } = await bed.hook({ url: server.url, captureResponse: true });
  expect([status, Buffer.byteLength(output) <= 16 * 1024]).toEqual(["succeeded", true]);
});

test.each([
  [{ url: "example.com/hook" }, ["url"]],
  [{ url: "ftp://example.com" }, ["url"]],
  [{ url: "https://$XIANTONG_LABEL.example.com/" }, ["url"]],
  [
    { headers: { "X A": "1", Host: "$XIANTONG_LABEL", "Content-Length": "1" } },
    ["headers.X A", "headers.Host", "headers.Content-Length"],
  ],
  [{ method: "GET", body: {} }, ["body"]],
  [{ body: '{"a": "$XIANTONG_LABEL",}' }, ["body"]],
  [{ body: [1], bodyFormat: "form" }, ["body"]],
  [{ url: "${XIANTONG_WH_URL}/$XIANTONG_LABEL" }, []],
  [{ url: "https://u:$XIANTONG_WH_KEY@$XIANTONG_WH_HOST/$XIANTONG_LABEL", body: "[urgent] $XIANTONG_LABEL" }, []],
])("the check of %j names %j", (action, fields) => {
  expect(checkWebhook({ type: "webhook", url: "https://example.com/", ...action }).map(({ field }) => field)).toEqual(
    fields,
  );
});
