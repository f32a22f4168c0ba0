import { describe, expect, test } from "vitest";
import { serveList } from "../../../src/lists/serve.js";
import { Shop } from "../../../src/shop/shop.js";
import { expireEvents } from "../../../src/store/events/expiry.js";
import { deleteOldPages } from "../../../src/store/ledger/expiry.js";
import { exportDatabase } from "../../../src/store/snapshot/export.js";
import { restoreDatabase } from "../../../src/store/snapshot/restore.js";
import { atEnd } from "../../support/cleanups.js";
import { temporaryDatabase, temporaryFolder } from "../../support/database.js";
import { startServer } from "../../support/server.js";
import { dayMs, hourMs, openShop } from "./shop.js";

const totalOf = async (shop, fields = "clicks conversions revenue") =>
  (await shop.earnings(`total { ${fields} }`)).total;
const revenueOf = async (shop) => (await totalOf(shop)).revenue;

test("a click earns its list a purchase at the till, across a sign-in and through a variant", async (context) => {
  const shop = await openShop(context);
  const page = await shop.show("guest", ["b", "a"]);
  await shop.click("guest", "a", page, await shop.browserOf("guest"));
  await shop.merge("guest", "ann");
  shop.wait(6 * dayMs);
  await shop.buy("ann", "a-red", 30, { orderId: "1", quantity: 2 });
  await shop.buy("ann", "b", 70, { orderId: "1" });
  await shop.buy("bob", "a-red", 100);
  expect(
    await shop.earnings(`total { lists clicks conversions revenue shopRevenue revenueShare }
      positions { position shown revenue } items { itemId title revenue }`),
  ).toEqual({
    total: {
      lists: 1,
      clicks: 1,
      conversions: 1,
      revenue: 30,
      shopRevenue: 200,
      revenueShare: 0.15,
    },
    positions: [1, 2].map((position) => ({
      position,
      shown: 1,
      revenue: page.ids[position - 1] === "a" ? 30 : 0,
    })),
    items: [{ itemId: "a", title: "Item a", revenue: 30 }],
  });
});

test("an item that was not on the page, and a stranger's token, earn it nothing", async (context) => {
  const shop = await openShop(context);
  const [own, nobodys] = [await shop.show("ann", ["a"]), await shop.show(undefined, ["a"])];
  const [ann, eve] = [await shop.browserOf("ann"), await shop.browserOf("eve")];
  await shop.buy("ann", "b", 1, { requestId: own.requestId });
  await shop.buy("ann", "no-such-item", 1000, { requestId: own.requestId }, ann);
  for (const page of [own, nobodys]) {
    await shop.click("eve", "a", page, eve);
    await shop.buy("eve", "a", 2, { requestId: page.requestId }, eve);
  }
  expect(await totalOf(shop, "clicks conversions shopRevenue")).toEqual({
    clicks: 0,
    conversions: 0,
    shopRevenue: 5,
  });
  // The shop's own server knows who was at the page.
  await shop.buy("eve", "a", 7, { requestId: nobodys.requestId });
  expect(await revenueOf(shop)).toBe(7);
});

test("the last click wins, within the set days, and a purchase that names a list outranks it", async (context) => {
  const shop = await openShop(context);
  const [home, other] = [await shop.show("ann", ["a"]), await shop.show("ann", ["a"], null)];
  await shop.buy("ann", "a", 1);
  await shop.click("ann", "a", home);
  await shop.buy("ann", "a", 2);
  await shop.click("ann", "a", other);
  await shop.buy("ann", "a", 4);
  await shop.buy("ann", "a", 8, { requestId: home.requestId });
  shop.wait(8 * dayMs);
  await shop.buy("ann", "a", 16);
  const revenues = async () =>
    (await shop.earnings("placements { placement revenue }")).placements.map(Object.values);
  expect(await revenues()).toEqual([
    ["home", 10],
    [null, 4],
  ]);
  await shop.configure({ attributionDays: 10 });
  expect(await revenues()).toEqual([
    [null, 20],
    ["home", 10],
  ]);
  await shop.api.mutate("setEventType", {
    name: ["String!", "view"],
    input: ["EventTypeInput!", { countsAs: "NOTHING" }],
  });
  expect(await revenues()).toEqual([
    ["home", 8],
    [null, 0],
  ]);
});

