import { expect, test } from "vitest";
import { temporaryDatabase } from "../support/database.js";
import { startServer } from "../support/server.js";

test("two shops in one process share no items, blocks, popularity or cursors", async () => {
  const [one, other] = [
    await startServer(await temporaryDatabase()),
    await startServer(await temporaryDatabase()),
  ];
  // The same numbers and versions stand for different things in each.
  await one.upsertItems(["a", "b", "c"].map((id) => ({ id })));
  await other.upsertItems(["c", "d", "a"].map((id) => ({ id })));
  await one.block(["a"]);
  await other.block(["d"]);
  await other.recordEvents([{ userId: "u", itemId: "a", type: "view" }]);
  expect((await one.recommend({})).ids).toEqual(["b", "c"]);
  expect((await other.recommend({})).ids).toEqual(["a", "c"]);

  const { recommendations } = await one.ask(
    "{ recommendations(first: 1) { pageInfo { endCursor } } }",
  );
  await expect(
    other.ask(
      `{ recommendations(after: "${recommendations.pageInfo.endCursor}") { nodes { id } } }`,
    ),
  ).rejects.toThrow("The cursor is damaged");
});
