import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { openDatabase } from "../../src/store/database/database.js";
import { exportDatabase } from "../../src/store/snapshot/export.js";
import { tables } from "../../src/store/snapshot/format.js";
import { restoreDatabase } from "../../src/store/snapshot/restore.js";
import { atEnd } from "../support/cleanups.js";
import { temporaryDatabase, temporaryFolder } from "../support/database.js";
import { needPostgres, startPostgres } from "../support/postgres.js";
import { startServer } from "../support/server.js";
import { stockAndTrain } from "../support/shop.js";

const db = await temporaryDatabase();
const { userIds, ids } = await stockAndTrain(db);
const before = await startServer(db);
await before.upsertItems([
  { id: 'new\n"=é😀', title: "Tent", vector: [0.1, 2], attributes: { stock: { de: 0.1 + 0.2 } } },
  { id: "v", parentId: ids[0] },
]);
await before.upsertSet("cheap", { rule: "price < 90", exclude: [ids[1]] });
await before.upsertSet("cheap", { rule: "price < 100", enforced: true });
await before.block([ids[2]]);
await before.deleteItems([ids[3]]);
const folder = join(temporaryFolder(), "export");
const manifest = await exportDatabase(db, folder);

test("every table is either exported or known to hold nothing of the shop's", async () => {
  const { rows } = await db.pool.query(
    "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename !~ '^_'",
  );
  const tablesLeftOut = [
    "Change",
    "Checkpoint",
    "CheckpointChunk",
    "CountsCheckpoint",
    "CountsCheckpointChunk",
    "EarlyEvent",
    "EventChange",
    "Job",
    "Process",
    "Traffic",
  ];
  expect(rows.map(({ tablename }) => tablename).sort()).toEqual(
    [...Object.keys(tables), ...tablesLeftOut].sort(),
  );
});

test("an export moves a shop to PostgreSQL, with the same rows, lists and cursors", async (context) => {
  needPostgres(context);
  const moved = await openDatabase({ url: startPostgres() });
  atEnd(() => moved.close());
  await restoreDatabase(moved, folder);
  expect((await exportDatabase(moved, join(temporaryFolder(), "again"))).tables).toEqual(
    manifest.tables,
  );

  const after = await startServer(moved);
  for (const userId of [...userIds.slice(0, 10), "a stranger"]) {
    const page = await before.recommend({ userId });
    expect((await after.recommend({ userId })).ids).toEqual(page.ids);
    const next = { userId, after: page.endCursor };
    expect((await after.recommend(next)).ids).toEqual((await before.recommend(next)).ids);
  }
  expect(await after.recordEvents([{ userId: "u", itemId: "v" }])).toMatchObject({ count: 1 });
  expect((await after.updateSet("cheap", { include: [ids[5]] })).constraintSet.version).toBe(3);
});

test("a database that has data is not restored into", () =>
  expect(restoreDatabase(db, folder)).rejects.toThrow(
    "The database has data already, in the table Item, and nothing was changed.",
  ));

const empty = await temporaryDatabase();
test.each([
  [
    "Event.jsonl.gz",
    (bytes) => bytes.subarray(0, -200),
    /Event.jsonl.gz cannot be restored \(after line 0: unexpected end of file\), so nothing was/,
  ],
  [
    "User.jsonl.gz",
    (bytes) => gzipSync(`${gunzipSync(bytes)}{"id":"x","attributes":{}}\n`),
    /its checksum is not the one in espalier.json/,
  ],
  [
    "espalier.json",
    (bytes) => `${bytes}`.replace(/"format": \d+/, '"format": 99'),
    /has format 99, and this Espalier reads up to format/,
  ],
])("with a damaged %s, nothing is restored", async (name, damage, message) => {
  const copy = temporaryFolder();
  cpSync(folder, copy, { recursive: true });
  writeFileSync(join(copy, name), damage(readFileSync(join(copy, name))));
  await expect(restoreDatabase(empty, copy)).rejects.toThrow(message);
  expect([await empty.prisma.item.count(), await empty.prisma.store.count()]).toEqual([0, 1]);
});
