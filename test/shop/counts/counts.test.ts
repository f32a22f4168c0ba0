// The live counts answer to counts made afresh, and to a plain reference.

import { groupBy, uniqBy } from "es-toolkit/array";
import { sum } from "es-toolkit/math";
import { expect, test } from "vitest";
import { ItemIndex } from "../../../src/constraints/item-index.js";
import { Counts } from "../../../src/shop/counts/counts.js";
import { countsRecipes } from "../../../src/shop/counts/frozen.js";
import { RecentEvents } from "../../../src/shop/counts/recent-events.js";
import { ShopClock } from "../../../src/shop/counts/shop-clock.js";
import { Shopper } from "../../../src/shop/counts/shopper.js";
import { boardHalfLives, halfLivesDays } from "../../../src/shop/counts/tally.js";
import { oldestFirst } from "../../../src/store/events/past-event.js";
import { summarize } from "../../../src/store/events/summary.js";
import { EventTypes } from "../../../src/store/events/types.js";
import { Random } from "../../../src/tensor/random.js";
import { frozenAndThawed } from "../../support/freezing.js";

const types = new EventTypes();
const range = (length) => [...Array(length).keys()];
const dayOf = ({ seconds }) => Math.floor(seconds / 86_400);
let lastNumber = 0;
const eventOf = (userId, item, type, day, orderId = null) => ({
  ...{ userId, itemId: String(item), type, orderId, seconds: day * 86_400, number: ++lastNumber },
  ...{ rating: null, quantity: null, value: null },
});

/** An item's ID is its number. */
function catalogOf(count) {
  const items = new ItemIndex();
  for (const number of range(count)) move(items, number, null);
  return items;
}

function move(items, number, parentNumber) {
  items.put({ number, id: String(number), parentNumber, blocked: false });
}

function countsOf(all, items) {
  const events = new RecentEvents(types, 1e6);
  for (const event of all) events.add(event);
  return new Counts(events, items).catchUp();
}

/** All that a list can read, by item, since slots differ between processes. */
function contentOf(counts, items) {
  const rowOf = (table, item) => {
    const { slots, shares } = table.of(counts.slotOf(item));
    return Object.fromEntries(
      Array.from(slots, (slot, at) => [counts.figures.itemAt(slot), shares[at]]),
    );
  };
  const boardOf = (name) =>
    counts.best(name, items.roots, new Set(), 1_000).filter(({ score }) => score > 0);
  const { figures, events } = counts;
  const tallyAt = (slot, item) => ({
    people: halfLivesDays.map((_, at) => figures.peopleAt(slot, at)),
    days: [figures.daysSinceFirst(slot), figures.daysSinceLast(slot), figures.repeatDaysAt(slot)],
    purchases: figures.purchasesAt(slot),
    repeats: figures.repeatsAt(slot),
    logPrice: figures.logPriceAt(slot),
    likings: counts.likingsOf(item).map((row) => events.rows.numbers[row]),
    together: rowOf(counts.together, item),
    following: rowOf(counts.following, item),
  });
  const tallies = counts.countedItems().map((item) => [item, tallyAt(counts.slotOf(item), item)]);
  return {
    today: counts.clock.today,
    totals: { ...counts.totals },
    usualPeople: counts.usualPeople,
    boards: Object.fromEntries(Object.keys(boardHalfLives).map((name) => [name, boardOf(name)])),
    tallies: Object.fromEntries(tallies),
  };
}

