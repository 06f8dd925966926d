import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { App } from "aws-cdk-lib";
import { createStack } from "../infra/stack.ts";
import type { FunctionName, Setting } from "../lib/aws/settings.ts";
import { LOCAL_TABLE } from "../lib/local/embedded-dynamo.ts";

interface Resource {
  Type: string;
  Properties: { Environment: { Variables: Record<string, unknown> }; Architectures: string[] };
  Metadata?: { "aws:cdk:path": string };
}

export const localSettings = (endpoint: string): Record<Setting, string> => ({
  XTA_TABLE: LOCAL_TABLE,
  XTA_BUS: "local",
  XTA_DOORBELL_URL: `${endpoint.replace("http", "ws")}/live`,
  XTA_SCHEDULE_GROUP: "local",
  XTA_SCHEDULER_ROLE: "local",
  XTA_TICK_FUNCTION: "tick",
  XTA_EVALUATE_FUNCTION: "evaluate",
  XTA_DEAD_LETTER_ARN: "local",
  XTA_DEAD_LETTER_URL: `${endpoint}/dead-letters`,
  XTA_API_URL: "http://127.0.0.1:3000",
});

/** Synthesises the stack into `outdir`, and writes beside it a copy whose functions call `endpoint` for all of AWS. */
export function writeLocalTemplate(outdir: string, endpoint: string, bundles?: string) {
  const context = { bundles, "aws:cdk:enable-asset-metadata": true, "aws:cdk:enable-path-metadata": true };
  const app = new App({ outdir, context });
  const { artifactId } = createStack(app);
  const { template } = app.synth().getStackArtifact(artifactId);
  const pathOf = ({ Metadata }: Resource) => Metadata?.["aws:cdk:path"] ?? "";
  // SAM takes every route for an HTTP one, and fails on `$connect`.
  const resources = Object.entries<Resource>(template.Resources).filter(
    ([, resource]) => !(pathOf(resource).includes("/Socket/") && /::(Route|Integration)$/.test(resource.Type)),
  );
  const settings: Record<string, string> = localSettings(endpoint);
  const functionIds = {} as Record<FunctionName, string>;
  for (const [id, resource] of resources.filter(([, { Type }]) => Type === "AWS::Lambda::Function")) {
    const { Variables } = resource.Properties.Environment;
    for (const name of Object.keys(Variables)) Variables[name] = settings[name];
    Variables.AWS_ENDPOINT_URL = endpoint;
    // The bundles are plain JavaScript, so the container need not be emulated.
    resource.Properties.Architectures = [process.arch === "arm64" ? "arm64" : "x86_64"];
    functionIds[pathOf(resource).split("/")[2] as FunctionName] = id;
  }
  const file = join(outdir, "local.template.json");
  writeFileSync(file, JSON.stringify({ ...template, Resources: Object.fromEntries(resources) }, null, 1));
  return { file, functionIds };
}
