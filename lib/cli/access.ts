import type { Scope } from "../protocol/routes.ts";
import { findService } from "../runner/connection.ts";
import type { Cli } from "./cli.ts";
import { localTime, table } from "./format.ts";

export async function createToken(cli: Cli, { scope, name }: { scope: Scope; name?: string }) {
  const created = await cli.client().call("createToken", { scope, name });
  cli.print(created, () => created.token);
  if (!cli.json)
    cli.note(
      `This ${scope} token has the id ${created.id}, and is shown only now. The service is at ${findService(cli.place).url}.`,
    );
}

export async function listTokens(cli: Cli) {
  const tokens = await cli.client().call("listTokens", {});
  const rows = tokens.map(({ id, scope, name = "", createdAt }) => [id, scope, name, localTime(createdAt)]);
  cli.print(tokens, () => (rows.length ? table(["ID", "SCOPE", "NAME", "CREATED"], rows) : "No tokens."));
}

export async function revokeToken(cli: Cli, id: string) {
  await cli.client().call("revokeToken", { id });
  cli.print({ id }, () => `Revoked the token ${id}.`);
}

export async function createInbound(cli: Cli, name: string, { signed }: { signed?: boolean }) {
  const { path, signingSecret } = await cli.client().call("createInbound", { name, signed });
  const url = findService(cli.place).url + path;
  cli.print({ name, url, signingSecret }, () => (signingSecret ? `${url}\nSigning secret: ${signingSecret}` : url));
  if (!cli.json)
    cli.note(
      `A POST to this URL is a Webhook event whose hook is "${name}". The URL is a secret, and is shown only now.`,
    );
}

export async function listInbound(cli: Cli) {
  const hooks = await cli.client().call("listInbound", {});
  const rows = hooks.map(({ name, signed, createdAt }) => [name, signed ? "yes" : "no", localTime(createdAt)]);
  cli.print(hooks, () => (rows.length ? table(["NAME", "SIGNED", "CREATED"], rows) : "No inbound hooks."));
}

export async function revokeInbound(cli: Cli, name: string) {
  await cli.client().call("revokeInbound", { name });
  cli.print({ name }, () => `Revoked the inbound hook "${name}".`);
}
