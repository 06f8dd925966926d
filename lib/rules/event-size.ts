import { LIMITS } from "../protocol/limits.ts";
import { clip } from "./output.ts";

const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeperThan(inner, levels - 1));
}

function cut(value: unknown, stringBytes: number, items: number, levels: number): unknown {
  if (typeof value === "string") return value.length * 3 > stringBytes ? clip(value, stringBytes) : value;
  if (typeof value !== "object" || value === null) return value;
  if (levels === 0) return "…";
  const inner = (item: unknown) => cut(item, stringBytes, items, levels - 1);
  if (Array.isArray(value)) return value.slice(0, items).map(inner);
  const members = Object.entries(value).filter(([key]) => key.length <= stringBytes);
  return Object.fromEntries(members.slice(0, Math.max(items, 16)).map(([key, item]) => [key, inner(item)]));
}

/**
 * An event that fits in `maxBytes`, marked if anything was cut. Long strings go first, and only then
 * long lists and deep nesting. The keys of `data` itself go last, since matchers and variables need them.
 */
export function fitEvent<T extends { data: object; payload?: object; truncated?: boolean }>(
  event: T,
  maxBytes: number = LIMITS.eventBytes,
): T {
  if (!nestsDeeperThan(event, LIMITS.jsonDepth) && bytesOf(event) <= maxBytes) return event;
  let [stringBytes, items, levels] = [Math.floor(maxBytes * 0.9), Number.POSITIVE_INFINITY, LIMITS.jsonDepth - 2];
  // No more keys than this could fit, whatever their values.
  const membersOf = (part: object) =>
    Object.entries(part)
      .filter(([key]) => key.length <= 256)
      .slice(0, maxBytes / 6);
  const [data, payload] = [membersOf(event.data), event.payload && membersOf(event.payload)];
  const fitted = (members: [string, unknown][]) =>
    Object.fromEntries(
      (levels > 0 ? members : members.slice(0, items)).map(([key, value]) => [
        key,
        cut(value, stringBytes, items, levels),
      ]),
    );
  for (;;) {
    const smaller = {
      ...event,
      data: fitted(data),
      payload: payload && fitted(payload),
      truncated: true,
    };
    const excess = bytesOf(smaller) / maxBytes;
    if (excess <= 1 || items === 0) return smaller;
    if (stringBytes > 256) stringBytes = Math.max(256, Math.floor(stringBytes / Math.max(excess, 1.5)));
    else if (levels === 0) items = Math.floor(items / 2);
    else if (items > 4) items = Math.min(1024, items / 4);
    else if (levels > 1) levels = Math.floor(levels / 2);
    else [levels, items] = [0, 1024];
  }
}
