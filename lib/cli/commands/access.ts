import { type Command, Option } from "commander";
import { SCOPES, type Scope } from "../../protocol/routes.ts";
import { define } from "../define.ts";

const load = () => import("../access.ts");

export function register(program: Command) {
  const token = program.command("token").description("make, list and revoke the workspace's tokens");
  define<{ scope: Scope; name?: string }>(
    token,
    {
      usage: "create",
      about: "make a token, which is shown once",
      options: [
        new Option("--scope <scope>", "what it may do").choices(SCOPES).makeOptionMandatory(),
        ["--name <name>", "what it is for"],
      ],
      examples: ["xta token create --scope emit --name my-app"],
    },
    async (cli, options) => (await load()).createToken(cli, options),
  );
  define(token, { usage: "list", about: "list the tokens" }, async (cli) => (await load()).listTokens(cli));
  define<object, [string]>(token, { usage: "revoke <id>", about: "revoke a token" }, async (cli, _, id) =>
    (await load()).revokeToken(cli, id),
  );

  const inbound = program.command("inbound").description("make, list and revoke URLs that send Webhook events");
  define<{ signed?: boolean }, [string]>(
    inbound,
    {
      usage: "create <name>",
      about: "make a secret URL, which is shown once",
      options: [["--signed", "also require a GitHub-style signature"]],
      examples: ["xta inbound create github --signed"],
    },
    async (cli, options, name) => (await load()).createInbound(cli, name, options),
  );
  define(inbound, { usage: "list", about: "list the inbound hooks" }, async (cli) => (await load()).listInbound(cli));
  define<object, [string]>(inbound, { usage: "revoke <name>", about: "revoke a hook's URL" }, async (cli, _, name) =>
    (await load()).revokeInbound(cli, name),
  );
}
