// Which event is which, whose it is, and what is left of a user who is erased or whose events expire.

import { describe, expect, test } from "vitest";
import { expireEvents } from "../../../src/store/events/expiry.js";
import { espalier } from "../../support/cli.js";
import { adminKey } from "../../support/server.js";
import { databases, daysAgo, servedShop } from "./shop.js";

describe.each(databases)("%s", (database) => {
  const shop = servedShop(database);
  const owners = async () => (await shop.events()).map((e) => `${e.userId} ${e.itemId}`);
  const users = async () =>
    (await shop.api.ask("{ users { nodes { id attributes } } }")).users.nodes;
  const dataOf = async (id) => (await shop.api.ask(`{ userData(id: "${id}") }`)).userData;
  const event = { id: "e1", userId: "ann", itemId: "a" };

  test.each([
    ["user", { userId: "bob" }],
    ["item", { itemId: "b" }],
    ["type", { type: "purchase" }],
    ["value", { value: 3 }],
    ["time", { occurredAt: daysAgo(3) }],
  ])("an event with a known ID and another %s is refused", async (what, change) => {
    const message = `An event with another ${what} already has this ID. Give each event an ID of its own.`;
    const refusal = (at) => [{ code: "CONFLICT", path: ["events", at, "id"], message }];
    const other = { ...event, ...change };
    const atomically = { events: ["[EventInput!]!", [event, other]], atomic: ["Boolean!", true] };
    expect((await shop.api.mutate("recordEvents", atomically)).userErrors).toEqual(refusal("1"));
    expect(await owners()).toEqual([]);
    expect(await shop.api.recordEvents([event, other, event])).toEqual({
      count: 1,
      userErrors: refusal("1"),
    });
    expect(await shop.api.recordEvents([other, { ...event, type: "View Item" }])).toEqual({
      count: 0,
      userErrors: refusal("0"),
    });
  });

  test("in a file it is a bad row", async () => {
    await shop.api.recordEvents([event]);
    const file = ["event_id,user,item", "e1,ann,b", "e2,ann,c", "e2,ann,c", "e2,ann,d"];
    const message = "event_id: An event with another item already has this ID.";
    for (const dryRun of [true, false]) {
      expect(await shop.load("events", file, { dryRun })).toMatchObject({
        count: 1,
        changed: 1,
        badRows: [2, 5].map((line) => expect.stringContaining(`${line}: ${message}`)),
      });
    }
  });

  test("after a merge, the guest's events, token and lists are the account's, and nobody else's", async () => {
    const browser = await shop.browserOf("guest");
    const early = { id: "e1", userId: "guest", itemId: "a" };
    await browser.recordEvents([early]);
    await shop.record("ann", [["b", "view"]]);
    expect(await shop.merge("guest", "ann")).toEqual({ count: 1, userErrors: [] });

    for (const sender of [browser, shop.api])
      expect(await sender.recordEvents([early])).toEqual({ count: 0, userErrors: [] });
    await browser.recordEvents([{ userId: "guest", itemId: "c" }]);
    await shop.load("events", ["user,item", "guest,d"]);
    await shop.api.upsertUsers([{ id: "guest", attributes: { size: "S" } }]);
    expect(await shop.merge("guest", "ann")).toEqual({ count: 0, userErrors: [] });
    expect(await shop.merge("guest", "bob")).toMatchObject({
      count: 0,
      userErrors: [{ code: "CONFLICT", path: ["from"] }],
    });
    expect(await owners()).toEqual(["ann a", "ann b", "ann c", "ann d"]);
    expect(await users()).toEqual([{ id: "ann", attributes: { size: "S" } }]);
    for (const userId of [undefined, "guest", "ann"])
      expect((await browser.recommend({ userId })).ids).toEqual(["e"]);
    expect(
      await browser.ask('{ user(id: "guest") { id recommendations { nodes { id } } } }'),
    ).toEqual({
      user: { id: "ann", recommendations: { nodes: [{ id: "e" }] } },
    });
    expect(await browser.failure('{ user(id: "bob") { id } }')).toMatch(/^FORBIDDEN/);

    await shop.merge("ann", "ann-2");
    expect(await shop.merge("ann-2", "guest")).toEqual({ count: 0, userErrors: [] });
    await browser.recordEvents([{ itemId: "e" }]);
    expect(new Set(await owners())).toEqual(new Set([..."abcde"].map((id) => `ann-2 ${id}`)));
    await shop.erase("ann-2");
    expect(await browser.failure("{ viewer { name } }")).toMatch(/^UNAUTHENTICATED/);
  });

  test("a line that both the guest and the account have is kept once", async () => {
    const line = { itemId: "a", type: "purchase", orderId: "7" };
    await (await shop.browserOf("guest")).recordEvents([line]);
    await shop.api.recordEvents([{ ...line, userId: "ann", value: 5 }]);
    await shop.merge("guest", "ann");
    expect(await shop.events()).toEqual([{ ...line, userId: "ann", value: 5 }]);
    expect(await shop.popularity()).toEqual({ a: 3 });
  });

  test("deleting a merged guest names the account, and leaves it", async () => {
    await shop.record("guest", [["a", "view"]]);
    await shop.merge("guest", "ann");
    expect((await shop.erase("guest")).userErrors[0].message).toBe(
      'The user "guest" was merged into "ann", who has their events. To erase those, delete that user.',
    );
    expect(await owners()).toEqual(["ann a"]);
  });

  test("events that race a merge or an erasure end with the account, or stay out", async () => {
    for (let turn = 0; turn < 10; turn++) {
      const old = [["a", "view", { occurredAt: daysAgo(1) }]];
      await Promise.all([
        ...[1, 2, 3].flatMap(() => [
          shop.record(`guest${turn}`, old),
          shop.record(`x${turn}`, old),
        ]),
        shop.merge(`guest${turn}`, "ann"),
        shop.erase(`x${turn}`),
        ...[1, 2, 3].flatMap(() => [
          shop.record(`guest${turn}`, old),
          shop.record(`x${turn}`, old),
        ]),
      ]);
    }
    expect(await owners()).toEqual(Array(60).fill("ann a"));
    expect(await users()).toMatchObject([{ id: "ann" }]);
  });

  test("after an erasure, an event that is delivered again stays out, though it has no time", async () => {
    const [byKey, byToken] = [event, { ...event, id: "e2" }];
    const line = { userId: "ann", itemId: "b", type: "purchase", orderId: "7" };
    await shop.api.recordEvents([byKey, line]);
    await (await shop.browserOf("ann")).recordEvents([byToken]);
    await shop.erase("ann");
    const again = [byKey, byToken, line, { ...line, type: "refund" }];
    for (const sender of [shop.api, await shop.browserOf("ann")])
      expect(await sender.recordEvents(again)).toEqual({ count: 0, userErrors: [] });
    const renamed = [
      { ...line, userId: null },
      { ...byKey, userId: "ann@example.com" },
    ];
    expect(await shop.api.recordEvents(renamed)).toEqual({ count: 0, userErrors: [] });
    expect(await shop.load("events", ["user,item", "ann,c"])).toMatchObject({
      count: 0,
      erased: 1,
    });
    expect([await users(), await shop.popularity()]).toEqual([[], {}]);
    expect((await shop.api.recordEvents([...again, { ...event, id: "new" }])).count).toBe(1);
  });

  test("a customer file from before an erasure brings nothing back, even once the user has returned", async () => {
    const file = (updated) => ["id,city,updated_at", `ann,Oslo,${updated}`];
    const before = file(daysAgo(9));
    await shop.load("users", before);
    await shop.erase("ann");
    await shop.record("ann", [["a", "view"]]);
    await shop.api.upsertUsers([{ id: "ann", attributes: { size: "M" } }]);
    for (const old of [before, file(daysAgo(-0.5)), ["id,city", "ann,Oslo"]])
      expect(await shop.load("users", old)).toMatchObject({ count: 0, erased: 1 });
    expect(await users()).toEqual([{ id: "ann", attributes: { size: "M" } }]);
    expect(await shop.load("users", file(daysAgo(-1)))).toMatchObject({ count: 1 });
  });

  test("one query, and one command, give everything about a user", async () => {
    const occurredAt = daysAgo(1);
    const { requestId, ids } = await shop.api.recommend({ userId: "guest", placement: "home" });
    await shop.api.upsertUsers([{ id: "ann", attributes: { size: "M" } }]);
    await shop.record("ann", [["b", "dislike", { occurredAt: daysAgo(99) }]]);
    const sale = { id: "e1", orderId: "7", value: 5, market: "de", requestId, occurredAt };
    await shop.record("guest", [["a", "purchase", sale]]);
    await shop.merge("guest", "ann");
    for await (const _ of expireEvents(shop.db, new Date(daysAgo(30))));
    await shop.api.ask('{ placement(id: "home") { report { since } } }');

    const all = {
      id: "ann",
      attributes: { size: "M" },
      guestIds: ["guest"],
      erasedAt: null,
      events: [
        { ...sale, itemId: "a", type: "purchase", rating: null, quantity: 1, valueIsMoney: true },
      ],
      remembered: [{ itemId: "b", type: "dislike", rating: null }],
      requests: [
        {
          id: requestId,
          placement: "home",
          arm: null,
          createdAt: expect.any(String),
          itemIds: ids,
          responses: [{ type: "purchase", count: 1 }],
        },
      ],
      credits: [{ requestId, itemId: "a", outcome: "CONVERSION", revenue: 5, at: occurredAt }],
      experiments: [
        {
          placement: "home",
          arm: null,
          firstAt: expect.any(String),
          days: [{ day: expect.any(String), lists: 1, clicked: 0, converted: 1, spent: 0 }],
        },
      ],
    };
    expect([await dataOf("ann"), await dataOf("guest"), await dataOf("x")]).toEqual([
      all,
      all,
      null,
    ]);
    const { location } = shop.db;
    for (const [flags, env] of [
      [["--url", shop.api.url], { ESPALIER_ADMIN_KEY: adminKey }],
      [[], location.url ? { DATABASE_URL: location.url } : { ESPALIER_DATA: location.folder }],
    ]) {
      const { stdout } = await espalier(["user", "export", "ann", ...flags], { env });
      expect(JSON.parse(stdout)).toEqual(all);
    }
    await shop.erase("ann");
    expect(await dataOf("ann")).toEqual({
      ...{ id: "ann", attributes: {}, guestIds: [], erasedAt: expect.any(String) },
      ...{ events: [], remembered: [], requests: [], credits: [], experiments: [] },
    });
  });

  test.each([0, 600])(
    "what was bought or disliked stays hidden after it has expired, among %i other events",
    async (others) => {
      const old = { occurredAt: daysAgo(99) };
      await shop.record("guest", [
        ["a-red", "purchase", { ...old, orderId: "7", value: 5 }],
        ["b", "dislike", old],
        ["c", "rate", { ...old, rating: 1 }],
        ["d", "dislike", old],
        ["d", "rate", { ...old, rating: 5 }],
        ...Array(others).fill(["e", "view", old]),
      ]);
      for await (const _ of expireEvents(shop.db, new Date(daysAgo(30))));
      await shop.merge("guest", "ann");
      await shop.record("ann", Array(others).fill(["z", "view"]));
      expect((await shop.events()).length).toBe(others);
      expect(await shop.offered("ann")).toBe("de");
      expect(await shop.offered("ann", { includeSeen: true })).toBe("ade");
      expect(await shop.popularity()).toEqual({});
      const { rows } = await shop.db.pool.query('SELECT to_json(u)::text AS row FROM "User" u');
      expect(rows[0].row).not.toMatch(/"7"|"e"|"d"/);
    },
  );
});