test("a return takes off its money, or that of its pieces, from its own variant or the latest purchase", async (context) => {
  const shop = await openShop(context);
  await shop.buy("ann", "a-red", 500, { orderId: "0" });
  await shop.click("ann", "a", await shop.show("ann", ["a"]));
  await shop.buy("ann", "a-red", 30, { orderId: "1", quantity: 3 });
  await shop.buy("ann", "a-blue", 100, { orderId: "1" });
  const left = [];
  for (const refund of [
    { itemId: "a-red", orderId: "1" },
    { itemId: "a-blue", orderId: "1", value: 90, quantity: 1 },
    { itemId: "a-red", orderId: "exchange", value: 0 },
    { itemId: "a-red", type: "purchase", orderId: "C1", quantity: -5, value: -50 },
  ]) {
    await shop.record({ userId: "ann", type: "refund", ...refund });
    left.push(Object.values(await totalOf(shop, "revenue shopRevenue")));
  }
  expect(left).toEqual([
    [120, 620],
    [30, 530],
    [30, 530],
    [10, 480],
  ]);
});

describe("a nightly file's order counts", () => {
  test.for([
    ["with a zone", "UTC", "2026-03-02T10:30:00Z", 5],
    ["not if it came before the click", "America/New_York", "2026-03-02T09:30:00Z", 0],
    ["with only its day", "UTC", "2026-03-02", 5],
    ["not if that day is over", "UTC", "2026-03-01", 0],
    ["in the shop's own time", "America/New_York", "2026-03-02 05:30", 5],
    ["not if that was before the click too", "America/New_York", "2026-03-02 04:30", 0],
    ["in an unknown zone, if the shop has set none", "UTC", "2026-03-02 05:30", 5],
    ["in the click's minute", "Europe/London", "2026-03-02 10:00", 5],
    ["in UTC with no zone, in a shop east of it", "Asia/Tokyo", "2026-03-02 10:30", 5],
  ])("%s", async ([_, timeZone, time, revenue], context) => {
    const shop = await openShop(context);
    await shop.configure({ timeZone });
    await shop.click("ann", "a", await shop.show("ann", ["a"]));
    await shop.earnings();
    shop.wait(dayMs);
    for (const _ of [1, 2])
      await shop.load(["order_id,user_id,item_id,value,time", `1,ann,a,5,${time}`]);
    expect(await revenueOf(shop)).toBe(revenue);
  });
});

test("a return with no order comes after a purchase that has only that day", async (context) => {
  const shop = await openShop(context);
  await shop.click("ann", "a", await shop.show("ann", ["a"]));
  await shop.load(["order_id,user_id,item_id,quantity,value,time", "1,ann,a,2,100,2026-03-02"]);
  await shop.record({ userId: "ann", itemId: "a", type: "refund", quantity: 2 });
  expect(await shop.earnings("total { conversions revenue } items { conversions }")).toEqual({
    total: { conversions: 1, revenue: 0 },
    items: [{ conversions: 1 }],
  });
});

test.for(["09:59:00Z", "10:30:00Z"])(
  "a browser's product and the till's variant of it at %s are one sale",
  async (time, context) => {
    const shop = await openShop(context);
    const { requestId } = await shop.show("ann", ["a"]);
    await shop.buy("ann", "a", 100, { orderId: "1", requestId }, await shop.browserOf("ann"));
    expect(await revenueOf(shop)).toBe(100);
    shop.wait(dayMs);
    await shop.load(["order_id,user_id,item_id,value,time", `1,ann,a-red,90,2026-03-02T${time}`]);
    expect(await totalOf(shop, "conversions revenue shopRevenue")).toEqual({
      conversions: 1,
      revenue: 90,
      shopRevenue: 90,
    });
  },
);

test("Shopify's lines earn what is left after their own discounts and the order's", async (context) => {
  const shop = await openShop(context);
  await shop.click("ann@example.org", "a", await shop.show("ann@example.org", ["a"]));
  shop.wait(dayMs);
  await shop.load([
    "Name,Email,Subtotal,Discount Amount,Created at,Lineitem quantity,Lineitem price,Lineitem sku,Lineitem discount",
    "#1,ann@example.org,90.00,50.00,2026-03-02 11:00:00 +0000,2,50.00,a,20.00",
    "#1,ann@example.org,,,2026-03-02 11:00:00 +0000,1,40.00,b,0.00",
  ]);
  expect(await totalOf(shop, "revenue shopRevenue")).toEqual({ revenue: 60, shopRevenue: 90 });
});

