import type { Command } from "commander";
import { define, wholeNumber } from "../define.ts";
import type { HostOptions } from "../host.ts";

const hostOptions = () => [
  wholeNumber("--poll <seconds>", "how often to poll while there is no doorbell; 0 for never", 0, 3600).default(10),
  ["--name <name>", "this machine's runner name, which is remembered"] as [string, string],
];

export function register(program: Command) {
  define(
    program,
    { usage: "init", about: "write a first automations.json", examples: ["xta init --workspace work"] },
    async (cli) => (await import("../init.ts")).init(cli),
  );
  define<HostOptions & { port: number }>(
    program,
    {
      usage: "up",
      about: "run the service and the runner in one process, with no account",
      options: [
        wholeNumber("--port <n>", "the port on 127.0.0.1; 0 for any free one", 0, 65_535).default(7420),
        ...hostOptions(),
      ],
      examples: ["xta up", "xta up --port 8080"],
    },
    async (cli, options) => (await import("../up.ts")).up(cli, options),
  );
  define<HostOptions>(
    program,
    {
      usage: "runner",
      about: "carry out the runs of a deployed service on this machine",
      options: hostOptions(),
      examples: ["xta runner --name laptop"],
    },
    async (cli, options) => (await import("../host.ts")).runner(cli, options),
  );
  define<{ print?: boolean }>(
    program,
    {
      usage: "console",
      about: "open the console in a browser, signed in",
      options: [["--print", "print the sign-in link and open nothing"]],
      examples: ["xta console"],
    },
    async (cli, options) => (await import("../console.ts")).openConsole(cli, options),
  );
  define(
    program,
    { usage: "status", about: "show the service, the runners and what needs attention", examples: ["xta status"] },
    async (cli) => (await import("../status.ts")).status(cli),
  );
  define(
    program,
    { usage: "doctor", about: "name what is misconfigured, and the fix", examples: ["xta doctor"] },
    async (cli) => (await import("../doctor.ts")).doctor(cli),
  );

  const service = program.command("service").description("keep xta running under systemd or launchd");
  define<{ runner?: boolean; port?: number; print?: boolean }>(
    service,
    {
      usage: "install",
      about: "start `xta up` now and at each login, and again if it dies",
      options: [
        ["--runner", "run `xta runner` in its place"],
        wholeNumber("--port <n>", "the port for `xta up`", 0, 65_535),
        ["--print", "print the unit and install nothing"],
      ],
      examples: ["xta service install", "xta service install --runner"],
    },
    async (cli, options) => (await import("../service.ts")).install(cli, options),
  );
  define(service, { usage: "uninstall", about: "stop it and remove the unit" }, async (cli) =>
    (await import("../service.ts")).uninstall(cli),
  );
}