test.each([1, 2, 3, 4, 5, 6])(
  "after any writes, returns, merges, erasures, moves and restarts they equal those of a fresh start (seed %i)",
  async (seed) => {
    const random = new Random(seed);
    const pick = (all) => all[random.below(all.length)];
    const [items, most] = [catalogOf(12), 30 * seed];
    let events = new RecentEvents(types, most);
    let counts = new Counts(events, items);
    let [stored, today] = [[], 100];
    const anyUser = () => `u${random.below(6)}`;
    // Item 12 is not in the catalog at first.
    const anyItem = () => random.below(13);
    const anyDay = () => today - (random.chance(0.2) ? random.below(50) : 0);
    const record = (some) => {
      stored.push(...some);
      for (const event of some) events.add(event);
    };
    const takeFrom = (user) => {
      const own = stored.filter(({ userId }) => userId === user);
      stored = stored.filter(({ userId }) => userId !== user);
      events.remove(new Set(own.map(({ number }) => number)));
      return own;
    };
    const order = () => {
      const [user, day, id] = [random.chance(0.2) ? null : anyUser(), anyDay(), `o${lastNumber}`];
      record(range(1 + random.below(10)).map(() => eventOf(user, anyItem(), "purchase", day, id)));
    };
    const visit = () => {
      const [user, day] = [anyUser(), anyDay()];
      const type = () => pick(["view", "view", "view", "add_to_cart", "purchase", "impression"]);
      record(range(1 + random.below(8)).map(() => eventOf(user, anyItem(), type(), day)));
    };
    const changeCatalog = () => {
      const [number, other] = [8 + random.below(5), pick([0, 1, 2])];
      const state = pick([
        {},
        { parentNumber: other },
        { deleted: true },
        { deleted: true, aliasOf: other },
      ]);
      items.put({ number, id: String(number), parentNumber: null, blocked: false, ...state });
    };
    const restart = async () => {
      const thawed = await frozenAndThawed({ events, saved: counts.save() }, countsRecipes(types));
      for (let changes = random.below(4); changes > 0; changes--) changeCatalog();
      events = thawed.events;
      counts = new Counts(events, items, thawed.saved);
    };
    const writes = [
      ...[order, order, order, visit, visit, visit],
      () => {
        const line = pick(stored.filter(({ orderId }) => orderId !== null));
        if (line)
          record([eventOf(pick([line.userId, null]), line.itemId, "refund", today, line.orderId)]);
      },
      () => record([eventOf(anyUser(), anyItem(), "dislike", anyDay())]),
      () => takeFrom(anyUser()),
      () => {
        const userId = anyUser();
        record(takeFrom(anyUser()).map((event) => ({ ...event, userId })));
      },
      changeCatalog,
      () => (today += pick([1, 1, 1, 3, 45])),
    ];
    const sizes = new Set();
    for (let step = 0; step < 300; step++) {
      if (random.chance(0.2)) await restart();
      for (let more = random.below(3); more >= 0; more--) pick(writes)();
      // As a server does when erasures have made room.
      if (events.room > 0) {
        events.floor = undefined;
        for (const event of stored) events.add(event);
      }
      events.trim();
      const fresh = new RecentEvents(types, most);
      for (const event of stored.toSorted(oldestFirst).reverse()) fresh.add(event);
      fresh.trim();
      const followed = contentOf(counts.catchUp(), items);
      expect(followed, `step ${step}`).toEqual(
        contentOf(new Counts(fresh, items).catchUp(), items),
      );
      sizes.add(followed.totals.purchases);
    }
    expect(sizes.size).toBeGreaterThan(10);
  },
);

test("people, repeats, leaders and pairs are those of a plain count", () => {
  const [random, items, all] = [new Random(1), catalogOf(15), []];
  for (const day of range(60)) {
    for (const user of random.sample(12, 4)) {
      const [type, orderId] = random.chance(0.5) ? ["purchase", `${day} ${user}`] : ["view", null];
      for (const item of random.sample(15, 1 + random.below(5)))
        all.push(eventOf(`u${user}`, item, type, day, orderId));
    }
  }
  const counts = countsOf(all, items);
  const { boards, tallies } = contentOf(counts, items);
  const faded = (some, halfLife, weigh = () => 1) =>
    sum(some.map((event) => weigh(event) * 0.5 ** ((59 - dayOf(event)) / halfLife)));
  const close = (value) => expect.closeTo(value, 5);
  const views = all.filter(({ type }) => type === "view");
  const orders = groupBy(all, ({ orderId }) => orderId);
  const byUser = groupBy(all, ({ userId }) => userId);

  for (const item of range(15)) {
    const own = all.filter(({ itemId }) => itemId === String(item));
    const { purchase: bought, view: viewed } = groupBy(own, ({ type }) => type);
    const scoreOn = (name) => boards[name].find((entry) => entry.item === item).score;
    expect(halfLivesDays.map((_, at) => counts.peopleOf(item, at))).toEqual(
      halfLivesDays.map((days) => close(faded(own, days))),
    );
    expect(["liked", "bought", "viewed"].map(scoreOn)).toEqual([
      close(faded(own, boardHalfLives.liked, (event) => types.weightOf(event))),
      close(faded(bought, boardHalfLives.bought)),
      close(faded(viewed, boardHalfLives.viewed)),
    ]);
    expect(tallies[item]).toMatchObject({
      purchases: bought.length,
      repeats: bought.length - uniqBy(bought, ({ userId }) => userId).length,
    });

    // A row's shares have one denominator, so they are compared as parts of their sum.
    const others = range(15).filter((other) => other !== item);
    const partsOf = (weigh) =>
      others.map((other) => weigh(String(other)) / sum(others.map((one) => weigh(String(one)))));
    const inOrders = (other) =>
      faded(bought, 90, ({ orderId }) =>
        orders[orderId].some(({ itemId }) => itemId === other) ? orders[orderId].length ** -0.5 : 0,
      );
    const inTurn = (other) =>
      faded(viewed, 90, (event) => {
        const past = byUser[event.userId];
        const apart = past
          .filter((one) => one.itemId === other && views.includes(one))
          .map((one) => past.indexOf(one) - past.indexOf(event));
        return sum(
          apart.map((steps) =>
            Math.abs(steps) > 5 ? 0 : (steps > 0 ? 1 : 0.6) / Math.abs(steps) ** 0.5,
          ),
        );
      });
    const { together, following } = tallies[item];
    expect(partsOf((other) => together[other] ?? 0)).toEqual(partsOf(inOrders).map(close));
    expect(partsOf((other) => following[other] ?? 0)).toEqual(partsOf(inTurn).map(close));
  }
});

