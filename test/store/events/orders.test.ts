import { describe, expect, test } from "vitest";
import { recordEvents } from "../../../src/store/events/record.js";
import { readTrainingData } from "../../../src/store/models/training-data.js";
import { listsOf } from "../../support/histories.js";
import { databases, servedShop } from "./shop.js";

const line = { userId: "ann", itemId: "a", type: "purchase", orderId: "7" };

describe.each(databases)("%s", (database) => {
  const shop = servedShop(database);

  test("an event keeps its order, quantity, money and market", async () => {
    await shop.record("ann", [
      ["a", "purchase", { orderId: "7", quantity: 2, value: 9.5, market: "de" }],
      ["b", "view"],
    ]);
    const { user } = await shop.api.ask(
      '{ user(id: "ann") { events { nodes { orderId quantity value valueIsMoney market } } } }',
    );
    expect(user.events.nodes).toEqual([
      { orderId: null, quantity: 1, value: null, valueIsMoney: true, market: null },
      { orderId: "7", quantity: 2, value: 9.5, valueIsMoney: true, market: "de" },
    ]);
  });

  test("an order sent live and again in a file is stored once, with the file's amounts", async () => {
    await shop.api.recordEvents([
      { ...line, id: "live-1" },
      { ...line, itemId: "b", quantity: 1, value: 4 },
      { ...line, itemId: "c", userId: null, orderId: "8" },
    ]);
    const file = [
      "Order ID,Customer ID,SKU,Qty,Unit Price,Country",
      "7,ann,a,1,1.10,de",
      "7,ann,b,1,4,",
      "8,bob,c,1,,",
      "7,ann,a,2,1.10,de",
    ];
    const expected = { count: 3, changed: 0, corrected: 2, joinedRows: 1, badRows: [] };
    expect(await shop.load("events", file, { dryRun: true })).toMatchObject(expected);
    expect(await shop.load("events", file)).toMatchObject(expected);
    expect(await shop.events()).toEqual([
      { ...line, quantity: 3, value: 3.3, market: "de" },
      { ...line, itemId: "b", quantity: 1, value: 4 },
      { ...line, itemId: "c", userId: "bob", orderId: "8", quantity: 1 },
    ]);
    expect(await shop.offered("bob")).toBe("abde");
    expect(await shop.load("events", file)).toMatchObject({ changed: 0, corrected: 0 });
    expect(await shop.api.recordEvents([{ ...line, id: "live-1" }])).toEqual({
      count: 0,
      userErrors: [],
    });
  });

  test("two parts of a line in one write add up, unless they are one event sent twice", async () => {
    const parts = [1, 2, 2].map((part) => ({ ...line, id: `${part}`, quantity: part, value: 5 }));
    for (const count of [1, 0])
      expect(await shop.api.recordEvents(parts)).toEqual({ count, userErrors: [] });
    expect(await shop.events()).toEqual([{ ...line, quantity: 3, value: 10 }]);
  });

  test("a line that is sent again with other amounts, or for another user, is refused", async () => {
    await shop.api.recordEvents([{ ...line, quantity: 2 }]);
    for (const [change, message] of [
      [{ quantity: 3 }, /has another quantity or value/],
      [{ userId: "bob" }, /for another user/],
    ]) {
      expect((await shop.api.recordEvents([{ ...line, ...change }])).userErrors).toEqual([
        {
          code: "CONFLICT",
          path: ["events", "0", "orderId"],
          message: expect.stringMatching(message),
        },
      ]);
    }
    const file = ["order,user,item", "9,bob,b", "7,bob,a"];
    await expect(shop.load("events", file, { strict: true })).rejects.toThrow(/1 row is bad/);
    expect(await shop.events()).toEqual([{ ...line, quantity: 2 }]);
    expect(await shop.load("events", file)).toMatchObject({
      count: 1,
      badRows: [expect.stringMatching(/^3: order: This order already has this item for another/)],
    });
  });

  test("a token can neither take the place of another user's line nor find it out", async () => {
    const [mal, ann] = [await shop.browserOf("mal"), await shop.browserOf("ann")];
    const counts = [];
    for (const [sender, userId, orderId] of [
      [mal, "mal", "7"],
      [shop.api, "ann", "7"],
      [ann, "ann", "7"],
      [shop.api, "ann", "8"],
      [mal, "mal", "8"],
      [ann, "ann", "9"],
      [shop.api, "ann", "9"],
      [shop.api, null, "9"],
    ]) {
      const { count, userErrors } = await sender.recordEvents([{ ...line, userId, orderId }]);
      counts.push(count + 10 * userErrors.length);
    }
    expect(counts).toEqual([1, 1, 0, 1, 1, 1, 0, 0]);
  });

  test("a token that claims a guest's order learns nothing of it", async () => {
    const mal = await shop.browserOf("mal");
    await mal.recordEvents([{ ...line, userId: "mal" }]);
    await shop.load("events", ["order_id,item,qty,value,country", "7,a,5,499,de", "7,a,-1,-99,de"]);
    expect((await shop.events()).filter(({ userId }) => userId)).toEqual([
      { ...line, userId: "mal" },
    ]);
  });

  test("a line that gets its user takes the place of the one that their browser sent", async () => {
    await shop.api.recordEvents([{ ...line, userId: null, value: 5 }]);
    await (await shop.browserOf("ann")).recordEvents([line]);
    await shop.load("events", ["order_id,user,item", "7,ann,a"]);
    expect(await shop.events()).toEqual([{ ...line, value: 5 }]);
    expect(await shop.popularity()).toEqual({ a: 3 });
  });

  test("a second return of a line is refused, and not dropped", async () => {
    const refund = { ...line, type: "refund", id: "r1" };
    await shop.api.recordEvents([refund]);
    expect(await shop.api.recordEvents([refund])).toEqual({ count: 0, userErrors: [] });
    expect((await shop.api.recordEvents([{ ...refund, id: "r2" }])).userErrors).toMatchObject([
      { code: "CONFLICT", message: expect.stringContaining("this is another return") },
    ]);
  });

  test("orders with no customer count for popularity and for training, and make no user", async () => {
    const file = ["InvoiceNo;StockCode;Quantity", "1;b;1", "1;c;5", "2;c;1", ";d;1"];
    expect(await shop.load("events", file)).toMatchObject({
      changed: 3,
      inGuestOrders: 3,
      withoutUser: 1,
    });
    expect(await shop.load("events", file)).toMatchObject({ changed: 0 });
    expect(await shop.popularity()).toEqual({ c: 6, b: 3 });
    expect(listsOf((await readTrainingData(shop.db)).histories)).toEqual([[1, 2], [2]]);
    expect(await shop.db.prisma.user.count()).toBe(0);
    expect((await shop.api.recordEvents([{ itemId: "a" }])).userErrors).toMatchObject([
      { message: "Give a userId. Only an event with an orderId may have none." },
    ]);
  });

  test("writes at the same moment store a line once, with or without its user, and in any order", async () => {
    const lines = Array.from({ length: 300 }, (_, at) => ({ ...line, orderId: `${at}` }));
    const views = lines.map((_, at) => ({ id: `${at}`, userId: "ann", itemId: "b" }));
    const writes = [
      ...[lines, lines.toReversed(), lines.map((one) => ({ ...one, userId: null }))],
      ...[views, views.toReversed()],
    ];
    const results = await Promise.all([...writes, ...writes].map(shop.api.recordEvents));
    expect(results.flatMap(({ userErrors }) => userErrors)).toEqual([]);
    expect((await shop.events()).map(({ userId }) => userId)).toEqual(Array(600).fill("ann"));
  });
});

