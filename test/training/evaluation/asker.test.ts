import { expect, test, vi } from "vitest";
import { upsertItems } from "../../../src/store/catalog/items.js";
import { recordEvents } from "../../../src/store/events/record.js";
import { readTrainingData } from "../../../src/store/models/training-data.js";
import { Asker } from "../../../src/training/evaluation/asker.js";
import { serveOnSplit } from "../../../src/training/evaluation/served-model.js";
import { splitEvents } from "../../../src/training/evaluation/split.js";
import { temporaryDatabase } from "../../support/database.js";

test("each user is asked with the counts of their own time, and with none from later users", async () => {
  const db = await temporaryDatabase();
  const years = [2001, 2002, 2003];
  const events = years.flatMap((year) =>
    [1, 2, 3].map((day) => ({
      userId: `user-${year}`,
      itemId: `${year}-${day}`,
      type: "view",
      occurredAt: new Date(Date.UTC(year, 0, day)),
    })),
  );
  await upsertItems(
    db,
    events.map(({ itemId }) => ({ id: itemId })),
  );
  await recordEvents(db, events);
  const data = await readTrainingData(db);
  const split = splitEvents(data.histories, "leave-one-out", "test");
  const newest = new Set();
  await serveOnSplit(
    db,
    { kind: "generative", settings: { epochs: 1 } },
    data,
    split,
    {},
    async (shop) => {
      const countsAt = shop.countsAt.bind(shop);
      vi.spyOn(shop, "countsAt").mockImplementation((look) => {
        newest.add(shop.givenEvents.itemIds.toSorted().at(-1));
        return countsAt(look);
      });
      await new Asker(shop, data, split).listerFor({})(split.cases, { cases: split.cases });
    },
  );
  expect([...newest]).toEqual(["2001-2", "2002-2", "2003-2"]);
});
