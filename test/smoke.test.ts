// One short path through a real database, a trained model and a server. It is the only such test in
// the quick tier, so keep it short.

import { expect, test } from "vitest";
import { temporaryDatabase } from "./support/database.js";
import { startServer } from "./support/server.js";
import { stockAndTrain } from "./support/shop.js";

const db = await temporaryDatabase();
const { ids, userIds, model } = await stockAndTrain(db);
const api = await startServer(db);
const [userId] = userIds;

test("the model fills two pages, and no item is on both", async () => {
  const first = await api.recommend({ userId });
  const second = await api.recommend({ userId, after: first.endCursor });
  expect(first.model.id).toBe(model.id);
  expect(new Set([...first.ids, ...second.ids]).size).toBe(20);
});

test("the next list obeys a new item, a constraint set and a block", async () => {
  await api.upsertItems([{ id: "new", title: "New" }]);
  await api.upsertSet("sale", { rule: "id = 'new'", include: ids.slice(0, 2) });
  await api.block([ids[0]]);
  const list = await api.recommend({ where: { constraintSets: ["sale"] } });
  expect(list.ids.toSorted()).toEqual([ids[1], "new"].sort());
});

test("a key may do only what its scopes allow", async () => {
  const shopper = api.as((await api.createKey(["RECOMMEND"])).secret);
  expect((await shopper.recommend({})).ids).toHaveLength(10);
  expect(await shopper.failure('mutation { deleteItems(ids: ["new"]) { count } }')).toBe(
    "FORBIDDEN: Mutation.deleteItems needs a key with the scope WRITE_CATALOG.",
  );
});