describe("columns", () => {
  const shop = servedShop();

  test("a column that counts each user's orders from 1 names no order", async () => {
    const file = ["user,item,order number", "ann,a,1", "ann,b,2", "bob,a,1", "bob,b,2"];
    expect(await shop.load("events", file)).toMatchObject({ changed: 4, badRows: [] });
  });

  test("in an order, a customer such as Guest is none", async () => {
    const names = ["Guest", "none", "(not set)", "-", "0"];
    await shop.load("events", [
      "transaction_id,user,item",
      ...names.map((name, at) => `T${at},${name},a`),
    ]);
    expect([await shop.db.prisma.user.count(), await shop.popularity()]).toEqual([0, { a: 15 }]);
  });

  test.each([
    ["qty,price", "3,1.10", {}, { quantity: 3, value: 3.3 }],
    ["qty,price,line total", "3,1.10,3", {}, { quantity: 3, value: 3 }],
    ["qty,price,total", "3,2,99", {}, { quantity: 3, value: 6 }],
    ["amount,price", "3,2", {}, { quantity: 3, value: 6 }],
    ["amount", "12.5", {}, { value: 12.5 }],
    ["qty,price", "3,2", { map: ["value=price"] }, { quantity: 3, value: 2 }],
    ["qty,price", "3,2", { map: ["value="] }, { quantity: 3 }],
    ["qty,price", "-3,2", {}, { type: "refund", quantity: 3, value: 6 }],
    ["qty,price", "-3,-2", {}, { type: "refund", quantity: 3, value: 6 }],
  ])("%s as %s with %j", async (header, cells, options, expected) => {
    await shop.load("events", [`order no,user,item,${header}`, `7,ann,a,${cells}`], options);
    expect(await shop.events()).toEqual([{ ...line, ...expected }]);
  });
});

describe("a deadlock on PostgreSQL", () => {
  const shop = servedShop("PostgreSQL");

  test.each([false, true])("makes a write start again, with atomic: %s", async (atomic) => {
    const other = await shop.db.pool.connect();
    const insert = (id) =>
      other.query(
        `INSERT INTO "Event" (id, "itemId", type, "occurredAt", format) VALUES ($1, 'a', 'view', now(), 3)`,
        [id],
      );
    const waiting = async () =>
      (await shop.db.pool.query("SELECT FROM pg_locks WHERE NOT granted")).rowCount;
    // PostgreSQL ends the transaction that notices the deadlock, and this one never looks.
    await other.query("BEGIN; SET LOCAL deadlock_timeout = '1h'");
    await insert("2");
    const views = ["1", "2"].map((id) => ({ id, userId: "ann", itemId: "b", type: "view" }));
    const recording = recordEvents(shop.db, views, { atomic });
    await expect.poll(waiting, { interval: 5, timeout: 10_000 }).toBe(1);
    await insert("1");
    await other.query("ROLLBACK");
    other.release();
    expect(await recording).toEqual({ count: 2, changed: 2, problems: [] });
    expect(await shop.events('id, "itemId"')).toEqual(views.map(({ id }) => ({ id, itemId: "b" })));
  });
});
