import { range } from "es-toolkit/math";
import { expect, test, vi } from "vitest";
import { makeList } from "../../src/lists/make-list.js";
import { readModelFile } from "../../src/models/model-file.js";
import { openService } from "../../src/server/service.js";
import { Shop } from "../../src/shop/shop.js";
import { addAliases } from "../../src/store/catalog/aliases.js";
import { deleteItems, upsertItems } from "../../src/store/catalog/items.js";
import { recordEvents } from "../../src/store/events/record.js";
import { readModelBytes } from "../../src/store/models/models.js";
import { readItems, scanOtherItems } from "../../src/store/models/training-items.js";
import { Random } from "../../src/tensor/random.js";
import { bytesToTrain } from "../../src/training/room.js";
import { trainModel } from "../../src/training/train-model.js";
import { temporaryDatabase } from "../support/database.js";
import { visitsInTurn } from "../support/visits.js";

const opened = await temporaryDatabase();
const db = { ...opened, limits: { ...opened.limits, learnedItems: 42 } };
const random = new Random(1);
const shelves = ["kettle", "saddle", "violin", "trowel"];
const titleOf = (at) => `${shelves[at % 4]} model ${at % 7}`;
const [wanted, rest] = [
  range(40).map((at) => `wanted-${at}`),
  range(2_500).map((at) => `rest-${at}`),
];
const visit = visitsInTurn();

await upsertItems(db, [
  ...rest.map((id, at) => ({ id, title: titleOf(at) })),
  ...wanted.map((id, at) => ({ id, title: titleOf(at) })),
  { id: "small", parentId: "rest-5" },
  { id: "large", parentId: "rest-6" },
]);
await addAliases(db, [{ id: "large", alias: "L" }]);
const onShelf = (shelf) => range(5).map(() => wanted[4 * random.below(10) + shelf]);
await recordEvents(db, [
  ...range(600).flatMap((user) => visit(`user-${user}`, onShelf(user % 4))),
  ...visit("other", ["small", "L", "small", "L", "rest-7"]),
]);

test("the items with most events are learned from, counting those of variants and aliases", async () => {
  const { data, rowOf } = await readItems(db, 42);
  expect(data.ids).toEqual(["rest-5", "rest-6", ...wanted]);
  expect(["small", "L", "rest-7", "unknown"].map(rowOf)).toEqual([0, 1, undefined, undefined]);
  expect(data.otherCount).toBe(2_498);

  await upsertItems(db, [{ id: "rest-0", title: "Renamed" }, { id: "later" }]);
  await deleteItems(db, ["rest-1"]);
  const others = [];
  for await (const page of scanOtherItems(db, data)) others.push(...page.itemNumbers);
  expect(others).toEqual(range(2, 2_500).filter((item) => item !== 5 && item !== 6));
});

test("the others get what a new item would, are recommended by their content, and outlast a continued training", async () => {
  const settings = { epochs: 10, batchSize: 64 };
  const first = await trainModel(db, { kind: "generative", settings, activate: true });
  const { itemNumbers, model } = readModelFile(await readModelBytes(db, first));
  expect([itemNumbers.length, model.learned.scales.length]).toEqual([2_540, 42]);

  await upsertItems(db, [{ id: "twin", title: titleOf(2_402) }]);
  await recordEvents(
    db,
    range(50).flatMap((user) => visit(`late-${user}`, onShelf(user % 4))),
  );
  const shop = await Shop.open(db);
  const { items } = shop.constraints;
  const continued = { kind: "generative", settings: { continueFrom: first.id }, activate: false };
  for (const { id } of [first, await trainModel(db, continued)]) {
    const { entries } = await makeList(shop, {
      first: 10,
      recentItemIds: ["wanted-2", "wanted-6"],
      where: { exclude: [...wanted, "twin", "rest-5", "rest-6"] },
      options: { model: id, rescore: false, strategy: "BEAM" },
    });
    const shelvesOfList = entries.map(({ item }) => titleOf(item).split(" ")[0]);
    expect(shelvesOfList).toEqual(Array(10).fill("violin"));
    const [own, twins] = await shop.models.use(id, ({ client }) =>
      client.threads.onAny("semanticIds", items.rootsOf(["rest-2402", "twin"])),
    );
    expect(own).toEqual(twins);
  }
  await shop.close();
});

test("a training that would not fit in memory is refused before it reads anything", async () => {
  const limit = vi.spyOn(process, "constrainedMemory").mockReturnValue(2 ** 28);
  await expect(
    trainModel(db, { kind: "generative", settings: {}, activate: false }),
  ).rejects.toThrow(
    /^A training on \d+ items and \d+ events needs about 0.5 GB of memory, and this machine has 0.3 GB. .* ESPALIER_MAX_LEARNED_ITEMS/,
  );
  limit.mockRestore();
});

test.each([
  [12_000, 60_000, 1.41],
  [12_101, 198_502, 1.6],
  [100_000, 500_000, 2.95],
  [1e6, 5e6, 7.5],
  [1e7, 5e6, 7.2],
])(
  "%i items and %i events are foreseen within a tenth of their measured %f GB",
  (items, events, peak) => {
    const ratio = bytesToTrain(items, Math.min(items, 1e6), events) / 2 ** 30 / peak;
    expect(Math.abs(ratio - 1)).toBeLessThan(0.1);
  },
);

test("a server that would not fit is refused too, counting its model", async () => {
  const limit = vi.spyOn(process, "constrainedMemory").mockReturnValue(400.1e6);
  await expect(openService(db, {})).rejects.toThrow(
    /^A server of \d+ items with the active model needs about 0.4 GB of memory/,
  );
  limit.mockRestore();
});
