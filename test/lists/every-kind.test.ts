// Promises 1 to 4 for the lists beside `recommendations`, under random writes, tokens and placements,
// against a naive oracle.

import { expect, test } from "vitest";
import { Dice } from "../../src/demo/dice.js";
import { temporaryDatabase } from "../support/database.js";
import { askList, order } from "../support/lists.js";
import { RandomShop } from "./random-shop.js";

/** What is typed, and the word of the random items that it means. */
const meanings = {
  lipsticks: "lipstick",
  polsih: "polish",
  ess: "essie",
  vegan: "vegan",
  red: "red",
  xyzzy: "xyzzy",
};
const explainedAs = {
  boughtTogether: "BOUGHT_TOGETHER",
  buyAgain: "BUY_AGAIN",
  popular: "POPULAR",
  rank: "RANK",
  search: "SEARCH",
};
const asSent = (where) => ({ ...where, rule: where.rule?.text });

class OrderingShop extends RandomShop {
  bought = new Map();

  /** `history` is how many orders come before the first training. A ranker needs several hundred. */
  constructor(db, dice, history) {
    super(db, dice);
    this.due = history;
  }

  async recordEvents() {
    await super.recordEvents();
    const { dice, bought } = this;
    const others = Array.from({ length: this.due }, (_, at) => `b${at % 100}`);
    this.due = 0;
    const userIds = [dice.pick(["u0", "u1"]), ...others];
    const events = userIds.flatMap((userId) => {
      const ids = [...new Set([...this.someIds(5), dice.pick(["i20", "i21"]), "i22"])];
      bought.set(userId, [...(bought.get(userId) ?? []), ...ids]);
      return order(userId, ids);
    });
    expect((await this.api.recordEvents(events)).count).toBe(events.length);
  }

  /** One training is enough here. */
  restart(withNewModel) {
    const isFirst = !this.isTrained;
    this.isTrained = true;
    return super.restart(withNewModel && isFirst);
  }

  someList(field) {
    const { dice } = this;
    const own = {
      boughtTogether: () => ({ itemIds: [...this.someIds(3), dice.pick(["i20", "unknown"])] }),
      buyAgain: () => ({}),
      popular: () => ({ by: dice.pick(["BOUGHT", "VIEWED", "RISING"]) }),
      rank: () => ({ itemIds: this.someIds(200) }),
      search: () => ({ text: dice.pick(Object.keys(meanings)) }),
    };
    return {
      field,
      args: { userId: dice.pick(["u0", "u1", "u2", "visitor"]), ...own[field]() },
      where: this.someFilter(),
      options: { strategy: dice.pick(["AUTO", "BEAM"]) },
      way: dice.pick(["request", "placement", "token"]),
    };
  }

  /** What the list may hold, over all its pages. */
  allowedIn({ field, args: { userId, itemIds = [], text }, where }) {
    const { oracle } = this;
    const listed = (ids) => ids.map((id) => oracle.rootOf(id));
    const anchorId = field === "boughtTogether" && new Set(itemIds).size === 1 ? itemIds[0] : null;
    const user = oracle.users.get(userId);
    const offers = oracle.offersByItem(where, { isEnforced: true, user, anchorId });
    const hasWord = ({ id }) => {
      const { title, brand, tags } = oracle.items.get(id);
      return [title, brand, tags].join().toLowerCase().split(/\W/).includes(meanings[text]);
    };
    const belongs = {
      boughtTogether: (id) => !listed(itemIds).includes(id),
      buyAgain: (id) => listed(this.bought.get(userId) ?? []).includes(id),
      popular: () => true,
      rank: (id) => listed(itemIds).includes(id),
      search: (id) => [{ id }, ...offers.get(id)].some(hasWord),
    };
    return [...offers.keys()].filter(belongs[field]);
  }

