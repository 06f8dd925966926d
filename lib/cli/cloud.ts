import type { AdminReplies, AdminRequest } from "../aws/admin.ts";
import { connect } from "../aws/sdk/lambda.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { Cli } from "./cli.ts";
import { counted } from "./format.ts";

export interface CloudOptions {
  function: string;
  region?: string;
  profile?: string;
}

const FIXES: Record<string, string> = {
  CredentialsProviderError: "Sign in to AWS as you do for `cdk deploy`, or give --profile.",
  ResourceNotFoundException: "Check --region, and give the stack's AdminFunction output as --function.",
  AccessDeniedException: "Your AWS identity needs lambda:InvokeFunction on it.",
};

function callAdmin<R extends AdminRequest>({ function: name, region, profile }: CloudOptions, request: R) {
  return connect({ region, profile })
    .invoke<AdminReplies[R["action"]]>(name, request)
    .catch((error: Error) => {
      const fix = /region is missing/i.test(error.message) ? "Give --region." : FIXES[error.name];
      throw new Refusal("unavailable", `Calling the function ${name} failed: ${error.message}${fix ? `\n${fix}` : ""}`);
    });
}

export async function token(cli: Cli, options: CloudOptions & { name?: string }) {
  const made = await callAdmin(options, { action: "token", workspace: cli.place.workspace, name: options.name });
  cli.print(made, () => made.token);
  if (!cli.json)
    cli.note(
      `This admin token has the id ${made.id}, and is shown only now. Give it to: xta login ${made.url} --workspace ${made.workspace}`,
    );
}

export async function replay(cli: Cli, options: CloudOptions) {
  const errors = new Map<string, string | undefined>();
  // A letter that fails comes round again, so the end is a batch with nothing new.
  for (let known = -1; known < errors.size; ) {
    known = errors.size;
    for (const { id, error } of await callAdmin(options, { action: "replay" })) errors.set(id, error);
  }
  const failed = [...errors].flatMap(([id, error]) => (error === undefined ? [] : [{ id, error }]));
  const replayed = errors.size - failed.length;
  cli.print({ replayed, failed }, () =>
    [`Replayed ${counted(replayed, "dead letter")}.`, ...failed.map(({ id, error }) => `${id}: ${error}`)].join("\n"),
  );
  if (!failed.length) return;
  cli.note(`${counted(failed.length, "letter")} failed again, and will be back in the queue in two minutes.`);
  cli.fail();
}
