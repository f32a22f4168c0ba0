import { expect, test } from "vitest";
import { generateShop } from "../../src/demo/shop.js";
import { defaultLimits } from "../../src/limits.js";
import { checkEvent } from "../../src/store/events/incoming.js";
import { checkItem, checkUser } from "../../src/store/validation.js";

const now = new Date("2026-06-01T12:00:00Z");
const shop = generateShop({ now });
const ids = (rows) => rows.map(({ id }) => id);
const share = (rows, holds) => rows.filter(holds).length / rows.length;

test("the seed decides the shop, and the clock changes no ID", () => {
  expect(generateShop({ now })).toEqual(shop);
  expect(ids(generateShop({ now, seed: 2 }).items)).not.toEqual(ids(shop.items));
  const later = generateShop({ now: new Date("2027-01-01") });
  expect(ids([...later.items, ...later.events])).toEqual(ids([...shop.items, ...shop.events]));
});

test.each([{}, { items: 1, users: 3 }, { items: 20, users: 5 }])(
  "every row of %o is valid, has its own ID and names what exists",
  (size) => {
    const { items, users, events } = generateShop({ ...size, now });
    const problems = [
      ...items.map((row) => checkItem(row, defaultLimits)),
      ...users.map((row) => checkUser(row, defaultLimits)),
      ...events.map((row) => checkEvent(row, defaultLimits, Date.now())),
    ];
    expect(problems.filter(Boolean)).toEqual([]);
    const known = new Set(ids([...items, ...users, ...events]));
    expect(known.size).toBe(items.length + users.length + events.length);
    expect(share(events, (e) => known.has(e.itemId) && known.has(e.userId))).toBe(1);
    expect(share(events, ({ occurredAt }) => occurredAt <= now)).toBe(1);
  },
);

test("a tent leads to a sleeping bag, mostly of the same brand", () => {
  const attributes = new Map(shop.items.map((item) => [item.id, item.attributes]));
  const afterTent = shop.events
    .slice(1)
    .map((event, index) => [shop.events[index], event])
    .filter(([a, b]) => a.userId === b.userId && a.itemId.includes("-tent-"))
    .map((pair) => pair.map(({ itemId }) => attributes.get(itemId)));
  expect(share(afterTent, ([, next]) => next.tags[0] === "sleeping bag")).toBeGreaterThan(0.5);
  // Chance would give one in four.
  expect(share(afterTent, ([tent, next]) => tent.brand === next.brand)).toBeGreaterThan(0.4);
});

test("a tenth of the items draw more than a quarter of the events", () => {
  const counts = new Map();
  for (const { itemId } of shop.events) counts.set(itemId, (counts.get(itemId) ?? 0) + 1);
  const top = [...counts.values()].sort((a, b) => b - a).slice(0, shop.items.length / 10);
  expect(top.reduce((sum, count) => sum + count) / shop.events.length).toBeGreaterThan(0.25);
});

test("a large catalog is not made of copies", () => {
  const { items } = generateShop({ items: 120_000, users: 0, now });
  const texts = new Set(items.map(({ title, description }) => title + description));
  expect(texts.size).toBeGreaterThan(119_900);
});
