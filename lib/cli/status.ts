import { findService } from "../runner/connection.ts";
import { identityOf } from "../runner/identity.ts";
import type { Cli } from "./cli.ts";
import { counted, localTime, table } from "./format.ts";

export async function status(cli: Cli) {
  const { url } = findService(cli.place);
  const state = await cli.client().call("status", {});
  const { workspace, automations, timezone, runners, conflicts } = state;
  const runner = identityOf(cli.place).name;
  const rows = runners.map(({ name, online, lastSeen, awaitingTrust }) => [
    name === runner ? `${name} (this machine)` : name,
    online ? "online" : "offline",
    localTime(lastSeen),
    awaitingTrust.map((item) => item.name).join(", ") || "-",
  ]);
  cli.print({ url, runner, ...state }, () =>
    [
      `Workspace "${workspace}" at ${url}: ${counted(automations, "automation")}, zone ${timezone ?? "not set yet"}`,
      rows.length
        ? table(["RUNNER", "STATE", "LAST SEEN", "AWAITS TRUST"], rows)
        : "No runner has connected yet. Start one with `xta runner`.",
      ...runners.flatMap(({ name, fileProblem }) =>
        fileProblem ? `On "${name}" the last good file is in force. ${fileProblem}` : [],
      ),
      ...(conflicts.length ? [`${counted(conflicts.length, "sync conflict")}: see \`xta conflicts\`.`] : []),
    ].join("\n"),
  );
}
