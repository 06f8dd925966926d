import * as fc from "fast-check";
import { expect, test } from "vitest";
import { clip, collectOutput } from "../../../lib/rules/output.ts";

const text = fc.string({ unit: fc.constantFrom("a", "é", "紧", "😀", "\n"), maxLength: 120, size: "max" });

test("a long text keeps its head and tail, and says how much is missing", () => {
  const [, head, missing, tail] = /^(start-*)\n\[… (\d+) bytes left out …\]\n(-*end)$/.exec(
    clip(`start${"-".repeat(992)}end`, 100),
  );
  expect(head.length + Number(missing) + tail.length).toBe(1000);
});

test("a clipped text fits, and no character is split", () => {
  const property = fc.property(text, fc.nat(200), (whole, limit) => {
    const clipped = clip(whole, limit);
    expect(Buffer.byteLength(clipped)).toBeLessThanOrEqual(limit);
    const [head, tail = ""] = clipped.split(/\n\[… \d+ bytes left out …\]\n/);
    expect(whole.startsWith(head) && whole.endsWith(tail)).toBe(true);
    if (Buffer.byteLength(whole) <= limit) expect(clipped).toBe(whole);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("collecting in pieces gives what clipping the whole does", () => {
  const property = fc.property(fc.array(text), fc.nat(200), (pieces, limit) => {
    const collector = collectOutput(limit);
    for (const piece of pieces) collector.add(piece);
    expect(collector.text()).toBe(clip(pieces.join(""), limit));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
