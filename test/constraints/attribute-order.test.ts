// The kept order of an attribute answers to sorting the catalog afresh.

import fc from "fast-check";
import { expect, test } from "vitest";
import { AttributeOrder } from "../../src/constraints/attribute-order.js";
import { Constraints } from "../../src/constraints/constraints.js";
import { Bitmap } from "../../src/engine/bitmap.js";
import { defaultLimits } from "../../src/limits.js";

const productCount = 8;
const price = fc.option(fc.nat(5));
const write = fc.record({ number: fc.nat(15), parent: fc.nat(productCount - 1), price });
const step = fc.record({
  writes: fc.array(write, { maxLength: 4 }),
  rejected: fc.array(fc.nat(15), { maxLength: 4 }),
  masked: fc.array(fc.nat(productCount - 1), { maxLength: 2 }),
  count: fc.integer({ min: 1, max: productCount }),
});

test("after any writes, the first items are those of a plain sort", () => {
  const agrees = fc.property(fc.array(step, { minLength: 6 }), fc.boolean(), (steps, isRising) => {
    const constraints = new Constraints(defaultLimits);
    const direction = isRising ? "ASC" : "DESC";
    const order = new AttributeOrder(constraints, { attribute: "price", direction }, 3, 0);
    const rows = new Map();
    const put = ({ number, parent, price }) => {
      const parentNumber = number < productCount ? null : parent;
      rows.set(number, { number, root: parentNumber ?? number, price });
      const fields = { id: `${number}`, title: null, description: null, createdAt: null };
      const attributes = price === null ? {} : { price };
      constraints.putItems([
        { ...fields, number, parentNumber, attributes, deleted: false, blocked: false },
      ]);
    };
    for (let number = 0; number < 16; number++)
      put({ number, parent: number % 3, price: number % 4 });
    for (const { writes, rejected, masked, count } of steps) {
      writes.forEach(put);
      const offers = constraints.items.offers.new_difference(new Bitmap(rejected));
      const expected = [...rows.values()]
        .map((row) => ({ ...row, price: row.price ?? rows.get(row.root).price }))
        .filter((row) => offers.has(row.number) && row.price !== null && !masked.includes(row.root))
        .sort((a, b) => (a.price - b.price) * (isRising ? 1 : -1) || a.root - b.root)
        .map(({ root }) => root);
      const first = order.first(count, constraints.items.itemsOf(offers), offers, new Set(masked));
      expect(first).toEqual([...new Set(expected)].slice(0, count));
    }
  });
  fc.assert(agrees, { seed: 7, numRuns: 300 });
});
