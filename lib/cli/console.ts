import { spawn } from "node:child_process";
import { findService } from "../runner/connection.ts";
import type { Cli } from "./cli.ts";

export async function openConsole(cli: Cli, { print }: { print?: boolean }) {
  const { ticket } = await cli.client().call("createTicket", {});
  // In the fragment, which no request carries. The ticket works once, within two minutes.
  const url = `${findService(cli.place).url}/#${new URLSearchParams({ workspace: cli.place.workspace, ticket })}`;
  cli.print({ url }, () => url);
  if (print || cli.json) return;
  spawn(process.platform === "darwin" ? "open" : "xdg-open", [url], { stdio: "ignore", detached: true })
    .on("error", () => cli.note("Open this link in a browser within two minutes."))
    .unref();
}
