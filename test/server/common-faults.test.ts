// Faults that are common in other systems, each by name.

import { describe, expect, test } from "vitest";
import { temporaryDatabase } from "../support/database.js";
import { startServer } from "../support/server.js";
import { stockAndTrain } from "../support/shop.js";

const db = await temporaryDatabase();
const { ids, userIds, seenBy } = await stockAndTrain(db, { items: 600, users: 200, epochs: 3 });
const api = await startServer(db);
const [userId] = userIds;
const unseen = ids.filter((id) => !seenBy(userId).includes(id));

async function semanticIds(ids) {
  const fields = ids.map((id, at) => `i${at}: item(id: "${id}") { semanticId }`);
  const items = Object.values(await api.ask(`{ ${fields.join(" ")} }`));
  return new Map(items.map(({ semanticId }, at) => [ids[at], semanticId]));
}
const codesOf = await semanticIds(ids);

describe.each(["BEAM", "EXHAUSTIVE", "AUTO"])("with %s", (strategy) => {
  async function recommend({ options, ...request }) {
    const page = await api.recommend({ userId, ...request, options: { strategy, ...options } });
    // A page must be full by the model's ranking, and not by popular items after it.
    if (page.model) expect(page.edges.filter(({ source }) => source !== "MODEL")).toEqual([]);
    return page;
  }
  const inside = async (...lists) => {
    for (const [at, include] of lists.entries()) await api.upsertSet(`set-${at}`, { include });
    return { constraintSets: lists.map((_, at) => `set-${at}`) };
  };

  test("an empty set gives an empty list, not an error and not the whole catalog", async () => {
    for (const request of [{ where: await inside([]) }, { where: { rule: "FALSE" } }]) {
      expect(await recommend(request)).toMatchObject({
        ids: [],
        eligibleCount: 0,
        hasNextPage: false,
      });
      expect((await recommend({ ...request, userId: null })).ids).toEqual([]);
    }
  });

  test("a user who has seen everything under their best prefixes still gets a full page", async () => {
    const options = { beamWidth: 10, rescore: false, levelWeights: [1, 0, 0] };
    const recentItemIds = ids.slice(0, 20);
    const best = await recommend({
      userId: null,
      recentItemIds,
      options: { ...options, includeSeen: true },
      first: 100,
    });
    // Other tests have added items.
    const codes = await semanticIds([...new Set([...ids, ...best.ids])]);
    const prefixes = new Set(best.ids.map((id) => codes.get(id)[0]));
    const seen = [...codes.keys()].filter((id) => prefixes.has(codes.get(id)[0]));
    // The model reads the last 20, so its best prefixes stay the same.
    await api.recordEvents(
      [...seen, ...recentItemIds].map((itemId) => ({ userId: strategy, itemId })),
    );
    const page = await recommend({ userId: strategy, options });
    expect(seen.length).toBeGreaterThanOrEqual(100);
    expect(new Set(page.ids.filter((id) => !seen.includes(id))).size).toBe(10);
  });

  test("codes that are each allowed at their level, but belong to different items, never form a result", async () => {
    const donorsOf = (target) =>
      codesOf
        .get(target)
        .map((code, level) =>
          unseen.find((id) => id !== target && codesOf.get(id)[level] === code),
        );
    // Together these have every code of one of the user's best items, which is not among them.
    const best = await recommend({ options: { rescore: false } });
    const donors = best.ids.map(donorsOf).find((found) => found.every(Boolean));
    const page = await recommend({ where: await inside(donors), options: { rescore: false } });
    expect(page.ids.sort()).toEqual([...new Set(donors)].sort());
  });

  test("two sets whose intersection is 3 items give those 3", async () => {
    const page = await recommend({ where: await inside(unseen.slice(0, 250), unseen.slice(247)) });
    expect(page.ids.sort()).toEqual(unseen.slice(247, 250).sort());
  });

  test.each([userId, "visitor"])(
    "an item deleted or out of stock is gone from the next page of a feed for %s",
    async (user) => {
      const rows = ["a", "b", "c", "d", "e", "f"].map((id) => ({
        id,
        title: id,
        attributes: { left: 1 },
      }));
      await api.upsertItems(rows);
      await api.upsertSet("available", { rule: "left > 0" });
      const request = { userId: user, where: { constraintSets: ["available"] } };
      const first = await recommend({ ...request, first: 2 });
      const [deleted, soldOut, ...rest] = (await recommend({ ...request, after: first.endCursor }))
        .ids;
      await api.deleteItems([deleted]);
      await api.upsertItems([{ id: soldOut, attributes: { left: 0 } }]);

      const next = await recommend({ ...request, first: 2, after: first.endCursor });
      expect(next).toMatchObject({ ids: rest, hasNextPage: false });
      expect(next.edges[0].source).toBe(user === "visitor" ? "POPULAR" : "MODEL");
      expect((await recommend(request)).ids).toEqual([...first.ids, ...rest]);
    },
  );

  test("a shirt whose M is sold out is not offered to someone who asks for M, though its L is in stock", async () => {
    await api.upsertItems([
      { id: "shirt", title: "Shirt", attributes: { stock: 5 } },
      { id: "shirt-m", parentId: "shirt", attributes: { size: "M", stock: 0 } },
      { id: "shirt-l", parentId: "shirt", attributes: { size: "L" } },
    ]);
    await api.upsertSet("stocked", { rule: "stock > 0" });
    const inSize = async (size) =>
      (
        await recommend({
          where: { constraintSets: ["stocked"], rule: "size = $size", variables: { size } },
        })
      ).ids;
    expect([await inSize("M"), await inSize("L")]).toEqual([[], ["shirt"]]);
    await api.upsertItems([{ id: "shirt-m", attributes: { stock: 1 } }]);
    expect(await inSize("M")).toEqual(["shirt"]);
  });

  test("a rule matches the same items in preview, saved and per request", async () => {
    const rule =
      "in_stock AND price BETWEEN 20 AND 60 AND NOT tags IN ('classic', 'compact') AND published < NOW - 200d";
    const preview = (await api.matches({ rule })).sort();
    expect(preview.length).toBeGreaterThan(20);
    expect((await api.upsertSet("saved", { rule })).constraintSet.size).toBe(preview.length);
    for (const where of [{ rule }, { constraintSets: ["saved"] }]) {
      expect(
        (await recommend({ where, first: 500, options: { includeSeen: true } })).ids.sort(),
      ).toEqual(preview);
    }
  });

  test("with beam width 1 and first: 100, there are still 100 results", async () => {
    expect(new Set((await recommend({ first: 100, options: { beamWidth: 1 } })).ids).size).toBe(
      100,
    );
  });
});

test("10,000 items with one title are all reachable, and a page holds no duplicates", async () => {
  const twins = Array.from({ length: 10_000 }, (_, at) => ({
    id: `twin-${at}`,
    title: "Classic Tent",
    attributes: { twin: at },
  }));
  await api.upsertItems(twins.slice(0, 5000));
  await api.upsertItems(twins.slice(5000));
  const request = { userId, options: { strategy: "BEAM" }, first: 500 };
  const reached = [];
  // A feed ends at 2,000 items, so each of five leaves out what the earlier ones reached.
  for (let feed = 0; feed < 5; feed++) {
    const where = { rule: "twin >= 0", exclude: [...reached] };
    for (let page = { hasNextPage: true }; page.hasNextPage; reached.push(...page.ids)) {
      page = await api.recommend({ ...request, where, after: page.endCursor });
      expect(page.edges.at(-1).source).toBe("MODEL");
    }
    expect(reached).toHaveLength(2000 * (feed + 1));
  }
  expect(reached.sort()).toEqual(twins.map(({ id }) => id).sort());
  expect((await api.recommend({ ...request, where: { rule: "twin = 7777" } })).ids).toEqual([
    "twin-7777",
  ]);
});
