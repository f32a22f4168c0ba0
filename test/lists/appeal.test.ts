import { expect, test, vi } from "vitest";
import { Appeal } from "../../src/lists/audience/appeal.js";
import { Shop } from "../../src/shop/shop.js";
import { daysAgo, servedShop } from "../store/events/shop.js";

const served = servedShop();

test("an item's appeal keeps its own figures when the counts change while it is worked out", async () => {
  await served.record(
    "ann",
    [9, 5, 1].map((days) => ["b", "purchase", { occurredAt: daysAgo(days) }]),
  );
  const shop = await Shop.open(served.db);
  const buyer = { items: [shop.constraints.items.numberOf("b")], weights: [1] };
  const scoreOfBuyer = async () =>
    (await Appeal.of(shop, { itemId: "b" })).scoreOf({ ...buyer, bought: buyer.items });
  const expected = await scoreOfBuyer();

  // Its second read is for the items that look alike.
  const read = shop.read.bind(shop);
  vi.spyOn(shop, "read")
    .mockImplementationOnce(read)
    .mockImplementationOnce(async (userId) => {
      await served.erase("ann");
      return read(userId);
    });
  expect(await scoreOfBuyer()).toBe(expected);
  expect(await scoreOfBuyer()).toBeLessThan(expected);
  await shop.close();
});
