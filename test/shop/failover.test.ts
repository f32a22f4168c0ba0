// The database is swapped for a copy that lacks the latest writes.

import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serveList } from "../../src/lists/serve.js";
import { Shop } from "../../src/shop/shop.js";
import { blockItems } from "../../src/store/catalog/blocks.js";
import { upsertItems } from "../../src/store/catalog/items.js";
import { trimChangeLog, watchForLoss } from "../../src/store/database/change-log.js";
import { openDatabase } from "../../src/store/database/database.js";
import { recordEvents } from "../../src/store/events/record.js";
import { atEnd } from "../support/cleanups.js";
import { needPostgres, startCluster } from "../support/postgres.js";

const listed = async (shop) => (await serveList(shop, { first: 10 })).items.map(({ id }) => id);
const views = (itemId, count) =>
  Array.from({ length: count }, (_, user) => ({ userId: `u${user}`, itemId, type: "view" }));

test("a replica tells a history that was lost from its own, whatever the numbers say", async (context) => {
  needPostgres(context);
  const cluster = startCluster();
  const open = async (schema) => {
    const db = await openDatabase({ url: `${cluster.url}&schema=${schema}` });
    atEnd(() => db.close());
    await upsertItems(
      db,
      [..."abc"].map((id) => ({ id })),
    );
    await recordEvents(db, views("a", 3));
    return { db, shop: await Shop.open(db) };
  };
  const shops = await Promise.all(["reused", "edited", "trimmed", "events"].map(open));
  const [reused, edited, trimmed, events] = shops;
  const whileStopped = async (work) => {
    cluster.stop();
    work();
    cluster.start();
    for (const { db } of shops)
      await expect
        .poll(() => Promise.all([db.pool.totalCount, db.prompt.$queryRaw`SELECT 1`]), {
          timeout: 30_000,
        })
        .toMatchObject([0, {}]);
  };
  const folders = ["data", "wal"].map((name) => join(cluster.folder, name));
  const checkEarly = await watchForLoss(reused.db);
  await whileStopped(() => {
    for (const folder of folders) cluster.run("cp", "-a", folder, `${folder}.copy`);
  });

  for (const { db } of [reused, edited, trimmed]) await upsertItems(db, [{ id: "lost" }]);
  await recordEvents(events.db, views("b", 40));
  for (const { shop } of [reused, edited, trimmed]) expect(await listed(shop)).toContain("lost");
  expect(await listed(events.shop)).toEqual([..."bac"]);
  const checkLate = await watchForLoss(reused.db);
  await whileStopped(() => {
    for (const folder of folders) {
      rmSync(folder, { recursive: true });
      renameSync(`${folder}.copy`, folder);
    }
  });

  for (const { db } of [reused, edited, trimmed]) await blockItems(db, ["a"], "Recall");
  // Its own next write fits its version, and must not be taken for the sequel of what it holds.
  await upsertItems(edited.db, [{ id: "b", title: "Edited" }]);
  for (const title of "123") await upsertItems(trimmed.db, [{ id: `new-${title}` }]);
  await trimChangeLog({ ...trimmed.db, limits: { changeLogLength: 1 } });
  for (const { shop } of [reused, edited, trimmed])
    await expect(listed(shop)).rejects.toThrow("has gone back to an earlier state");
  // A training makes this check before it stores its model.
  await checkEarly();
  await expect(checkLate()).rejects.toThrow("has gone back to an earlier state");
  await recordEvents(events.db, views("c", 80));
  expect(await listed(events.shop)).toEqual([..."cab"]);
});
