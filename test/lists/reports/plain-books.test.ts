// The reports answer to a plain script over the same pages and events, in whatever order they arrive.

import { groupBy, sumBy, uniq } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { Dice } from "../../../src/demo/dice.js";
import { dayMs, hourMs, openShop, startMs, twoArms } from "./shop.js";

const sold = ["a-red", "a-blue", "b", "c", "d", "e", "f"];
const productOf = (itemId) => itemId[0];
const dayOf = (ms) => new Date(ms).toISOString().slice(0, 10);
const cents = (money) => expect.closeTo(money, 5);

/** All that a correct report may depend on. */
class Story {
  pages = [];
  clicks = [];
  lines = [];
  accounts = new Map();
  erased = new Set();

  personOf = (userId) => this.accounts.get(userId) ?? userId;
  isKept = ({ userId }) => !this.erased.has(this.personOf(userId));

  /** The page and the position that an event names, if it may. */
  placeOf({ requestId, itemId, userId, byToken }) {
    const page = this.pages.filter(this.isKept).find((one) => one.requestId === requestId);
    const at = page?.ids.indexOf(productOf(itemId)) ?? -1;
    const isOwn = this.personOf(page?.userId) === this.personOf(userId);
    return at >= 0 && (isOwn || !byToken) ? { page, position: at + 1 } : undefined;
  }

  books() {
    const clicks = this.clicks
      .filter(this.isKept)
      .map((click) => ({ ...click, ...this.placeOf(click) }))
      .filter(({ page }) => page);
    const lines = this.lines.filter(this.isKept).map((line) => {
      const last = clicks
        .filter(({ userId }) => line.userId && this.personOf(userId) === this.personOf(line.userId))
        .filter(({ itemId }) => productOf(itemId) === productOf(line.itemId))
        .filter(({ atMs }) => atMs <= line.atMs && line.atMs - atMs <= 7 * dayMs)
        .sort((a, b) => a.atMs - b.atMs)
        .at(-1);
      const { page, position } = this.placeOf(line) ?? last ?? {};
      return { ...line, page, position, kept: line.value - line.refunded };
    });
    return { pages: this.pages.filter(this.isKept), clicks, lines };
  }
}

async function play(shop, story, dice, steps, check) {
  const people = Array.from({ length: 6 }, (_, at) => `user${at}`);
  /** Events that reach the server later, in any order, and perhaps twice. */
  const mail = [];
  const nightly = [];
  const send = async (event, { byToken, userId }) => {
    if (story.erased.has(story.personOf(userId))) return;
    const { userErrors } = await shop.record(
      event,
      byToken ? await shop.browserOf(userId) : undefined,
    );
    expect(userErrors).toEqual([]);
  };
  const post = (fact, event) => {
    const { userId, itemId, requestId, atMs } = fact;
    const whole = { userId, itemId, requestId, occurredAt: new Date(atMs).toISOString(), ...event };
    mail.push(...Array(dice.chance(0.2) ? 2 : 1).fill([whole, fact]));
  };
  const deliver = async (share) => {
    while (mail.length > 0 && dice.chance(share))
      await send(...mail.splice(Math.floor(dice.between(0, mail.length)), 1)[0]);
  };
  const importFile = async () => {
    const rows = nightly.map(({ orderId, userId = "", itemId, value, atMs }) =>
      [orderId, userId, itemId, 2, value, new Date(atMs).toISOString()].join(),
    );
    if (rows.length > 0) await shop.load(["order_id,user_id,item_id,quantity,value,time", ...rows]);
  };

  for (let step = 1; step <= steps; step++) {
    shop.wait(Math.floor(dice.between(1000, dice.chance(0.1) ? 60 * hourMs : hourMs)));
    const roll = dice.between(0, 1);
    const userId = dice.pick(people);
    const own = story.pages.filter(
      (page) => story.personOf(page.userId) === story.personOf(userId),
    );
    const { requestId } = dice.pick((dice.chance(0.8) ? own : story.pages).slice(-3)) ?? {};
    const fact = {
      userId,
      itemId: dice.pick(sold),
      atMs: shop.time.nowMs,
      byToken: dice.chance(0.4),
    };
    if (roll < 0.25) {
      const itemIds = uniq([0, 1, 2, 3].map(() => productOf(dice.pick(sold))));
      const page = {
        userId: dice.chance(0.9) ? userId : undefined,
        placement: dice.pick(["home", "test", "test", null]),
      };
      story.pages.push({
        ...page,
        ...(await shop.show(page.userId, itemIds, page.placement)),
        atMs: shop.time.nowMs,
      });
    } else if (roll < 0.55) {
      story.clicks.push({ ...fact, requestId });
      post({ ...fact, requestId }, { id: `click ${step}` });
    } else if (roll < 0.82) {
      for (const itemId of uniq([fact.itemId, dice.pick(sold)])) {
        const value = Math.round(dice.between(100, 9000)) / 50;
        const line = { ...fact, itemId, value, refunded: 0, orderId: `order-${step}` };
        if (step % 7 === 0) Object.assign(line, { userId: undefined, byToken: false });
        if (step % 4 === 0) line.requestId = requestId;
        if (step % 2 === 0)
          post(line, { type: "purchase", orderId: line.orderId, value, quantity: 2 });
        if (!line.requestId && step % 6 !== 2) nightly.push(line);
        story.lines.push(line);
      }
    } else if (roll < 0.9) {
      const line = dice.pick(story.lines.filter((one) => one.refunded === 0 && story.isKept(one)));
      if (!line) continue;
      const amount = dice.pick([
        { quantity: 1 },
        { quantity: 2 },
        { value: 1.5 },
        { quantity: 2, value: 1.25 },
      ]);
      line.refunded = amount.value ?? (line.value * amount.quantity) / 2;
      const refund = { userId: line.userId, itemId: line.itemId, atMs: fact.atMs };
      post(refund, { type: "refund", orderId: line.orderId, ...amount });
    } else if (roll < 0.94) {
      const into = story.personOf(dice.pick(people));
      if (story.personOf(userId) !== userId || into === userId) continue;
      await shop.merge(userId, into);
      for (const [guest, account] of story.accounts)
        if (account === userId) story.accounts.set(guest, into);
      story.accounts.set(userId, into);
      people.push(`guest${step}`);
    } else if (roll < 0.955) {
      const person = story.personOf(userId);
      await shop.erase(person);
      story.erased.add(person);
      people.splice(
        0,
        Infinity,
        ...people.filter((id) => story.personOf(id) !== person),
        `new${step}`,
      );
    } else await importFile();
    await deliver(0.6);
    if (dice.chance(0.4)) await shop.earnings();
    if (step % 100 > 0) continue;
    await deliver(1);
    await importFile();
    await check();
  }
}