test("outside orders, a partner counts by its type's weight, and no share passes 1", () => {
  const items = catalogOf(3);
  const all = range(20).flatMap((user) => [
    eventOf(`u${user}`, 0, "view", 1, null),
    eventOf(`u${user}`, 1 + (user % 2), user % 2 ? "purchase" : "view", 1, null),
  ]);
  const { following } = contentOf(countsOf(all, items), items).tallies[0];
  expect(following[2] / following[1]).toBeCloseTo(3);
  expect(following[1] + following[2]).toBeCloseTo(40 / 40.5);
});

test.each(["ann", null])("a line that is returned by the user %j counts for nothing", (userId) => {
  const items = catalogOf(3);
  const order = range(3).map((item) => eventOf("ann", item, "purchase", 1, "first"));
  const { tallies } = contentOf(
    countsOf([...order, eventOf(userId, 2, "refund", 2, "first")], items),
    items,
  );
  expect(Object.keys(tallies)).toEqual(["0", "1"]);
  expect(Object.keys(tallies[0].together)).toEqual(["1"]);
});

test("on the shop's clock a long silence is one day, and a short one is as long as it was", () => {
  const clock = new ShopClock();
  const days = [10, 11, 41, 500, 502, 9_000];
  const withEvents = (all, count) => new Map(all.map((day) => [day, count]));
  // Before a handful of events, no silence is skipped.
  expect(clock.setTo(withEvents(days, 20))).toBe(false);
  expect(clock.today - clock.placeOf(10)).toBe(8_990);
  expect(clock.setTo(withEvents(days, 500))).toBe(true);
  expect(days.map((day) => clock.today - clock.placeOf(day))).toEqual([35, 34, 4, 3, 1, 0]);
  // A day that no held event has, such as one of a user's summary.
  expect([300, 9_100].map((day) => clock.today - clock.placeOf(day))).toEqual([4, 0]);
  expect(clock.setTo(withEvents([...days, 9_001], 500))).toBe(false);
});

test("the first live events after an old import leave its leaders in place", () => {
  const items = catalogOf(60);
  const imported = range(30).flatMap((item) =>
    range(40 - item).map((user) => eventOf(`u${user}`, item, "purchase", 100)),
  );
  const liveOn = (day) => {
    const live = range(30).map((at) => eventOf(`new ${at}`, 30 + at, "purchase", day));
    return contentOf(countsOf([...imported, ...live], items), items);
  };
  const [nextDay, yearsLater] = [liveOn(101), liveOn(6_000)];
  expect(yearsLater.usualPeople).toEqual(nextDay.usualPeople);
  expect(yearsLater.boards.bought.slice(0, 30).map(({ item }) => item)).toEqual(range(30));
});

test("a summary gives the habits that all the events give", () => {
  const random = new Random(1);
  // 900 lines, of which a summary keeps the latest 300 as they are. No item is bought over 15 times.
  const all = range(15).flatMap((week) =>
    Array.from(random.sample(90, 60), (item) =>
      eventOf("ann", item, "purchase", 7 * week, `o${week}`),
    ),
  );
  const counts = countsOf(all, catalogOf(90));
  const shopperOf = (events) => {
    const deeds = events.map(({ itemId, seconds, earlier }) => ({
      item: Number(itemId),
      seconds,
      earlier,
      isPurchase: true,
      isInOrder: true,
    }));
    const { habits, favorites, orderAges, lines } = new Shopper(deeds, [], counts);
    return { habits, favorites, orderAges, lines };
  };
  for (const step of [900, 250, 60, 7]) {
    let summary = [];
    for (let from = 0; from < all.length; from += step)
      summary = summarize([...summary, ...all.slice(from, from + step)], types, 1e9);
    expect(summary.length).toBeLessThan(400);
    expect(shopperOf(summary)).toEqual(shopperOf(all));
  }
});