  /** Gives the filter by the request itself, by a placement with a random layout, or by a token. */
  async callerOf({ field, args, where, options, way }) {
    const { api, dice, oracle } = this;
    if (way === "token" && !where.rule?.text.includes("$anchor")) {
      const { token } = await api.createToken({
        userId: args.userId,
        where: asSent(where),
        expiresInSeconds: 86_400,
      });
      return [api.as(token), args];
    }
    if (way !== "placement") return [api, { ...args, where: asSent(where), options }];
    const sets = [...oracle.sets.keys()].filter(() => dice.chance(0.4));
    const { userErrors } = await api.upsertPlacement("list", {
      where: asSent(where),
      options,
      quotas: sets.slice(0, 1).map((constraintSet) => ({ constraintSet, count: 1, every: 4 })),
      boosts: sets.slice(1).map((constraintSet) => ({ constraintSet, factor: 5 })),
      pins: this.someIds(3).map((itemId, at) => ({ itemId, position: 1 + 2 * at })),
      caps: dice.chance(0.5) ? [{ attribute: "brand", most: 2 }] : [],
    });
    expect(userErrors, field).toEqual([]);
    return [api, { ...args, placement: "list" }];
  }
}

async function checkPages(shop, list, tally) {
  const { dice } = shop;
  const [caller, args] = await shop.callerOf(list);
  const shown = [];
  for (let page = { hasNextPage: true }; page.hasNextPage; shown.push(...page.ids)) {
    const asked = { ...args, first: dice.pick([3, 10, 40, 200]), after: page.endCursor };
    page = await askList(caller, list.field, asked);
    const allowed = shop.allowedIn(list);
    const left = allowed.filter((id) => !shown.includes(id));
    const what = JSON.stringify([list.field, asked]);
    expect(
      page.ids.filter((id) => !left.includes(id)),
      `forbidden or repeated in ${what}`,
    ).toEqual([]);
    expect([new Set(page.ids).size, page.eligibleCount, page.hasNextPage], what).toEqual([
      Math.min(asked.first, left.length),
      allowed.length,
      asked.first < left.length,
    ]);
    if (args.itemIds) {
      const itemIds = [...args.itemIds.toReversed(), args.itemIds[0]];
      const reordered = await askList(caller, list.field, { ...asked, itemIds });
      expect(reordered, `the order of the IDs in ${what}`).toEqual(page);
    }
    for (const name of [list.field, list.way, ...page.sources, shown.length > 0 && "later pages"])
      if (name && page.ids.length > 0) tally.add(name);
    shop.hotIds = left.slice(0, 20);
    const writes = ["editItems", "deleteItems", "toggleBlock", "editSet", "stepClock"];
    await shop[dice.pick(writes)](4);
  }
  await shop.api.mutate("deletePlacement", { id: ["ID!", "list"] });
}

async function checkExplanation(shop, list) {
  const id = shop.oracle.rootOf(shop.someIds(1)[0]) ?? "unknown";
  const { explainItem } = await shop.api.ask(
    `query ($id: ID!, $list: ListKind, $userId: ID, $itemIds: [ID!], $text: String, $by: Popularity, $where: ItemFilter) {
      explainItem(id: $id, list: $list, userId: $userId, itemIds: $itemIds, text: $text, by: $by, where: $where, first: 500) { outcome }
    }`,
    { id, list: explainedAs[list.field], ...list.args, where: asSent(list.where) },
  );
  expect(explainItem.outcome === "SHOWN").toBe(shop.allowedIn(list).includes(id));
}

test.each([
  [1, 20, "COUNTS"],
  [2, 800, "MODEL"],
])(
  "every page of every kind of list is full, allowed and new, with seed %i and %i orders",
  { timeout: 300_000 },
  async (seed, orders, source) => {
    const shop = new OrderingShop(await temporaryDatabase(), new Dice(seed), orders);
    await shop.open();
    const tally = new Set();
    for (let round = 0; round < 12; round++) {
      for (const field of Object.keys(explainedAs)) {
        await shop.step();
        const list = shop.someList(field);
        await checkExplanation(shop, list);
        await checkPages(shop, list, tally);
      }
    }
    await shop.api.close();
    // A run in which nothing was eligible would prove nothing.
    const ways = ["request", "placement", "token", "later pages"];
    const sources = [source, "POPULAR", "PINNED"];
    expect([...tally]).toEqual(
      expect.arrayContaining([...Object.keys(explainedAs), ...ways, ...sources]),
    );
  },
);
