// Promises 1 to 4 under random writes, clock steps and restarts, against a naive oracle.

import { expect, test } from "vitest";
import { Dice } from "../../src/demo/dice.js";
import { temporaryDatabase } from "../support/database.js";
import { RandomShop } from "./random-shop.js";

const strategies = ["BEAM", "EXHAUSTIVE", "AUTO"];
const asSent = (where) => ({ ...where, rule: where.rule?.text });

/** Reads a feed's next page. Gives the feed as it then stands, or nothing at its end. */
async function checkPage({ api, oracle, dice }, { feed, shown = [], after }, tally) {
  const first = dice.pick([1, 5, 10, 40, 300]);
  const page = await api.recommend({ ...feed, where: asSent(feed.where), first, after });
  const eligible = oracle.eligible(feed);
  const left = eligible.filter((id) => !shown.includes(id));
  const source = oracle.historyOf(feed).length > 0 ? "MODEL" : "POPULAR";

  expect(
    page.ids.filter((id) => !left.includes(id)),
    "forbidden or repeated",
  ).toEqual([]);
  expect(new Set(page.ids).size, "distinct items").toBe(Math.min(first, left.length));
  expect(page).toMatchObject({
    eligibleCount: eligible.length,
    hasNextPage: first < left.length,
    edges: [...new Set(page.ids)].map((_, at) => ({ source, rank: shown.length + at + 1 })),
  });
  tally[source] += page.ids.length;
  tally.laterPages += shown.length > 0;
  if (page.hasNextPage)
    return { feed, shown: [...shown, ...page.ids], after: page.endCursor, latest: page.ids };
}

async function checkPreview(shop) {
  const where = shop.someFilter();
  expect((await shop.api.matches(asSent(where))).sort()).toEqual(
    shop.oracle.matching(where).sort(),
  );
}

async function checkSizes({ api, oracle }) {
  const { constraintSets } = await api.ask("{ constraintSets { nodes { id size } } }");
  const sizeOf = (id) => ({ id, size: oracle.matching({ constraintSets: [id] }).length });
  expect(constraintSets.nodes).toEqual([...oracle.sets.keys()].sort().map(sizeOf));
}

async function checkExplanation(shop) {
  const feed = shop.someFeed("AUTO");
  const id = shop.oracle.listedAs(shop.someIds(1)[0]) ?? "unknown";
  const { explainItem } = await shop.api.ask(
    `query ($id: ID!, $userId: ID, $recentItemIds: [ID!], $where: ItemFilter, $options: RecommendationOptions) {
      explainItem(id: $id, userId: $userId, recentItemIds: $recentItemIds, where: $where, options: $options) { eligible }
    }`,
    { id, ...feed, where: asSent(feed.where) },
  );
  expect(explainItem.eligible).toBe(shop.oracle.eligible(feed).includes(id));
}

test.each([1, 2, 3])(
  "every page is full, allowed and new, with seed %i",
  { timeout: 300_000 },
  async (seed) => {
    const shop = new RandomShop(await temporaryDatabase(), new Dice(seed));
    await shop.open();
    const open = {};
    const tally = { MODEL: 0, POPULAR: 0, laterPages: 0 };
    for (let step = 0; step < 130; step++) {
      await shop.step();
      if (step % 3 > 0) await checkSizes(shop);
      await checkPreview(shop);
      await checkExplanation(shop);
      for (const strategy of strategies) {
        const goesOn = open[strategy] && shop.isValid(open[strategy].feed.where);
        open[strategy] = await checkPage(
          shop,
          goesOn ? open[strategy] : { feed: shop.someFeed(strategy) },
          tally,
        );
      }
      const fresh = await checkPage(shop, { feed: shop.someFeed("BEAM") }, tally);
      shop.hotIds = [fresh, ...Object.values(open)].flatMap(
        (feed) => feed?.latest.slice(0, 5) ?? [],
      );
    }
    await shop.api.close();
    // A run in which nothing was eligible would prove nothing.
    expect(Math.min(tally.MODEL / 10, tally.POPULAR, tally.laterPages)).toBeGreaterThan(100);
  },
);
