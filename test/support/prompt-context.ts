import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { locate } from "../../lib/runner/place.ts";

export function writeFile(path, content, options?) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content), options);
  return path;
}

/** A workspace in a new user home, removed after the test. Its PATH holds no agent. */
export function freshPlace(env = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "xta-")));
  onTestFinished(() => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
  const place = locate({ HOME: home, PATH: join(home, "bin"), ...env });
  mkdirSync(place.workspaceDir, { recursive: true });
  return place;
}

/** What the runner gives an action, for a `LabelAdd` event. */
export const promptContext = (place, { mode = "allow-all", labels = [], ...rest }: Record<string, unknown> = {}) => ({
  place,
  runId: "run-1",
  stepKey: "step-1",
  automation: { id: "a", name: "A", permissionMode: mode, labels },
  event: { id: "e", type: "LabelAdd", data: {}, time: "2030-01-01T00:00:00Z" },
  stdin: "",
  cwd: place.workspaceDir,
  variables: {},
  approved: false,
  signal: new AbortController().signal,
  onProcessGroup() {},
  ask: async () => false,
  ...rest,
});
