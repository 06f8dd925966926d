import type { CatalogueNames } from "../protocol/catalogue.ts";
import { isObject } from "../protocol/digest.ts";
import { type EventType, isAgentEvent } from "../protocol/event-types.ts";
import { quote, suggest } from "../protocol/suggest.ts";
import { modelMismatch } from "../rules/models.ts";
import { checkSafeCommand } from "../rules/safe/check.ts";
import { unknownVariables } from "../rules/variables.ts";
import { checkWebhook } from "../rules/webhook.ts";
import { checkKeys } from "./check-keys.ts";
import { error, type Finding, type Path, warning } from "./finding.ts";
import { actionSchema, type CommandAction, type PromptAction } from "./schema.ts";

const KEYS = new Map<unknown, string[]>(
  actionSchema.options.map(({ shape }) => [shape.type.value, Object.keys(shape)]),
);

/** What the schema cannot say about an entry's actions. One malformed action does not hide the others' issues. */
export function checkActions(
  entry: Record<string, unknown>,
  type: EventType | undefined,
  catalogue?: CatalogueNames,
): Finding[] {
  if (!Array.isArray(entry.actions)) return [];
  return entry.actions.flatMap((raw, index) => {
    const path = ["actions", index];
    const keys = isObject(raw) && KEYS.get(raw.type);
    if (!keys) return [];
    const findings = checkKeys(raw, keys, path);
    if (isObject(raw.sandbox)) findings.push(...checkKeys(raw.sandbox, ["write", "network"], [...path, "sandbox"]));
    if (raw.type === "prompt" && type && isAgentEvent(type)) {
      findings.push(
        error(path, `${type} is an agent event, which cannot start a prompt.`, "Use a command or a webhook."),
      );
    }
    const action = actionSchema.safeParse(raw).data;
    if (action?.type === "command") {
      findings.push(
        ...checkCommand(action, entry, path),
        ...checkVariables(action.command, type, [...path, "command"]),
      );
    } else if (action?.type === "prompt") {
      findings.push(
        ...checkConnection(action, catalogue, path),
        ...checkVariables(action.prompt, type, [...path, "prompt"]),
      );
    } else if (action) {
      findings.push(
        ...checkWebhook(action).map(({ field, message, fix }) => error([...path, ...field.split(".")], message, fix)),
        ...checkVariables(JSON.stringify(action), type, path, true),
      );
    }
    return findings;
  });
}

export function checkVariables(text: string, type: EventType | undefined, path: Path, inWebhook = false) {
  if (!type) return [];
  return unknownVariables(text, type, inWebhook).map((name) =>
    warning(path, `${name} is not set here by ${type} events, unless their sender adds that key.`),
  );
}

function checkCommand(action: CommandAction, entry: Record<string, unknown>, path: Path) {
  if ((entry.permissionMode ?? "safe") !== "safe" || action.sandbox) return [];
  const verdict = checkSafeCommand(action.command);
  if (verdict.allowed) return [];
  return [(entry.blocking === true ? error : warning)([...path, "command"], verdict.message)];
}

function checkConnection(
  { llmConnection, model }: PromptAction,
  catalogue: CatalogueNames | undefined,
  path: Path,
): Finding[] {
  if (!llmConnection || !catalogue) return [];
  const connection = catalogue.connections.find(({ slug }) => slug === llmConnection);
  if (!connection) {
    const slugs = catalogue.connections.map(({ slug }) => slug);
    const message = `There is no LLM connection ${quote(llmConnection)}, so the default one is used.`;
    const fix = slugs.length ? suggest(llmConnection, slugs) : `Add it to "llmConnections" in the home's config.json.`;
    return [{ ...error([...path, "llmConnection"], message, fix), tolerated: true }];
  }
  const mismatch = model && modelMismatch(model, connection);
  return mismatch ? [warning([...path, "model"], mismatch)] : [];
}