test("a click that reaches the database before its list does counts once the list is logged", async (context) => {
  const shop = await openShop(context);
  await shop.show("bob", ["b"]);
  const replica = await Shop.open(shop.db);
  atEnd(() => replica.close());
  await shop.click("ann", "a", await serveList(replica, { first: 10 }));
  expect(await totalOf(shop, "lists clicks")).toEqual({ lists: 1, clicks: 0 });
  await replica.requests.flush();
  expect(await totalOf(shop, "lists clicks")).toEqual({ lists: 2, clicks: 1 });
});

test("earnings outlast their pages and events, a late return still counts, and an export keeps it all", async (context) => {
  const shop = await openShop(context);
  await shop.click("ann", "a", await shop.show("ann", ["a"]));
  shop.wait(2 * dayMs);
  await shop.buy("ann", "a", 30, { orderId: "1" });
  await shop.earnings();
  for await (const _ of expireEvents(shop.db, new Date(shop.time.nowMs - dayMs)));
  shop.wait(100 * dayMs);
  while (await deleteOldPages(shop.db));
  const { placementRequest, participant } = shop.db.prisma;
  expect([await placementRequest.count(), await participant.count()]).toEqual([0, 0]);
  await shop.record({ userId: "ann", itemId: "a", type: "refund", orderId: "1", value: 10 });

  const [folder, copy] = [temporaryFolder(), await temporaryDatabase()];
  await exportDatabase(shop.db, folder);
  await restoreDatabase(copy, folder);
  const query =
    '{ earnings(from: "2026-03-01", to: "2026-03-31") { total { lists clicks conversions revenue } } }';
  for (const api of [shop.api, await startServer(copy)])
    expect((await api.ask(query)).earnings.total).toEqual({
      lists: 1,
      clicks: 1,
      conversions: 1,
      revenue: 20,
    });
});

test("an erased user's absurd value leaves nothing behind", async (context) => {
  const shop = await openShop(context);
  for (const [userId, value] of [
    ["ann", 0.1],
    ["eve", 9e17],
  ])
    await shop.buy(userId, "a", value, { requestId: (await shop.show(userId, ["a"])).requestId });
  await shop.earnings();
  await shop.erase("eve");
  expect((await shop.report("arms { users revenue revenuePerUser { value } }")).arms).toEqual([
    { users: 1, revenue: 0.1, revenuePerUser: { value: 0.1 } },
  ]);
  expect(await shop.db.prisma.credit.count()).toBe(1);
});

test("days begin in the shop's zone, and a table exports as text that no spreadsheet runs", async (context) => {
  const shop = await openShop(context);
  await shop.configure({ timeZone: "Pacific/Auckland" });
  await shop.api.upsertItems([{ id: "b", title: '=HYPERLINK("x"), 2' }]);
  const { requestId } = await shop.show("ann", ["b"]);
  shop.wait(2 * hourMs);
  await shop.buy("ann", "b", 12.5, { requestId });
  const { earnings } = await shop.api.ask(
    "{ earnings(days: 2) { days: csv items: csv(table: ITEMS) } }",
  );
  expect(earnings).toEqual({
    days: "day,lists,clicks,conversions,revenue,shop_revenue,revenue_share\n2026-03-02,1,0,0,0,0,\n2026-03-03,0,0,1,12.5,12.5,1\n",
    items: `item_id,title,conversions,revenue\nb,"'=HYPERLINK(""x""), 2",1,12.5\n`,
  });
});

test("a wrong period or setting is refused, with the fix", async (context) => {
  const shop = await openShop(context);
  const failures = [
    'from: "2026-02-30"',
    'from: "2026-03-09"',
    'from: "2001-01-01"',
    "days: 0",
    'days: 2, from: "2026-01-01"',
  ].map((period) => shop.api.failure(`{ earnings(${period}) { from } }`));
  expect((await Promise.all(failures)).map((text) => text.replace("BAD_USER_INPUT: ", ""))).toEqual(
    [
      'from is "2026-02-30". Give a day such as 2024-01-31.',
      "The period starts on 2026-03-09, after its end on 2026-03-02.",
      "The period has 9192 days. Ask for up to 3660 at a time.",
      "days is 0. Give 1 to 3660.",
      "Give from or days, and not both.",
    ],
  );
  for (const [input, message] of [
    [{ attributionDays: 91 }, "Give 1 to 90 days."],
    [{ timeZone: "Berlin" }, 'There is no time zone "Berlin". Give one such as Europe/Berlin.'],
  ])
    expect((await shop.configure(input)).userErrors).toEqual([
      { code: "INVALID", path: ["input", ...Object.keys(input)], message },
    ]);
});
