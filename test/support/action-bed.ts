import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { eventVariables } from "../../lib/rules/variables.ts";
import { runCommand } from "../../lib/runner/actions/command.ts";
import { runWebhook } from "../../lib/runner/actions/webhook.ts";
import { locate } from "../../lib/runner/place.ts";

/** A PATH without bubblewrap. */
export const NO_SANDBOX = { PATH: "/nowhere" };

/** A throwaway home in which single actions run. Dispose of it with `using`. */
export function actionBed(env = {}, parent = tmpdir()) {
  const dir = realpathSync(mkdtempSync(join(parent, "xta-action-")));
  const place = locate({ PATH: "/usr/local/bin:/usr/bin:/bin", HOME: dir, LANG: "C.UTF-8", ...env });

  function write(name, text, mode = 0o644) {
    const path = resolve(dir, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode });
    return path;
  }

  function context({ mode = "safe", data = {}, output = "", ...overrides } = {}) {
    const event = { id: "e1", type: "LabelAdd", time: "2030-01-01T00:00:00.000Z", data, proof: "private" };
    return {
      place,
      runId: "r1",
      stepKey: "r1-0-0",
      automation: { id: "a", name: "A", permissionMode: mode, labels: [] },
      event,
      stdin: JSON.stringify(event),
      cwd: place.workspaceDir,
      variables: eventVariables({ event, workspace: place.workspace, runId: "r1", output }),
      approved: false,
      signal: new AbortController().signal,
      onProcessGroup() {},
      ask: async () => false,
      ...overrides,
    };
  }

  write(place.file, "{}");
  mkdirSync(place.privateDir);
  return {
    dir,
    place,
    write,
    exists: (name) => existsSync(resolve(dir, name)),
    read: (name) => readFileSync(resolve(dir, name), "utf8"),
    run: (action, options = {}) =>
      runCommand({ type: "command", ...(typeof action === "string" ? { command: action } : action) }, context(options)),
    hook: (action, options = {}) => runWebhook({ type: "webhook", ...action }, context(options)),
    [Symbol.dispose]: () => rmSync(dir, { recursive: true, force: true }),
  };
}

/** An HTTP server on loopback that records what it is sent. */
export async function receiver(answer = (response, _request, _count) => response.end("ok")) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await Array.fromAsync(request)).toString();
    const seen = { method: request.method, url: request.url, headers: request.headers, body };
    answer(response, seen, requests.push({ ...seen, port: request.socket.remotePort }));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const { port } = server.address();
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    requests,
    [Symbol.dispose]() {
      server.close();
      server.closeAllConnections();
    },
  };
}
