import fc from "fast-check";
import { expect, test } from "vitest";
import { Bitmap } from "../../../src/engine/bitmap.js";
import { EligibleReceiver, EligibleSender } from "../../../src/models/threads/eligible-transfer.js";

test("a bitmap crosses once, and is then the same object on the other side", () => {
  const [sender, receiver] = [new EligibleSender(), new EligibleReceiver()];
  const eligible = { key: "a", items: new Bitmap([3, 70]), catalogVersion: 1 };
  const first = receiver.unpack(structuredClone(sender.pack(eligible)));
  const again = sender.pack({ ...eligible, catalogVersion: 2 });
  expect(again).toEqual({ key: "a", catalogVersion: 2, dropped: [] });
  expect(receiver.unpack(again).items).toBe(first.items);
});

test("whatever the budget, the thread gets each bitmap and keeps no more than fit", () => {
  const bitmaps = [[], [1], [2, 300], [6200]].map((items) => new Bitmap(items));
  const sends = fc.array(fc.tuple(fc.constantFrom(..."abcdef"), fc.constantFrom(...bitmaps)));
  const holds = fc.property(sends, fc.integer({ min: 1, max: 2000 }), (steps, budgetBytes) => {
    const [sender, receiver] = [new EligibleSender(budgetBytes), new EligibleReceiver()];
    for (const [key, items] of steps) {
      const eligible = { key, items, catalogVersion: 1 };
      expect(receiver.unpack(structuredClone(sender.pack(eligible)))).toEqual(eligible);
      expect(receiver.held.size).toBeLessThanOrEqual(3);
    }
  });
  fc.assert(holds, { seed: 9, numRuns: 50 });
});

test("a thread drops the bitmaps of filters that were used once, and keeps a reused one", () => {
  const [sender, items] = [new EligibleSender(), new Bitmap([1])];
  const pack = (key) => sender.pack({ key, items, catalogVersion: 1 });
  ["reused", "reused", "once"].forEach(pack);
  const dropped = Array.from({ length: 1024 }, (_, at) => pack(`${at}`).dropped);
  expect(dropped.flat()).toEqual(["once"]);
  expect(pack("reused").words).toBeUndefined();
});
