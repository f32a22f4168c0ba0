// PostgreSQL as companies have it.

import { expect, test } from "vitest";
import { runSql } from "../../bench/trials/cluster.js";
import { addShop, roles, startCompany } from "../../bench/trials/company.js";
import { upsertItems } from "../../src/store/catalog/items.js";
import { readConnectionString } from "../../src/store/database/connection-string.js";
import { openDatabase } from "../../src/store/database/database.js";
import { readModelBytes, saveModel } from "../../src/store/models/models.js";
import { exportDatabase } from "../../src/store/snapshot/export.js";
import { restoreDatabase } from "../../src/store/snapshot/restore.js";
import { atEnd } from "../support/cleanups.js";
import { temporaryFolder } from "../support/database.js";
import { needPostgres, startCluster } from "../support/postgres.js";
import { startServer } from "../support/server.js";

let shared = null;
function company(context) {
  needPostgres(context, "pgbouncer", "openssl");
  shared ??= (async () => {
    const cluster = startCluster();
    const pooler = await startCompany(cluster);
    atEnd(pooler.stop);
    const urlOf = (role, schema) => addShop(cluster.url, pooler.port, role, schema);
    return { cluster, pooler, urlOf };
  })();
  return shared;
}

async function open(url, options) {
  const db = await openDatabase({ url }, undefined, options);
  atEnd(() => db.close());
  return db;
}

const outcomeOf = (url) =>
  openDatabase({ url }).then(
    (db) => db.close().then(() => "opens"),
    ({ message }) => message,
  );

test("shops in schemas see nothing of each other, also when they share the pooler's sessions", async (context) => {
  const { cluster, urlOf } = await company(context);
  const names = ["north", "South Shop", "east"];
  const shops = await Promise.all(
    names.map(async (name, at) => startServer(await open(await urlOf(roles[at % 2], name)))),
  );
  await Promise.all(
    shops.map(async (shop, at) => {
      for (let turn = 0; turn < 10; turn++) {
        await shop.upsertItems([{ id: `${names[at]}-${turn}` }]);
        await shop.recordEvents([{ userId: "ann", itemId: `${names[at]}-${turn}` }]);
      }
    }),
  );
  await shops[0].block(["east-1"]);
  for (const [at, shop] of shops.entries()) {
    const own = Array.from({ length: 10 }, (_, turn) => `${names[at]}-${turn}`);
    expect((await shop.recommend({ first: 50 })).ids.sort()).toEqual(own);
    expect((await shop.ask("{ status { events } }")).status.events).toBe(10);
  }
  expect(await runSql(cluster.url, "SELECT FROM pg_tables WHERE schemaname = 'public'")).toEqual(
    [],
  );
});

test.for(["through the pooler", "directly"])(
  "the server's defaults change nothing, %s",
  async (way, context) => {
    const { cluster, urlOf } = await company(context);
    const urlIn = async (schema) => {
      const pooled = await urlOf(roles[0], schema);
      return way === "directly"
        ? `${cluster.urlOf("postgres", roles[0])}&schema=${schema}`
        : pooled;
    };
    const url = await urlIn(`defaults ${way}`);
    const replicas = [await open(url), await open(url)];
    const servers = await Promise.all(replicas.map((db) => startServer(db)));
    const writes = Array.from({ length: 40 }, async (_, at) => {
      const server = servers[at % 2];
      await server.upsertItems([{ id: "mug", attributes: { stock: at } }, { id: `item-${at}` }]);
      await server.upsertUsers([{ id: "ann", attributes: { visits: at } }]);
      await server.upsertSet("picks", { include: [`item-${at}`] });
    });
    await Promise.all(writes);

    const event = { itemId: "a\\b", value: 0.1 + 0.2, occurredAt: "2024-02-03T04:05:06.789Z" };
    await servers[0].recordEvents([{ userId: "ann", type: "purchase", ...event }]);
    const bytes = Uint8Array.from({ length: 256 }, (_, at) => at);
    const model = await saveModel(replicas[0], {
      kind: "generative",
      settings: {},
      catalogVersion: 0,
      bytes: [bytes],
    });
    const [folder, copy] = [`${temporaryFolder()}/export`, await open(await urlIn(`copy ${way}`))];
    await exportDatabase(replicas[0], folder);
    await restoreDatabase(copy, folder);
    expect([...Buffer.concat(await readModelBytes(copy, model))]).toEqual([...bytes]);
    const query = '{ user(id: "ann") { events { nodes { itemId value occurredAt } } } }';
    expect((await (await startServer(copy)).ask(query)).user.events.nodes).toEqual([event]);
    // These two read at one moment, and so raise their transaction's isolation level.
    const { config, userData } = await servers[1].ask('{ config userData(id: "ann") }');
    expect(Object.keys(config.constraintSets)).toEqual(["picks"]);
    expect(userData.events).toMatchObject([event]);
    expect((await copy.pool.query("SHOW synchronous_commit")).rows).toEqual([
      { synchronous_commit: "on" },
    ]);
  },
);

