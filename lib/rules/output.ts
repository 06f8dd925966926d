import { LIMITS } from "../protocol/limits.ts";

const marker = (omitted: number) => `\n[… ${omitted} bytes left out …]\n`;
const continuesCharacter = (byte = 0) => (byte & 0xc0) === 0x80;

/** Joins the two ends of `total` bytes of valid UTF-8 around a marker, in at most `maxBytes`. */
function joinEnds(head: Buffer, tail: Buffer, total: number, maxBytes: number) {
  const room = maxBytes - Buffer.byteLength(marker(total));
  let headEnd = room < 0 ? maxBytes : Math.ceil(room / 2);
  while (headEnd > 0 && continuesCharacter(head[headEnd])) headEnd--;
  const start = head.toString("utf8", 0, headEnd);
  if (room < 0) return start;
  let tailStart = tail.length - Math.floor(room / 2);
  while (continuesCharacter(tail[tailStart])) tailStart++;
  return start + marker(total - headEnd - (tail.length - tailStart)) + tail.toString("utf8", tailStart);
}

/** The text if it fits in `maxBytes` of UTF-8, else its head and tail around a marker. */
export function clip(text: string, maxBytes: number): string {
  const total = Buffer.byteLength(text);
  if (total <= maxBytes) return text;
  return joinEnds(Buffer.from(text.slice(0, maxBytes + 1)), Buffer.from(text.slice(-maxBytes - 1)), total, maxBytes);
}

export interface OutputCollector {
  add(text: string): void;
  /** What `clip` would make of all that was added. */
  text(): string;
}

/** Keeps the head and tail of a stream of text, in memory that does not grow with the stream. */
export function collectOutput(maxBytes: number = LIMITS.outputBytes): OutputCollector {
  let head = "";
  let tail = "";
  let total = 0;
  return {
    add(text) {
      total += Buffer.byteLength(text);
      if (head.length <= maxBytes) head += text.slice(0, maxBytes + 1);
      tail += text;
      if (tail.length > 2 * maxBytes) tail = tail.slice(-maxBytes - 1);
    },
    text: () => (total <= maxBytes ? head : joinEnds(Buffer.from(head), Buffer.from(tail), total, maxBytes)),
  };
}
