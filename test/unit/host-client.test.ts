import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { hostSocket } from "../../lib/client/host-protocol.ts";
import { merged, sessionChanges } from "../../lib/client/host-sessions.ts";
import { createHostClient } from "../../lib/client/index.ts";
import { runPrompt } from "../../lib/runner/actions/prompt.ts";
import { freshPlace, promptContext, writeFile } from "../support/prompt-context.ts";

/** A client, and an endpoint that keeps each event id once and can be made to lose requests or replies. */
async function connected() {
  const service = { events: new Map(), fault: undefined };
  const server = createServer(async (request, response) => {
    const events = await json(request);
    if (events.some(({ type }) => type === "Nonsense")) {
      return response.writeHead(400).end(JSON.stringify({ error: { message: "Unknown event" } }));
    }
    if (service.fault !== "request lost") for (const event of events) service.events.set(event.id, event);
    if (service.fault) response.destroy();
    else response.writeHead(202).end("{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const place = freshPlace();
  const xta = createHostClient({ url: `http://127.0.0.1:${server.address().port}`, token: "t", home: place.home });
  onTestFinished(() => xta.close().finally(() => server.close()));
  const seen = () => [...service.events.values()].map(({ type, data }) => `${type} ${data.label ?? ""}`.trim());
  return { xta, service, seen, place };
}

test("the first snapshot is a baseline, and each later change is an event about the whole session", async () => {
  const { xta, service, seen, place } = await connected();
  const labels = ["a"];
  await xta.syncSession("s", { name: "Fix", labels, status: "todo", permissionMode: "safe" });
  expect(seen()).toEqual([]);
  labels[0] = "b";
  await xta.syncSession("s", { labels, isFlagged: true, status: "done", permissionMode: "ask" }, { depth: 2 });
  expect(seen()).toEqual(["LabelRemove a", "LabelAdd b", "FlagChange", "SessionStatusChange", "PermissionModeChange"]);
  expect([...service.events.values()][3]).toMatchObject({
    depth: 2,
    data: { sessionId: "s", sessionName: "Fix", labels: ["b"], isFlagged: true, oldState: "todo", newState: "done" },
  });
  await xta.syncSession("s", { name: "Renamed" });
  xta.removeSession("s");
  await xta.syncSession("s", { labels: ["c"] });
  expect(seen()).toHaveLength(5);
  expect(existsSync(place.privateDir)).toBe(false);
});

test("replaying the label events of any two snapshots leads from one to the other", async () => {
  const labels = fc.array(fc.constantFrom("a", "b", "c", "d"));
  const property = fc.property(labels, labels, (from, to) => {
    const before = merged(undefined, { labels: from });
    const replayed = new Set(from);
    for (const { type, data } of sessionChanges("s", before, merged(before, { labels: to }))) {
      expect(replayed.has(data.label)).toBe(type === "LabelRemove");
      replayed[type === "LabelAdd" ? "add" : "delete"](data.label);
    }
    expect(replayed).toEqual(new Set(to));
  });
  await fc.assert(property, { seed: 1 });
});

test.each(["request lost", "reply lost"])("with a %s, no change is lost or doubled", async (fault) => {
  const { xta, service, seen } = await connected();
  await xta.syncSession("s", { labels: [] });
  service.fault = fault;
  await expect(xta.syncSession("s", { labels: ["a"] })).rejects.toThrow("cannot be reached");
  await expect(xta.syncSession("s", { labels: [] })).rejects.toThrow("cannot be reached");
  service.fault = undefined;
  await Promise.all([xta.syncSession("s", { labels: ["b"] }), xta.syncSession("s", { labels: ["b"] })]);
  expect(seen()).toEqual(["LabelAdd a", "LabelRemove a", "LabelAdd b"]);
});

test("a bad event rejects only its own call", async () => {
  const { xta, seen } = await connected();
  const results = await Promise.allSettled(
    ["FlagChange", "Nonsense", "LabelConfigChange"].map((type) => xta.emit(type)),
  );
  expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(seen()).toEqual(["FlagChange", "LabelConfigChange"]);
});

async function withApp(handler) {
  const place = freshPlace();
  const xta = createHostClient({ home: place.home });
  onTestFinished(() => xta.close());
  await xta.onPrompt(handler);
  return {
    xta,
    place,
    run: (context?) => runPrompt({ type: "prompt", prompt: "Run @s\u2028now" }, promptContext(place, context)),
  };
}

test("the app gets the prompt in place of an agent, and its outcome ends the run", async () => {
  const handler = vi.fn().mockResolvedValueOnce({ sessionId: "c1", output: "Hi" }).mockRejectedValue(new Error("403"));
  const { place, run } = await withApp(handler);
  const path = writeFile(`${place.workspaceDir}/skills/s/SKILL.md`, "Greet.");
  expect(await run({ mode: "safe", labels: ["x"] })).toEqual({
    status: "succeeded",
    output: "Hi",
    session: { id: "c1", agent: "app", labels: ["x"] },
  });
  expect(handler.mock.calls[0][0]).toMatchObject({
    prompt: "Run @s\u2028now",
    permissionMode: "safe",
    skills: [{ slug: "s", path, text: "Greet." }],
    depth: 1,
  });
  expect(await run()).toMatchObject({ status: "failed", error: "403" });
});

test("cancelling the run aborts the app's signal", async () => {
  const cancel = new AbortController();
  const aborted = Promise.withResolvers();
  const { run } = await withApp(({ signal }) => {
    cancel.abort("Stop.");
    return once(signal, "abort").then(aborted.resolve);
  });
  expect(await run({ signal: cancel.signal })).toMatchObject({ status: "cancelled", error: "Stop." });
  await aborted.promise;
});

test("the app's question waits for the user, and without approval the run is blocked", async () => {
  const { run } = await withApp(async ({ ask }) => ({ output: String(await ask("Delete it?")) }));
  expect(await run({ ask: async (question) => question === "Delete it?" })).toMatchObject({ output: "true" });
  expect(await run()).toMatchObject({ status: "blocked", error: "This was not approved in time: Delete it?" });
});

test("an app that goes away fails its run, and later prompts go to an agent", async () => {
  const { xta, run } = await withApp(() => new Promise(() => xta.close()));
  expect(await run()).toMatchObject({ status: "failed", error: expect.stringContaining("went away") });
  expect((await run()).error).toContain("No agent is installed");
});

test("one app takes a workspace's prompts, and what a crashed one left does not stop the next", async () => {
  const { xta, place } = await withApp(() => ({}));
  const next = createHostClient({ home: place.home });
  await expect(next.onPrompt(() => ({}))).rejects.toThrow("Another app");
  await xta.close();
  writeFile(hostSocket(place), "");
  await expect(next.onPrompt(() => ({}))).resolves.toBeTypeOf("function");
  await next.close();
});
