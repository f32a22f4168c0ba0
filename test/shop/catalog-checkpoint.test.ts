import { expect, test } from "vitest";
import { Column } from "../../src/constraints/column.js";
import { catalogLayout, catalogRecipes } from "../../src/constraints/frozen.js";
import { numbersIn } from "../../src/engine/bitmap.js";
import { startDuties } from "../../src/jobs/duties.js";
import { serveList } from "../../src/lists/serve.js";
import { LiveCatalog, makeCheckpoint } from "../../src/shop/live-catalog.js";
import { Shop } from "../../src/shop/shop.js";
import { blockItems } from "../../src/store/catalog/blocks.js";
import { claimCheckpoint, findCheckpoint } from "../../src/store/catalog/checkpoints.js";
import { upsertSet } from "../../src/store/catalog/constraint-sets.js";
import { deleteItems, upsertItems } from "../../src/store/catalog/items.js";
import { trimChangeLog } from "../../src/store/database/change-log.js";
import { Random } from "../../src/tensor/random.js";
import { temporaryDatabase } from "../support/database.js";
import { frozenAndThawed } from "../support/freezing.js";

const opened = await temporaryDatabase();
const db = {
  ...opened,
  limits: { ...opened.limits, changeLogLength: 2, itemsWithoutCheckpoint: 100 },
};
const random = new Random(3);
const itemOf = (number) => ({
  id: `é-${number}`,
  parentId: number % 10 === 9 ? `é-${number - 1}` : undefined,
  title: `Mug ${random.below(1_000)}`,
  listed: random.chance(0.9),
  attributes: {
    // Long enough to overflow its dictionary, so that the checkpoint takes several chunks.
    care: `${"glazed ".repeat(950)}${number}`,
    price: random.below(50),
    tags: ["a", "b", "ü"].filter(() => random.chance(0.5)),
    stock: { berlin: random.below(3) },
    arrives: `2020-01-0${1 + random.below(9)}`,
  },
});
const rules = [
  "price < 20",
  "'ü' IN tags",
  "stock['berlin'] > 0",
  "stock IS NOT NULL",
  "arrives > '2020-01-05'",
  "title = 'Mug 7' OR id = 'é-18'",
  "SET('cheap')",
];

async function changeSome() {
  const some = () => Array.from(random.sample(1_210, 8));
  await upsertItems(db, some().map(itemOf));
  await deleteItems(
    db,
    some().map((number) => `é-${number}`),
  );
  await blockItems(
    db,
    some().map((number) => `é-${number}`),
    "Recall",
  );
}

/** All that lists can tell of a catalog. */
async function readThrough(database) {
  const catalog = await LiveCatalog.open(database);
  const startedFrom = catalog.start?.version;
  await catalog.readWhole(database);
  const { constraints, stamp, rewordedVersion } = catalog;
  const passing = rules.map((rule) =>
    Array.from(
      numbersIn(constraints.eligible(constraints.bind({ rule, isEnforced: true })).items),
      (item) => constraints.items.idOf(item),
    ),
  );
  const numbers = Array.from({ length: 1_210 }, (_, at) => constraints.items.numberOf(`é-${at}`));
  return {
    startedFrom,
    facts: { version: constraints.version, stamp, rewordedVersion, passing, numbers },
  };
}

async function readWithNoCheckpoint() {
  await db.pool.query(`UPDATE "Checkpoint" SET layout = 'other ' || layout`);
  const { startedFrom, facts } = await readThrough(db);
  await db.pool.query(`UPDATE "Checkpoint" SET layout = substr(layout, 7)`);
  expect(startedFrom).toBeUndefined();
  return facts;
}

const makeOlder = () =>
  db.pool.query(`UPDATE "Checkpoint" SET "createdAt" = now() - interval '2 hours'`);
const claim = () => claimCheckpoint(db, catalogLayout());

