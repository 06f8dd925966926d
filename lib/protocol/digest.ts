import { hash } from "node:crypto";

/** 80 bits of SHA-256: enough that ids made from different inputs do not meet by chance. */
export const digest = (...parts: unknown[]) => hash("sha256", JSON.stringify(parts)).slice(0, 20);

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const sortKeys = (_key: string, value: unknown) =>
  isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** Equal for equal JSON values, whatever the order of their keys. Trust rests on it, so it resists forgery. */
export const fingerprint = (value: unknown) =>
  hash("sha256", JSON.stringify(value, sortKeys) ?? "", "base64url").slice(0, 32);
