import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "hono";
import { getMimeType } from "hono/utils/mime";

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** One file of the console's build. They hold no data, so they need no token. */
export async function consoleFile(context: Context, folder: string, name: string) {
  const content = /^\w[\w.-]*$/.test(name) && (await readFile(join(folder, name)).catch(() => undefined));
  if (!content) return context.notFound();
  return context.body(content, 200, {
    "content-type": getMimeType(name) ?? "application/octet-stream",
    "content-security-policy": POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    // Every other file has its content's hash in its name.
    "cache-control": name === "index.html" ? "no-cache" : "public, max-age=31536000, immutable",
  });
}