test("a small catalog gets no checkpoint, and a large one gets one at a time", async () => {
  await upsertItems(
    db,
    Array.from({ length: 100 }, (_, at) => itemOf(at)),
  );
  expect(await claim()).toBeUndefined();
  await upsertItems(
    db,
    Array.from({ length: 1_200 }, (_, at) => itemOf(at)),
  );
  await upsertSet(db, "cheap", { rule: "price < 5", include: ["é-3"] });
  await changeSome();
  const id = await claim();
  expect(await claim()).toBeUndefined();
  expect((await readThrough(db)).startedFrom).toBeUndefined();
  await makeCheckpoint(db, id);
  expect(await db.prisma.checkpointChunk.count()).toBeGreaterThan(1);
});

test("a checkpoint and the log since give the catalog that reading every item does", async () => {
  const { version } = await findCheckpoint(db, catalogLayout());
  for (let round = 0; round < 3; round++) {
    const { startedFrom, facts } = await readThrough(db);
    expect(startedFrom).toBe(version);
    expect(facts).toEqual(await readWithNoCheckpoint());
    expect(facts.passing.slice(0, 5).every((ids) => ids.length > 100)).toBe(true);
    await changeSome();
    await trimChangeLog(db);
  }
});

test("a new one is due once a tenth of the items have changed, and replaces the old", async () => {
  await makeOlder();
  expect(await claim()).toBeUndefined();
  await upsertItems(
    db,
    Array.from({ length: 130 }, (_, at) => itemOf(at)),
  );
  await makeCheckpoint(db, await claim());
  expect(await db.prisma.checkpoint.count()).toBe(1);
  const { startedFrom, facts } = await readThrough(db);
  expect(startedFrom).toBe(facts.version);
  expect(facts).toEqual(await readWithNoCheckpoint());
});

test("a server that starts from one obeys the next write", async () => {
  const shop = await Shop.open(db);
  const where = { rule: "id = 'é-new'" };
  await upsertItems(db, [{ id: "é-new", title: "Jug" }]);
  expect((await serveList(shop, { first: 5, where })).items).toMatchObject([{ title: "Jug" }]);
  await blockItems(db, ["é-new"], "Recall");
  expect((await serveList(shop, { first: 5, where })).items).toEqual([]);
  await shop.close();
});

test.each([
  ["that is cut short", 'DELETE FROM "CheckpointChunk" WHERE position = 1'],
  ["that is damaged", `UPDATE "Checkpoint" SET outline = left(outline, -20)`],
  ["of a history that a failover has lost", `UPDATE "Checkpoint" SET stamp = 'lost'`],
])("one %s is passed over", async (_, damage) => {
  await db.prisma.checkpoint.deleteMany();
  await makeCheckpoint(db, await claim());
  const expected = await readWithNoCheckpoint();
  await db.pool.query(damage);
  expect(await readThrough(db)).toEqual({ startedFrom: undefined, facts: expected });
});

test("a server makes one unasked", async () => {
  await db.prisma.checkpoint.deleteMany();
  await db.share();
  const shop = await Shop.open(db);
  const stop = await startDuties(db, { shop, runsJobs: false });
  await expect
    .poll(() => db.prisma.checkpoint.count({ where: { version: { not: null } } }), {
      timeout: 60_000,
    })
    .toBe(1);
  await stop();
  await shop.close();
});

test("values that a dictionary had no room for thaw as they were", async () => {
  const values = ["text", "ünï", 1.5, "2020-01-02", ["a", "b"], [], true];
  const column = new Column(false, 0);
  for (const [at, value] of values.entries()) column.add(5_000 * at, value);
  const thawed = await frozenAndThawed(column, catalogRecipes);
  expect([...thawed.entries()]).toEqual([...column.entries()]);
  thawed.add(1, "later");
  expect([thawed.get(1, -1), thawed.get(1_025, -1)]).toEqual(["later", undefined]);
});
