// Each system's export of events.

import { beforeEach, expect, test } from "vitest";
import { openShop } from "../shop.js";
import {
  call,
  dateAndTime,
  ga4,
  gorse,
  invoices,
  jsonLines,
  paidDate,
  segment,
  shopify,
} from "./exports.js";

const shop = await openShop();
beforeEach(shop.clear);

async function load(content, options) {
  expect((await shop.load("events", content, options)).badRows).toEqual([]);
  return (await shop.events()).map(({ userId, type, itemId, quantity, value, occurredAt }) =>
    [occurredAt.toISOString().slice(11, 16), userId, type, itemId, quantity, value]
      .filter(Boolean)
      .join(" "),
  );
}
const asLines = { as: "events.jsonl" };

test("Shopify's later lines have their order's customer, time and status", async () => {
  expect(await load(shopify.orders)).toEqual([
    "08:00 mia@example.org purchase 5512 1 48",
    "08:00 mia@example.org purchase GC 2 52",
    "08:00 noor@example.org purchase Wire Whisk - Large 1 6.5",
    "08:00 noor@example.org purchase Linen Apron - Long 1 35",
  ]);
});

test("a later export takes back an order that has since been refunded, once", async () => {
  await load(shopify.orders);
  const later = shopify.orders.replace("Example.org,paid", "Example.org,refunded");
  expect(await shop.load("events", later)).toMatchObject({ changed: 0, undone: 5, takenBack: 2 });
  expect((await load(later)).filter((event) => event.includes("refund"))).toEqual([
    "08:00 mia@example.org refund 5512 1 48",
    "08:00 mia@example.org refund GC 2 52",
  ]);
});

test.each([
  ["events.csv", ga4.flat],
  ["events.jsonl", ga4.nested],
])(
  "GA4's %s has types, times of day and guests, and nothing that is no item",
  async (as, content) => {
    expect(await load(content, { as })).toEqual([
      "01:01 9051.1700 view kettle 48",
      "01:04 m1 purchase kettle 2 96",
      "01:04 m1 purchase whisk 1 6.5",
    ]);
    expect(await shop.load("events", content, { as })).toMatchObject({
      changed: 0,
      withoutItem: 2,
    });
  },
);

test("Segment's calls have types and guests, and an order a purchase for each product", async () => {
  expect(await load(segment, asLines)).toEqual([
    "01:01 device-4 view kettle 48",
    "01:03 m1 remove_from_cart clog",
    "01:04 m1 purchase whisk 6.5",
    "01:04 m1 purchase kettle 3 144",
  ]);
  const refunded = await load(
    jsonLines(call(9, "Order Refunded", "m1", { order_id: "T1" })),
    asLines,
  );
  expect(refunded.slice(4)).toEqual(["01:09 m1 refund kettle 3 144", "01:09 m1 refund whisk 6.5"]);
});

test("so do its warehouse's tables", async () => {
  const table = `ID,ANONYMOUS_ID,USER_ID,EVENT,EVENT_TEXT,ORDER_ID,PRODUCTS,ORIGINAL_TIMESTAMP,TIMESTAMP
x,device-4,,order_completed,Order Completed,T2,"[{""product_id"":90071992547409931,""quantity"":2}]",2026-03-02 03:00:00,2026-03-02 01:00:00.000
`;
  expect(await load(table)).toEqual(["01:00 device-4 purchase 90071992547409931 2"]);
});

test("a file of Segment's may hold only page views, or a refund that names its order by id", async () => {
  await load(segment, asLines);
  const pages = jsonLines({ ...call(7, undefined, "m1", { path: "/" }), type: "page" });
  expect(await shop.load("events", pages, asLines)).toMatchObject({ changed: 0, withoutItem: 1 });
  const refund = jsonLines(call(9, "Refunded Order", "m1", { id: "T1" }));
  expect(await shop.load("events", refund, asLines)).toMatchObject({ changed: 0, takenBack: 2 });
});

test("a log with a guest's ID and one item in each row keeps its revenue", async () => {
  const log =
    "anonymous_id,event,product_id,revenue,timestamp\nd4,purchase,a,12,2026-03-02 01:00\n";
  expect(await load(log)).toEqual(["01:00 d4 purchase a 12"]);
});

test.each([
  "user,item,date,time\nm1,a,2026-03-02 08:15:00,08:15\n",
  "user,item,order_date,order_time,occurred_at\nm1,a,2026-03-01,23:00,2026-03-02 08:15\n",
])("a whole time needs no second column: %j", async (content) => {
  expect(await load(content)).toEqual([expect.stringMatching(/^08:15 m1/)]);
});

test("Gorse's feedback has its types, and its Value is no money", async () => {
  expect(await load(gorse, asLines)).toEqual([
    "01:01 m1 dislike clog",
    "01:02 m1 purchase kettle",
    "01:02 m1 star whisk",
  ]);
});

test.each([dateAndTime, paidDate])(
  "a time in two columns, or under another name, is read",
  async (content) => {
    expect(await load(content, { type: "purchase" })).toEqual([
      "08:15 m1 purchase kettle 1",
      "16:30 m1 purchase whisk 1",
    ]);
  },
);

test("a file whose events get no time or type says so, and names the likely columns", async () => {
  const { notes } = await shop.load(
    "events",
    "user,item,Seen On,what\nm1,kettle,2026-03-02,bought\n",
  );
  expect(notes.map((note) => note.replace(/^\S+ /, ""))).toEqual([
    'No column gives the events\' time, so they get that of the import, in the file\'s order. The column "Seen On" looks like it: add --map "occurredAt=Seen On".',
    'No column gives the events\' type, so all are views. The column "what" looks like it: add --map type=what.',
  ]);
});

test("an invoice's negative lines are refunds", async () => {
  expect((await load(invoices)).at(-1)).toBe("08:00 13 refund B2 5 4.5");
});

test.each([
  ["Shopify", shopify.orders],
  ["GA4", ga4.flat],
  ["a date and a time", dateAndTime],
])("%s gives the same as a spreadsheet saves it", async (_, content) => {
  const clean = await load(content);
  await shop.clear();
  expect(await load(shop.resaved(content))).toEqual(clean);
});

test.each([segment, gorse, ga4.nested])(
  "JSON Lines give the same as Windows saves them",
  async (content) => {
    const clean = await load(content, asLines);
    await shop.clear();
    expect(await load(`\ufeff${content.replaceAll("\n", "\r\n")}`, asLines)).toEqual(clean);
  },
);
