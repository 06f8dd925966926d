import type { CatalogueNames } from "../protocol/catalogue.ts";

const MAKERS = {
  anthropic: { name: "Anthropic", models: /(^|[/.])claude|^(opus|sonnet|haiku)\b/i },
  openai: { name: "OpenAI", models: /(^|\/)(gpt-|chatgpt|codex|o\d\b)/i },
  google: { name: "Google", models: /(^|\/)(gemini|gemma)/i },
};
export type Maker = keyof typeof MAKERS;

const PROVIDERS = new Map<string, Maker>([
  ["anthropic", "anthropic"],
  ["openai", "openai"],
  ["google", "google"],
  ["gemini", "google"],
]);

/** The maker whose models alone a provider type serves. A gateway, which serves many, has none. */
export const makerOf = (providerType: string) => PROVIDERS.get(providerType.toLowerCase());

/** Why a connection cannot serve a model, where that can be told from the catalogue. */
export function modelMismatch(model: string, connection: CatalogueNames["connections"][number]): string | undefined {
  const { slug, providerType, models } = connection;
  if (models?.length) {
    return models.includes(model)
      ? undefined
      : `The connection "${slug}" has no model "${model}"; it has ${models.join(", ")}.`;
  }
  const maker = makerOf(providerType);
  const owner = Object.values(MAKERS).find(({ models }) => models.test(model));
  if (!maker || !owner || owner === MAKERS[maker]) return undefined;
  return `"${model}" is a model of ${owner.name}, but the connection "${slug}" is to ${MAKERS[maker].name}.`;
}
