// Upserts that are called in one tick wait for the same turn, and so form a group.

import { describe, expect, test, vi } from "vitest";
import { Shop } from "../../../src/shop/shop.js";
import { blockItems } from "../../../src/store/catalog/blocks.js";
import { readChanges } from "../../../src/store/catalog/changes.js";
import { deleteItems, findItems, upsertItems } from "../../../src/store/catalog/items.js";
import { headVersion } from "../../../src/store/database/change-log.js";
import { openDatabase } from "../../../src/store/database/database.js";
import { atEnd } from "../../support/cleanups.js";
import { temporaryDatabase } from "../../support/database.js";
import { needPostgres, startPostgres } from "../../support/postgres.js";

const db = await temporaryDatabase();
const stock = (id, left) => [{ id, attributes: { left } }];
const attributesOf = async (on, id) => (await findItems(on, [id]))[0]?.attributes;

async function statementsDuring(work) {
  const connection = await db.pool.connect();
  connection.release();
  const query = vi.spyOn(connection, "query");
  await work();
  const statements = query.mock.calls.map(([statement]) => statement.text);
  query.mockRestore();
  return statements;
}

test("upserts at one moment take two statements in all, and a version each", async () => {
  const head = await headVersion(db);
  let results = [];
  const statements = await statementsDuring(async () => {
    results = await Promise.all([1, 2, 2, 3].map((left) => upsertItems(db, stock("tent", left))));
  });
  expect(statements).toHaveLength(2);
  expect(results.map(({ catalogVersion }) => catalogVersion - head)).toEqual([1, 2, 2, 3]);
  expect(results.map(({ changed }) => changed)).toEqual([1, 1, 0, 1]);
  expect(await attributesOf(db, "tent")).toEqual({ left: 3 });
});

test("a refused atomic upsert leaves nothing to the others of its group", async () => {
  const [, refused, moved, orphan] = await Promise.all([
    upsertItems(db, [{ id: "cap" }, { id: "hat" }]),
    upsertItems(db, [{ id: "cap-s", parentId: "cap" }, { id: "" }], { atomic: true }),
    upsertItems(db, [{ id: "cap", parentId: "hat" }, { id: "scarf" }]),
    upsertItems(db, [{ id: "cap-xs", parentId: "cap-s" }]),
  ]);
  expect(refused).toMatchObject({ count: 0, problems: [{ path: [1, "id"] }] });
  expect(moved).toMatchObject({ count: 2, problems: [] });
  expect(orphan).toMatchObject({ count: 0, problems: [{ code: "NOT_FOUND" }] });
  const items = await findItems(db, ["hat", "scarf", "cap-s"]);
  expect(items).toHaveLength(2);
  expect(Math.abs(items[1].number - items[0].number)).toBe(1);
});

test("an upsert that the database refuses fails alone", async () => {
  await db.pool.query(`ALTER TABLE "Item" ADD CHECK (id <> 'cursed')`);
  const calls = ["first", "cursed", "last"].map((id) => upsertItems(db, [{ id }]));
  const outcomes = await Promise.allSettled(calls);
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(await findItems(db, ["first", "cursed", "last"])).toHaveLength(2);
});

test("a write's own edits are what a reader of the log finds", async () => {
  await upsertItems(db, [{ id: "boot" }, { id: "boot-9", parentId: "boot" }]);
  await blockItems(db, ["boot", "sock"], "Recall");
  const announced = [];
  db.commits.on("items", (edits) => announced.push(edits));
  await Promise.all([
    upsertItems(db, [{ id: "boot", title: "Boot" }]),
    upsertItems(db, [{ id: "boot-9", attributes: { depots: { north: 2 } } }]),
  ]);
  const [edits] = announced;
  const { version, items, heldTypes } = await readChanges(db, edits.since);
  const plain = (list) => new Set(list.map(({ updatedAt, ...item }) => item));
  expect([edits.version, plain(edits.items), edits.heldTypes]).toEqual([
    version,
    plain(items),
    heldTypes,
  ]);
  await upsertItems(db, [{ id: "sock" }]);
  await upsertItems(db, [{ id: "boot-9", parentId: null }]);
  expect(announced).toHaveLength(1);
});

test("edits are taken only if they follow the version that the process has", async () => {
  const shop = await Shop.open(db);
  const next = await upsertItems(db, stock("tent", 4));
  await deleteItems(db, ["scarf"]);
  const later = await upsertItems(db, stock("tent", 5));
  expect(shop.constraints.version).toBe(next.catalogVersion);
  await shop.read();
  expect(shop.constraints.version).toBe(later.catalogVersion);
  expect(shop.constraints.items.numberOf("scarf")).toBeUndefined();
});

test("a read does not wait for a queue of writes", async () => {
  const head = await headVersion(db);
  const writes = Array.from({ length: 10 }, (_, at) => blockItems(db, ["tent"], `Reason ${at}`));
  await writes[0];
  expect((await headVersion(db)) - head).toBeLessThanOrEqual(2);
  await Promise.all(writes);
});

describe("on PostgreSQL", () => {
  test("two processes that write at once lose nothing, and take each version once", async (context) => {
    needPostgres(context);
    const url = startPostgres();
    const replicas = [await openDatabase({ url }), await openDatabase({ url })];
    for (const replica of replicas) atEnd(() => replica.close());
    const versions = [];
    const write = async (replica, side) => {
      for (let at = 0; at < 20; at++) {
        const name = `n${side}_${at}`;
        const rows = [{ id: name }, { id: "busy", attributes: { [name]: at } }];
        versions.push((await upsertItems(replica, rows)).catalogVersion);
      }
    };
    await Promise.all(replicas.map(write));
    expect(Object.keys(await attributesOf(replicas[0], "busy"))).toHaveLength(40);
    expect(versions.sort((a, b) => a - b)).toEqual(versions.map((_, at) => at + 1));
    expect((await readChanges(replicas[1], 0)).items).toHaveLength(41);
  });
});
