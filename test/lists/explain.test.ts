// "Why is it not shown?" names the step of the pipeline at which an item fell out.

import { describe, expect, test } from "vitest";
import { temporaryDatabase } from "../support/database.js";
import { startServer } from "../support/server.js";
import { stockAndTrain } from "../support/shop.js";

const explainer = (api) => async (id, rest) =>
  (await api.ask(`{ explainItem(id: "${id}", ${rest}) { outcome rank message eligible } }`))
    .explainItem;

async function place(api, definition) {
  expect(
    (
      await api.upsertPlacement("home", {
        pins: [],
        quotas: [],
        boosts: [],
        caps: [],
        ...definition,
      })
    ).userErrors,
  ).toEqual([]);
}

describe("with no model, where a list is in the order of the items", async () => {
  const api = await startServer(await temporaryDatabase());
  const explain = (id, rest = "") => explainer(api)(id, `placement: "home", first: 3 ${rest}`);
  const brands = { a: "x", b: "x", c: "y", d: "z", e: "w", f: "v" };
  await api.upsertItems(
    Object.entries(brands).map(([id, brand]) => ({ id, attributes: { brand } })),
  );
  await api.upsertSet("late", { rule: 'id = "f"' });
  const kept = (outcome, message) => ({ outcome, rank: null, message, eligible: true });

  test("an item that is shown has its rank and its source", async () => {
    await place(api, {
      pins: [{ itemId: "e", position: 1 }],
      quotas: [{ constraintSet: "late", count: 1, every: 3 }],
    });
    expect(await Promise.all(["e", "f", "a"].map((id) => explain(id)))).toEqual(
      [
        "It is shown at rank 1. It came from a pin.",
        'It is shown at rank 2, for the quota of the set "late". It came from popularity.',
        "It is shown at rank 3. It came from popularity.",
      ].map((message, at) => ({ outcome: "SHOWN", rank: at + 1, message, eligible: true })),
    );
    expect(await explain("b")).toEqual(
      kept(
        "DISPLACED",
        'It would be shown at rank 2, but is displaced by a pin and the quota of the set "late".',
      ),
    );
  });

  test("a filter and a mask are told apart", async () => {
    await place(api, {});
    expect(await explain("a", `where: { rule: "brand = 'y'" }`)).toMatchObject({
      outcome: "FILTERED",
      eligible: false,
    });
    expect(await explain("gone")).toMatchObject({
      outcome: "FILTERED",
      message: 'There is no item "gone".',
    });
    expect(await explain("a", 'recentItemIds: ["a"]')).toEqual({
      outcome: "MASKED",
      rank: null,
      message: "It has been seen. includeSeen lets it in.",
      eligible: false,
    });
  });

  test("a cap is named for the item that it removed, and not for one that was never reached", async () => {
    await place(api, { caps: [{ attribute: "brand", most: 1 }] });
    expect(await explain("b")).toEqual(
      kept(
        "CAPPED",
        "It ranks high enough, but a page may hold only 1 item with the same brand, and others have that room.",
      ),
    );
    expect(await explain("e")).toEqual(
      kept(
        "RANKED_TOO_LOW",
        "It may be shown, but ranks below the first 3. It was a candidate, from popularity.",
      ),
    );
  });

  test("a pin of an item that would be shown anyway displaces nothing", async () => {
    await place(api, {
      pins: [
        { itemId: "c", position: 1 },
        { itemId: "a", position: 5 },
      ],
    });
    expect(await explain("e")).toMatchObject({ outcome: "RANKED_TOO_LOW" });
    expect(await explain("a")).toEqual(
      kept("DISPLACED", "It is pinned at position 5, which is past the first 3."),
    );
  });

  test("a boost is named for the item that it pushed off the page", async () => {
    await place(api, { boosts: [{ constraintSet: "late", factor: 4 }] });
    expect(await explain("c")).toEqual(
      kept(
        "DISPLACED",
        'It would be shown at rank 3, but is displaced by the boost of the set "late".',
      ),
    );
  });
});

test("with a model, every item's outcome agrees with the lists that are served", async () => {
  const db = await temporaryDatabase();
  const { ids, userIds } = await stockAndTrain(db);
  const api = await startServer(db);
  const outcomes = new Set();
  await place(api, {
    pins: [{ itemId: ids[3], position: 2 }],
    caps: [{ attribute: "brand", most: 1 }],
  });
  for (const userId of userIds.slice(0, 3)) {
    const page = (await api.recommend({ userId, placement: "home" })).ids;
    const plain = (await api.recommend({ userId })).ids;
    for (const id of new Set([...page, ...plain, ...ids.slice(0, 10)])) {
      const { outcome, rank } = await explainer(api)(id, `userId: "${userId}", placement: "home"`);
      expect(rank).toBe(page.indexOf(id) + 1 || null);
      if (plain.includes(id)) expect(["SHOWN", "CAPPED", "DISPLACED"]).toContain(outcome);
      else expect(outcome).not.toBe("DISPLACED");
      outcomes.add(outcome);
    }
  }
  expect([...outcomes]).toEqual(expect.arrayContaining(["SHOWN", "CAPPED", "RANKED_TOO_LOW"]));
});
