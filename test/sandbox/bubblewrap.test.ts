import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { findSandbox, sandboxKind, sandboxPrefix } from "../../lib/runner/actions/sandbox.ts";
import { actionBed, receiver } from "../support/action-bed.ts";

const boxed = (command, sandbox = {}) => ({ command, sandbox });
const connectTo = (path) => `'${process.execPath}' -e 'net.connect(${JSON.stringify(path)}, () => process.exit())'`;

async function socketAt(path) {
  const server = createServer((socket) => socket.destroy()).listen(path);
  await once(server, "listening");
  return { [Symbol.dispose]: () => server.close() };
}

test("this machine has a working bubblewrap", async () => {
  expect(await sandboxKind(process.env)).toBe("bubblewrap");
});

describe.each([
  ["under the temporary folder", tmpdir()],
  ["under the user's home", homedir()],
])("with a home %s", (_, parent) => {
  test("a write is refused, except in the folders that are listed", async () => {
    using bed = actionBed({}, parent);
    mkdirSync(join(bed.dir, "project"));
    const action = boxed("touch made ~/out/made /tmp/scratch && touch ~/canary", { write: [".", "~/out"] });
    const result = await bed.run(action, { cwd: join(bed.dir, "project") });
    expect(result).toMatchObject({
      status: "failed",
      protection: "bubblewrap",
      stderr: expect.stringMatching(/canary.*Read-only/),
    });
    expect(["project/made", "out/made", "canary"].map(bed.exists)).toEqual([true, true, false]);
  });

  test("tokens and credentials cannot be read, and other files can", async () => {
    using bed = actionBed({}, parent);
    const secrets = [
      ".xiantong/xta/token",
      ".ssh/id_ed25519",
      ".netrc",
      ".xiantong/workspaces/other/sources/a/config.json",
    ];
    const command = `cat ${[...secrets.map((name) => bed.write(name, "secret")), bed.write("notes", "plain")].join(" ")}`;
    for (const action of [command, boxed(command), boxed(command, { write: ["~"] })]) {
      expect(await bed.run(action)).toMatchObject({ status: "failed", output: "plain" });
    }
  });

  test("the product's files stay as they are inside a folder that may be written", async () => {
    using bed = actionBed({}, parent);
    bed.write(".config/gh/hosts.yml", "secret");
    const attempts = [
      "echo x > automations.json",
      "rm automations.json",
      "mv automations.json old",
      "ln automations.json twin",
      "echo x >> automations-history.jsonl",
      "mkdir sources/mine",
      "mkdir skills/mine",
      "mkdir ../other",
      "mv ../default ../moved",
      "touch ~/.xiantong/config.json",
      "touch ~/.xiantong/xta/trust",
      "mv ~/.xiantong ~/moved",
      "mv ~/.config ~/moved",
    ];
    const command = [...attempts, "touch mine ~/mine"].map((attempt) => `${attempt} && echo '${attempt}'`).join("\n");
    expect((await bed.run(boxed(command, { write: ["~", "."] }))).output).toBe("touch mine ~/mine\n");
    expect(bed.read(bed.place.file)).toBe("{}");
  });
});

test("a write list that cannot be made safe is blocked", async () => {
  using bed = actionBed();
  const status = async (folder) => (await bed.run(boxed("true", { write: [folder] }))).status;
  expect([await status("~/.xiantong"), await status("~/.xiantong/xta"), await status("sources")]).toEqual(
    Array(3).fill("blocked"),
  );
  renameSync(bed.place.file, join(bed.dir, "dotfile.json"));
  expect(await status(".")).toBe("blocked");
  symlinkSync(join(bed.dir, "dotfile.json"), bed.place.file);
  expect([await status("."), await status("out")]).toEqual(["blocked", "succeeded"]);
  expect((await bed.run(boxed("echo x > ~/dotfile.json", { write: ["~"] }))).status).toBe("failed");
});

test("a connection is refused unless the network is asked for", async () => {
  using bed = actionBed();
  using server = await receiver();
  const command = `exec 3<>/dev/tcp/127.0.0.1/${server.port}`;
  expect(await bed.run(boxed(command))).toMatchObject({ status: "failed", stderr: expect.stringContaining("refused") });
  expect((await bed.run(boxed(command, { network: true }))).status).toBe("succeeded");
});

test("a service's socket is out of an unchecked command's reach, but open to the allowlist's notify-send", async () => {
  using bed = actionBed();
  using service = actionBed();
  const path = join(service.dir, "bus");
  using _socket = await socketAt(path);
  const { stderr } = await bed.run(boxed(`test -S ${path} || echo gone >&2`));
  expect(stderr).toBe("gone\n");

  const confinement = { cwd: bed.dir, hidden: [], layers: [], logs: [], network: false };
  const [program, ...args] = sandboxPrefix(await findSandbox(process.env), confinement);
  expect((await once(spawn(program, [...args, "sh", "-c", connectTo(path)]), "exit"))[0]).toBe(0);
});

test("no process outside the sandbox, and so not the runner's environment, is visible", async () => {
  using bed = actionBed({ XIANTONG_WH_KEY: "secret" });
  const { output } = await bed.run(
    "cat /proc/[0-9]*/environ | tr '\\0' '\\n' | grep -c -e VITEST -e secret; ls -d /proc/[0-9]* | wc -l",
  );
  expect(output).toMatch(/^0\n[2-5]\n$/);
});

test("a timeout reaches the command inside as SIGTERM, and nothing outlives it", async () => {
  using bed = actionBed();
  const command =
    "trap 'sleep 0.1; echo cleaned; exit' TERM; setsid sh -c 'while :; do date >> beat; sleep 0.05; done' & wait";
  const result = await bed.run({ ...boxed(command, { write: ["."] }), timeout: 1500 });
  expect(result).toMatchObject({ status: "failed", output: "cleaned\n" });
  const beats = bed.read(join(bed.place.workspaceDir, "beat"));
  await bed.run("sleep 0.3");
  expect(bed.read(join(bed.place.workspaceDir, "beat"))).toBe(beats);
});

test("a job left in the background ends with the action", async () => {
  using bed = actionBed();
  let group;
  const result = await bed.run(boxed("setsid sleep 99 & echo left"), { onProcessGroup: (pid) => (group = pid) });
  expect(result).toMatchObject({ status: "succeeded", output: "left\n" });
  await vi.waitFor(() => expect(() => process.kill(-group, 0)).toThrow("ESRCH"), 10_000);
});
