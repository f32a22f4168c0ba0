import fs from "node:fs";
import { expect, test, vi } from "vitest";
import { upsertItems } from "../../src/store/catalog/items.js";
import { embeddedVersion } from "../../src/store/database/blank.js";
import { openDatabase } from "../../src/store/database/database.js";
import { openDurablePGlite } from "../../src/store/database/durable-pglite.js";
import { activateModel, readModelBytes, saveModel } from "../../src/store/models/models.js";
import { temporaryFolder } from "../support/database.js";

const folder = temporaryFolder();

test("a folder that is open is refused, and opens again afterwards", async () => {
  const db = await openDatabase({ folder });
  await expect(openDatabase({ folder })).rejects.toThrow(
    `Another Espalier process is using the data folder ${folder}. Stop it first, or choose another folder with --data.`,
  );
  expect(await upsertItems(db, [{ id: "a" }])).toMatchObject({ count: 1 });
  await db.close();
});

test("after a connection is dropped in a transaction, the next starts clean", async () => {
  const db = await openDatabase({ folder });
  await upsertItems(db, [{ id: "b" }]);
  const dropped = await db.pool.connect();
  await dropped.query('BEGIN; DELETE FROM "Item"');
  await expect(dropped.query("SELECT 1 / $1::int", [0])).rejects.toThrow("division by zero");
  dropped.release(true);
  expect(await upsertItems(db, [{ id: "b" }, { id: "c" }])).toMatchObject({ count: 2, changed: 1 });
  await db.close();
});

test("a commit to the embedded database reaches fsync", async () => {
  const pglite = await openDurablePGlite(`${folder}/postgres`);
  const fsync = vi.spyOn(fs, "fsyncSync");
  await pglite.query(`INSERT INTO "User" (id) VALUES ('u')`);
  expect(fsync).toHaveBeenCalled();
  await pglite.close();
});

test("a model comes back byte for byte, unless its format is newer", async () => {
  const db = await openDatabase({ folder });
  const lengths = [2_500_000, 3, 2 ** 20, 2 ** 21, 8];
  const bytes = lengths.map((length) => new Uint8Array(length).map((_, at) => (at + length) % 251));
  const model = await saveModel(db, { kind: "generative", settings: {}, catalogVersion: 0, bytes });
  const read = await readModelBytes(db, model);
  expect(read.map(({ length }) => length)).toEqual(lengths);
  expect(Buffer.compare(Buffer.concat(read), Buffer.concat(bytes))).toBe(0);

  const newer = { ...model, formatVersion: 99 };
  const message = `The model "${model.id}" has format 99, and this Espalier reads up to format 3. Upgrade Espalier, or run: espalier train`;
  await expect(readModelBytes(db, newer)).rejects.toThrow(message);
  expect(() => activateModel(db, newer)).toThrow(message);
  await db.close();
});

test("a database of a newer format is refused", async () => {
  const db = await openDatabase({ folder });
  await db.prisma.store.updateMany({ data: { formatVersion: 99 } });
  await db.close();
  await expect(openDatabase({ folder })).rejects.toThrow(
    "The database has format 99, and this Espalier reads up to format 4. Upgrade Espalier to open it.",
  );
});

test("PGlite has the PostgreSQL of every released data folder, and another's folder is left alone", async () => {
  const other = temporaryFolder();
  await (await openDatabase({ folder: other })).close();
  const path = `${other}/postgres/PG_VERSION`;
  // If this fails, PGlite has a new major version, and users' folders need a migration first.
  expect([fs.readFileSync(path, "utf8"), embeddedVersion]).toEqual(["19\n", "19"]);

  fs.writeFileSync(path, "18\n");
  const changeTimes = () =>
    fs
      .readdirSync(`${other}/postgres`, { recursive: true })
      .map((name) => fs.statSync(`${other}/postgres/${name}`).mtimeMs);
  const before = changeTimes();
  await expect(openDatabase({ folder: other })).rejects.toThrow(
    /has the files of PostgreSQL 18, and this Espalier embeds PostgreSQL 19\..*espalier export there/,
  );
  expect(changeTimes()).toEqual(before);
});

test("a PostgreSQL that does not answer is named as the cause", async () => {
  const url = `postgresql://postgres@localhost/postgres?host=${temporaryFolder()}`;
  await expect(openDatabase({ url })).rejects.toThrow(
    /^Cannot connect to PostgreSQL \(.*ENOENT.*Check DATABASE_URL/,
  );
});
