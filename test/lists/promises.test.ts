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
  const id = shop.oracle.rootOf(shop.someIds(1)[0]) ?? "unknown";
  const { explainItem } = await shop.api.ask(
    `query ($id: ID!, $userId: ID, $recentItemIds: [ID!], $where: ItemFilter, $options: RecommendationOptions) {
      explainItem(id: $id, userId: $userId, recentItemIds: $recentItemIds, where: $where, options: $options) { eligible }
    }`,
    { id, ...feed, where: asSent(feed.where) },
  );
  expect(explainItem.eligible).toBe(shop.oracle.eligible(feed).includes(id));
}

test.each([1, 2])(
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

/** The placement holds the feed's filter and options, so the oracle's answer is the same. */
async function placeAtRandom(shop, feed) {
  const { dice, oracle, api } = shop;
  const setIds = [...oracle.sets.keys()];
  const some = (most, make) => Array.from({ length: Math.floor(dice.between(0, most + 1)) }, make);
  const eligible = oracle.eligible(feed);
  const layout = {
    quotas: setIds.length
      ? some(2, () => ({
          constraintSet: dice.pick(setIds),
          count: dice.pick([1, 2]),
          every: dice.pick([4, 10]),
        }))
      : [],
    boosts: setIds.length
      ? some(2, () => ({ constraintSet: dice.pick(setIds), factor: dice.pick([0.2, 5]) }))
      : [],
    pins: some(4, (_, at) => ({
      itemId: dice.pick([...shop.someIds(2), ...eligible.slice(0, 3), "i0"]),
      position: 1 + 3 * at + dice.pick([0, 1, 2]),
    })),
    caps: some(1, () => ({ attribute: "brand", most: dice.pick([1, 3, 20]) })),
  };
  const { userErrors } = await api.upsertPlacement("home", {
    ...layout,
    where: asSent(feed.where),
    options: feed.options,
  });
  expect(userErrors).toEqual([]);
  return layout;
}

test.each([4, 5])(
  "quotas, pins, boosts and caps break no promise on any page, with seed %i",
  { timeout: 300_000 },
  async (seed) => {
    const shop = new RandomShop(await temporaryDatabase(), new Dice(seed));
    await shop.open();
    const { oracle, dice } = shop;
    const tally = { PINNED: 0, quota: 0, capped: 0, relaxed: 0, laterPages: 0 };
    // A random shop can allow almost nothing for a while.
    const isThin = () => Math.min(...Object.values(tally)) <= 5;
    for (let round = 0; round < (isThin() ? 300 : 40); round++) {
      const feed = shop.someFeed(dice.pick(strategies));
      const { caps, pins } = await placeAtRandom(shop, feed);
      for (let [shown, after, hasNextPage] = [[], null, true]; hasNextPage; ) {
        const first = dice.pick([1, 5, 10, 40, 100]);
        const page = await shop.api.recommend({
          userId: feed.userId,
          recentItemIds: feed.recentItemIds,
          placement: "home",
          first,
          after,
        });
        const left = oracle.eligible(feed).filter((id) => !shown.includes(id));
        expect(
          page.ids.filter((id) => !left.includes(id)),
          "forbidden or repeated",
        ).toEqual([]);
        expect([page.ids.length, new Set(page.ids).size, page.hasNextPage]).toEqual([
          ...Array(2).fill(Math.min(first, left.length)),
          first < left.length,
        ]);

        const pinned = page.edges
          .filter(({ source }) => source === "PINNED")
          .map(({ node }) => node.id);
        expect(
          pinned.filter((id) => !pins.some(({ itemId }) => oracle.rootOf(itemId) === id)),
        ).toEqual([]);
        for (const { most } of caps) {
          const offers = oracle.offersFor(feed);
          const brandsOf = (id) => offers.get(id).flatMap(({ brand }) => brand ?? []);
          const shareOf = (brand) => page.ids.filter((id) => brandsOf(id).includes(brand)).length;
          const countOf = (id) => Math.max(0, ...brandsOf(id).map(shareOf));
          const isRelaxed = page.ids.some((id) => countOf(id) > most && !pinned.includes(id));
          if (isRelaxed)
            expect(
              left.filter((id) => !page.ids.includes(id) && countOf(id) < most),
              "would have fitted the cap",
            ).toEqual([]);
          tally[isRelaxed ? "relaxed" : "capped"]++;
        }
        tally.PINNED += pinned.length;
        tally.quota += page.edges.filter(({ quota }) => quota).length;
        tally.laterPages += shown.length > 0;
        [shown, after, hasNextPage] = [[...shown, ...page.ids], page.endCursor, page.hasNextPage];
        shop.hotIds = left.slice(0, 20);
        await dice.pick([
          () => shop.editItems(4),
          () => shop.deleteItems(),
          () => shop.toggleBlock(),
          () => shop.editSet(),
          () => shop.recordEvents(),
          () => shop.stepClock(),
        ])();
      }
      await shop.api.mutate("deletePlacement", { id: ["ID!", "home"] });
      await shop.step();
    }
    await shop.api.close();
    expect(Math.min(...Object.values(tally)), JSON.stringify(tally)).toBeGreaterThan(5);
  },
);
