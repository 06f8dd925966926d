import * as fc from "fast-check";
import { expect, test } from "vitest";
import { framesOf } from "../../../lib/aws/doorbell.ts";
import { ringSchema } from "../../../lib/protocol/work.ts";

const id = fc.nat().map((number) => number.toString(16).padStart(20, "0"));
const name = fc.nat(128).map((length) => "界".repeat(length));
const offer = fc.record({ id, automationId: name, at: fc.nat(), seq: fc.nat(), revision: fc.nat(), target: name });
const many = (item) => fc.array(item, { maxLength: 150, size: "max" });
const ring = fc.record(
  { offers: many(offer), cancel: many(id), ended: many(id), released: many(name), revision: fc.nat() },
  { requiredKeys: [] },
);

test("rings of any size go in frames under 32 KB that say all that they said", async () => {
  const property = fc.property(fc.array(ring, { minLength: 1, maxLength: 4 }), (rings) => {
    const frames = framesOf(rings);
    for (const frame of frames) expect(Buffer.byteLength(frame)).toBeLessThan(32_000);
    const heard = frames.map((frame) => ringSchema.parse(JSON.parse(frame)));
    const said = (all) => [
      ...["offers", "cancel", "ended", "released"].map((list) => all.flatMap((one) => one[list] ?? [])),
      all.findLast(({ revision }) => revision !== undefined)?.revision,
    ];
    expect(said(heard)).toEqual(said(rings));
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