test("a role's search path names the schema, and a missing right is named with its cure", async (context) => {
  const { cluster, urlOf } = await company(context);
  await urlOf(roles[1], "on_path");
  const url = cluster.urlOf("postgres", roles[1]);
  await upsertItems(await open(`${url}&options=-c%20search_path%3Don_path`), [{ id: "mug" }]);
  expect(await runSql(cluster.url, 'SELECT id FROM on_path."Item"')).toEqual([{ id: "mug" }]);
  expect(await outcomeOf(url)).toMatch(/^No schema on this role's search path exists/);
  expect(await outcomeOf(`${url}&schema=absent`)).toMatch(
    /run: CREATE SCHEMA "absent" AUTHORIZATION "shop_2"$/,
  );
  expect(await outcomeOf(`${cluster.urlOf("postgres", roles[0])}&schema=on_path`)).toMatch(
    /may not create tables/,
  );
  expect(await outcomeOf(`${cluster.url}&schema=absent`)).toBe("opens");
});

test("a shop that release 0.1 put into public is not hidden by ?schema=, and LATIN1 is refused at the start", async (context) => {
  const { cluster } = await company(context);
  await runSql(
    cluster.url,
    "CREATE DATABASE old",
    "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0",
  );
  await runSql(cluster.urlOf("old"), 'CREATE TABLE "Store" AS SELECT 1 AS "formatVersion"');
  expect(await outcomeOf(`${cluster.urlOf("old")}&schema=shop`)).toMatch(
    /"public" holds a shop of release 0.1/,
  );
  expect(await outcomeOf(cluster.urlOf("latin"))).toMatch(/^The database has the encoding LATIN1/);
});

test("TLS parameters mean what they mean to psql and to Prisma", async (context) => {
  const { pooler, urlOf } = await company(context);
  const url = (await urlOf(roles[0], "tls")).replace("sslmode=require&", "");
  const [own, byName] = [pooler.certificate, url.replace("127.0.0.1", "localhost")];
  const cases = [
    [url, /^opens/],
    [`${url}&sslmode=allow`, /^opens/],
    [`${url}&sslmode=require&pgbouncer=true&connection_limit=2`, /^opens/],
    [`${url}&ssl=true`, /^opens/],
    [`${url}&sslmode=disable`, /SSL required/],
    [`${url}&sslmode=verify-ca&sslrootcert=${own}`, /^opens/],
    [`${url}&sslmode=verify-full&sslrootcert=${own}`, /does not match/],
    [`${byName}&sslmode=verify-full&sslrootcert=${own}`, /^opens/],
    [`${byName}&sslmode=verify-full`, /self-signed/],
    [`${byName}&sslaccept=strict`, /self-signed/],
    [`${byName}&sslaccept=strict&sslcert=${own}`, /^opens/],
  ];
  for (const [given, outcome] of cases) expect(await outcomeOf(given), given).toMatch(outcome);
});

test.each([
  ["host=db user=ann password=hunter2", "must have the form"],
  ["postgresql://ann:hunter2@one,two/shop", "names several hosts"],
  ["postgresql://ann:hunter2#1@db/shop", "In a password, write"],
  ["postgresql://ann:hunter2@db/shop?shema=a", 'Did you mean "schema"?'],
  ["postgresql://ann:hunter2@db/shop?sslmode=on", "Use one of: disable, allow"],
  ["postgresql://ann:hunter2@db/shop?ssl=require", "Use one of"],
  ["postgresql://ann:hunter2@db/shop?connection_limit=many", "Give a whole number"],
  ["postgresql://ann:hunter2@db/shop?sslrootcert=/no/such/file", "cannot be read"],
])("%s is refused, and its password is not shown", (url, cause) => {
  expect(() => readConnectionString(url, {})).toThrow(cause);
  expect(() => readConnectionString(url, {})).not.toThrow("hunter2");
});

test("a long statement outlasts the patience, while a list that waits for a lock is refused", async (context) => {
  const { cluster } = await company(context);
  const db = await open(`${cluster.url}&schema=patience&connect_timeout=1`, { patienceMs: 2_000 });
  const server = await startServer(db);
  await db.pool.query("SELECT pg_sleep(3)");
  const locker = await db.pool.connect();
  await locker.query('BEGIN; LOCK TABLE "Event"');
  expect(await server.failure("{ recommendations { nodes { id } } }")).toMatch(/^UNAVAILABLE/);
  await locker.query("ROLLBACK").finally(() => locker.release());
  await expect
    .poll(() => server.failure("{ recommendations { nodes { id } } }"), { timeout: 30_000 })
    .toBe("");
});