function tableOf({ clicks, lines }, keyOf) {
  const credited = lines.filter(({ page }) => page);
  return Object.fromEntries(
    uniq([...clicks, ...credited].map(keyOf)).map((key) => {
      const [own, bought] = [clicks, credited].map((all) =>
        all.filter((one) => keyOf(one) === key),
      );
      return [key, [own.length, bought.length, cents(sumBy(bought, ({ kept }) => kept))]];
    }),
  );
}

function foundIn(rows, key) {
  const busy = rows.filter(({ clicks, conversions }) => clicks + conversions > 0);
  return Object.fromEntries(
    busy.map((row) => [row[key], [row.clicks, row.conversions, row.revenue]]),
  );
}

function armsOf(story, { pages, clicks, lines }, sinceMs) {
  const tested = pages.filter(
    ({ placement, userId, atMs }) => placement === "test" && userId && atMs >= sinceMs,
  );
  const people = Object.values(groupBy(tested, ({ userId }) => story.personOf(userId)));
  return twoArms.map(({ name }) => {
    const members = people.filter(([first]) => first.arm === name);
    const shareWith = (events) =>
      members.flat().filter((page) => events.some((event) => event.page === page)).length /
        members.flat().length || 0;
    const spentBy = ([first]) =>
      sumBy(lines, ({ userId, atMs, kept }) =>
        story.personOf(userId) === story.personOf(first.userId) && atMs >= first.atMs ? kept : 0,
      );
    const served = tested.filter(({ arm }) => arm === name);
    return {
      arm: name,
      users: members.length,
      mixedUsers: members.filter((own) => own.some(({ arm }) => arm !== name)).length,
      requests: served.length,
      revenue: cents(sumBy(lines, ({ page, kept }) => (served.includes(page) ? kept : 0))),
      clickRate: { value: cents(shareWith(clicks)) },
      conversionRate: { value: cents(shareWith(lines)) },
      revenuePerUser: { value: cents(sumBy(members, spentBy) / members.length || 0) },
    };
  });
}

describe.each([
  ["embedded", 1],
  ["embedded", 2],
  ["PostgreSQL", 3],
])("%s, seed %i", (database, seed) => {
  test("every table and every arm is what a plain script finds", {
    timeout: 120_000,
  }, async (context) => {
    const shop = await openShop(context, database);
    await shop.api.upsertPlacement("test", { arms: twoArms });
    const story = new Story();
    story.pages.push({ placement: "home", ...(await shop.show(undefined, ["a"])) });
    await play(shop, story, new Dice(seed), 300, async () => {
      const books = story.books();
      const figures = "clicks conversions revenue";
      const found = await shop.earnings(`total { lists shopRevenue } days { day ${figures} }
        placements { placement ${figures} } positions { position ${figures} } sources { source ${figures} }
        items { itemId revenue }`);
      const credited = books.lines.filter(({ page, kept }) => page && kept > 0);
      expect(credited.length).toBeGreaterThan(0);
      expect(found.total).toEqual({
        lists: books.pages.length,
        shopRevenue: cents(sumBy(books.lines, ({ kept }) => kept)),
      });
      expect(foundIn(found.days, "day")).toEqual(tableOf(books, ({ atMs }) => dayOf(atMs)));
      expect(foundIn(found.placements, "placement")).toEqual(
        tableOf(books, ({ page }) => page.placement),
      );
      expect(foundIn(found.positions, "position")).toEqual(
        tableOf(books, ({ position }) => position),
      );
      expect(foundIn(found.sources, "source")).toEqual(
        tableOf(books, ({ page, position }) => page.edges[position - 1].source),
      );
      const byItem = Object.entries(groupBy(credited, ({ itemId }) => productOf(itemId)));
      expect(
        Object.fromEntries(found.items.map(({ itemId, revenue }) => [itemId, revenue])),
      ).toEqual(
        Object.fromEntries(
          byItem.map(([id, lines]) => [id, cents(sumBy(lines, ({ kept }) => kept))]),
        ),
      );
      // The first is read from the sums, and the second from the logged pages.
      for (const sinceMs of [startMs, Math.floor((startMs + shop.time.nowMs) / 2)]) {
        const { arms } = await shop.report(
          "arms { arm users mixedUsers requests revenue clickRate { value } conversionRate { value } revenuePerUser { value } }",
          `(since: "${new Date(sinceMs).toISOString()}")`,
          "test",
        );
        expect(arms.slice(0, 2)).toEqual(armsOf(story, books, sinceMs));
      }
    });
  });
});
