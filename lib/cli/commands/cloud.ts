import { type Command, Option } from "commander";
import { adminFunctionOf, DEFAULT_STACK } from "../../aws/settings.ts";
import type { CloudOptions } from "../cloud.ts";
import { define } from "../define.ts";

const load = () => import("../cloud.ts");
const where = () => [
  new Option("--function <name>", "the stack's AdminFunction output").default(adminFunctionOf(DEFAULT_STACK)),
  new Option("--region <region>", "the stack's region (default: $AWS_REGION, else the profile's)"),
  new Option("--profile <profile>", "the AWS profile (default: $AWS_PROFILE)"),
];

export function register(program: Command) {
  const cloud = program.command("cloud").description("look after a deployed stack, with your AWS credentials");
  define<CloudOptions & { name?: string }>(
    cloud,
    {
      usage: "token",
      about: "make an admin token for the workspace, which is shown once",
      options: [["--name <name>", "what it is for"], ...where()],
      examples: ["xta cloud token", "xta cloud token --workspace work --region eu-west-1"],
    },
    async (cli, options) => (await load()).token(cli, options),
  );
  define<CloudOptions>(
    cloud,
    {
      usage: "replay",
      about: "deliver the events and ticks in the dead-letter queue again",
      options: where(),
      examples: ["xta cloud replay"],
    },
    async (cli, options) => (await load()).replay(cli, options),
  );
}
