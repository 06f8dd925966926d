import type { HonoRequest } from "hono";
import { messageOf, Refusal } from "../protocol/refusal.ts";

const tooLarge = (limit: number) =>
  new Refusal("too_large", `The request is larger than the limit of ${limit / 2 ** 20} MiB.`);

export async function readBytes(request: HonoRequest, limit: number): Promise<Buffer> {
  const length = request.header("content-length");
  if (Number(length) > limit) throw tooLarge(limit);
  if (length !== undefined) return Buffer.from(await request.arrayBuffer());
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.raw.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > limit) throw tooLarge(limit);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

export async function readJson(request: HonoRequest, limit: number): Promise<unknown> {
  const bytes = await readBytes(request, limit);
  try {
    return bytes.length ? JSON.parse(utf8.decode(bytes)) : {};
  } catch (error) {
    throw new Refusal("invalid", `The body is not JSON: ${messageOf(error)}`);
  }
}
