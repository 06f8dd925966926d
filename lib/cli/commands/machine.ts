import { type Command, Option } from "commander";
import { define } from "../define.ts";
import type { LoginOptions } from "../login.ts";
import type { TrustOptions } from "../trust.ts";

export function register(program: Command) {
  define<LoginOptions, [string]>(
    program,
    {
      usage: "login <url>",
      about: "move this workspace to a deployed service, or join it there",
      options: [
        ["--token <token>", "a runner or admin token (default: $XIANTONG_TOKEN, else standard input)"],
        ["--name <name>", "this machine's runner name"],
        ["--doorbell <url>", 'the WebSocket URL, if not the one that the service names; "off" to poll'],
      ],
      examples: ["xta login https://API_ID.execute-api.REGION.amazonaws.com --name laptop"],
    },
    async (cli, options, url) => (await import("../login.ts")).login(cli, url, options),
  );
  define(
    program,
    { usage: "logout", about: "forget the deployed service; `xta up` serves the workspace again" },
    async (cli) => (await import("../login.ts")).logout(cli),
  );
  define(
    program,
    { usage: "sync", about: "merge the file with the service now; a runner does this by itself" },
    async (cli) => (await import("../conflicts.ts")).sync(cli),
  );
  define<{ keep?: "current" | "other" }, [string | undefined]>(
    program,
    {
      usage: "conflicts [id]",
      about: "show edits that met in sync, or settle one",
      options: [new Option("--keep <side>", "the version to keep").choices(["current", "other"])],
      examples: ["xta conflicts", "xta conflicts 91be02aa --keep other"],
    },
    async (cli, options, id) => (await import("../conflicts.ts")).conflicts(cli, id, options),
  );
  define<TrustOptions, [string[]]>(
    program,
    {
      usage: "trust [ids...]",
      about: "show what awaits approval on this machine, and approve it",
      options: [
        ["--yes", "approve without asking"],
        ["--seal <seal>", "approve only if it is still what was shown with this seal"],
        new Option("--whole-workspace <state>", "for a server: trust all that sync brings").choices(["on", "off"]),
      ],
      examples: ["xta trust", "xta trust 3fa2c1d0 --yes"],
    },
    async (cli, options, keys) => (await import("../trust.ts")).trust(cli, keys, options),
  );
}
