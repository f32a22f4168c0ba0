import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { openShop } from "./shop.js";

const shop = await openShop();
beforeEach(shop.clear);
const lines = (...rows) => `${rows.join("\n")}\n`;

test("order lines need no flags, and guests and unknown items are counted", async () => {
  await shop.load("items", lines("id", "A"));
  const summary = await shop.load(
    "events",
    lines(
      "InvoiceNo,StockCode,Quantity,InvoiceDate,UnitPrice,CustomerID,Type",
      "1,A,6,2010-12-01 08:26:00,2.55,17850.0,lamp",
      "2,A,1,2010-12-01 08:27:00,2.55,,lamp",
      "3,B,2,2010-12-01 09:00:00+01:00,1,12,desk",
      "4,B,two,2010-12-01 09:00:00,1,12,desk",
      "5,B,2,soon,1,12,desk",
    ),
    { type: "purchase" },
  );
  expect(summary).toMatchObject({ count: 3, changed: 3, inGuestOrders: 1, forUnknownItems: 1 });
  expect(summary.badRows).toEqual([
    '5: Quantity: "two" is not a number. Correct it.',
    '6: InvoiceDate: "soon" is not a time that Espalier can read. Write it like 2024-01-31 14:30, or give --date-format.',
  ]);
  expect(await shop.events()).toEqual([
    {
      userId: "12",
      itemId: "B",
      type: "purchase",
      orderId: "3",
      quantity: 2,
      value: 2,
      occurredAt: new Date("2010-12-01T08:00Z"),
    },
    {
      userId: "17850",
      itemId: "A",
      type: "purchase",
      orderId: "1",
      quantity: 6,
      value: 15.3,
      occurredAt: new Date("2010-12-01T08:26Z"),
    },
    {
      itemId: "A",
      type: "purchase",
      orderId: "2",
      quantity: 1,
      value: 2.55,
      occurredAt: new Date("2010-12-01T08:27Z"),
    },
  ]);
});

test("the file's order holds where times tie or are missing", async () => {
  await shop.load(
    "events",
    lines(
      "user,item,time",
      "v,z,2025-01-01",
      "u,b,",
      "u,c,2024-01-02",
      "u,d,",
      "u,f,2024-01-03",
      "u,e,2024-01-02",
      "u,a,2024-01-01",
    ),
  );
  expect((await shop.events()).map(({ itemId }) => itemId).join("")).toBe("abcdefz");
});

test("a later row settles what earlier dates and numbers mean", async () => {
  const twice = "u;a;1.200;01/02/2024";
  await shop.load("events", lines("user;item;qty;date", twice, twice, "u;b;2,5;01/13/2024"));
  const events = (await shop.events()).map(
    (e) => `${e.quantity} ${e.occurredAt.toISOString().slice(0, 10)}`,
  );
  expect(events).toEqual(["1200 2024-01-02", "1200 2024-01-02", "2.5 2024-01-13"]);
});

test("a file with no times keeps its order across batches, and imports once", async () => {
  const items = Array.from({ length: 3500 }, (_, index) => `${(index * 7) % 1000}`);
  const file = lines("user,item", ...items.map((item) => `u,${item}`));
  expect(await shop.load("events", file)).toMatchObject({ changed: 3500, forUnknownItems: 3500 });
  expect(await shop.load("events", file)).toMatchObject({ count: 3500, changed: 0 });
  expect((await shop.events()).map(({ itemId }) => itemId)).toEqual(items);
});

test("an event's own ID makes it one event, but a row number does not", async () => {
  await shop.load("events", lines("event_id,user,item", "1,u,a", "1,u,a"));
  await shop.load("events", lines("id,user,item", "1,u,b"));
  expect((await shop.events()).map(({ itemId }) => itemId)).toEqual(["a", "b"]);
});

test("overlapping exports store each event as often as the file with the most of it", async () => {
  const file = fc.array(fc.tuple(fc.nat(1), fc.nat(2)), { minLength: 1, maxLength: 12 });
  const agrees = fc.asyncProperty(file, file, async (first, second) => {
    await shop.clear();
    await shop.load(
      "events",
      lines("user_id,item_id,timestamp", ...first.map(([u, i]) => `${u},${i},1318896000`)),
    );
    await shop.load(
      "events",
      lines("Date;SKU;Customer ID", ...second.map(([u, i]) => `18.10.2011;${i};${u}.0`)),
    );
    const expected = first.map(String);
    const unmatched = [...expected];
    for (const event of second.map(String)) {
      if (unmatched.includes(event)) unmatched.splice(unmatched.indexOf(event), 1);
      else expected.push(event);
    }
    expect((await shop.events()).map(({ userId, itemId }) => `${userId},${itemId}`)).toEqual(
      expected,
    );
  });
  await fc.assert(agrees, { seed: 7, numRuns: 30 });
});
