// A PostgreSQL that answers, but not as it should.

import { join } from "node:path";
import { expect, test } from "vitest";
import { runSql, startPooler } from "../../bench/trials/cluster.js";
import { upsertItems } from "../../src/store/catalog/items.js";
import { openDatabase } from "../../src/store/database/database.js";
import { recordEvents } from "../../src/store/events/record.js";
import { atEnd } from "../support/cleanups.js";
import { needPostgres, startCluster } from "../support/postgres.js";
import { startServer } from "../support/server.js";

const list = "{ recommendations { nodes { id title attributes } } }";
const write = 'mutation { upsertItems(items: [{ id: "cup" }]) { count } }';
const patiently = { timeout: 30_000 };

async function open(url, options) {
  const db = await openDatabase({ url }, undefined, options);
  atEnd(() => db.close());
  return db;
}

async function pooledUrl(cluster) {
  const { port, stop } = await startPooler(cluster, ["postgres"]);
  atEnd(stop);
  return `postgresql://postgres:secret@127.0.0.1:${port}/postgres`;
}

test("a list follows other replicas' writes while slow work holds every usual connection", async (context) => {
  needPostgres(context);
  const { url } = startCluster();
  const [db, other] = [await open(`${url}&connection_limit=1`), await open(url)];
  const server = await startServer(db);
  await server.ask(list);
  const held = await db.pool.connect();
  await upsertItems(other, [{ id: "mug" }, { id: "pot" }]);
  await recordEvents(other, [{ userId: "ann", itemId: "pot", type: "view" }]);
  const { recommendations } = await server.ask(list).finally(() => held.release());
  expect(recommendations.nodes.map(({ id }) => id)).toEqual(["pot", "mug"]);
});

test("a long statement is let be, and a dead connection is not, under another role and behind a pooler", async (context) => {
  needPostgres(context, "pgbouncer", "openssl");
  const cluster = startCluster();
  await runSql(
    cluster.url,
    "CREATE ROLE owner",
    "CREATE ROLE app LOGIN IN ROLE owner",
    "ALTER ROLE app SET role = owner",
    "CREATE SCHEMA shop AUTHORIZATION owner",
  );
  const urls = [`${cluster.urlOf("postgres", "app")}&schema=shop`, await pooledUrl(cluster)];
  const pools = [];
  for (const url of urls) pools.push((await open(url, { patienceMs: 3_000 })).pool);
  await Promise.all(pools.map((pool) => pool.query("SELECT pg_sleep(4)")));

  const dead = await pools[1].connect();
  dead.connection.stream.cork();
  await expect(dead.query("SELECT 1")).rejects.toThrow("does not answer");
  dead.release();
});

test("no list comes from a standby, directly or through a pooler", async (context) => {
  needPostgres(context, "pgbouncer", "openssl");
  const cluster = startCluster();
  const dbs = [await open(cluster.url), await open(await pooledUrl(cluster))];
  const servers = await Promise.all(dbs.map((db) => startServer(db)));
  cluster.stop();
  cluster.run("touch", join(cluster.data, "standby.signal"));
  cluster.start();
  await expect.poll(() => servers[1].failure(list), patiently).toMatch(/is a standby/);
  expect(await servers[0].failure(list)).toMatch(/^UNAVAILABLE/);
  await expect(dbs[0].pool.query("SELECT 1")).rejects.toThrow("is a standby");
  cluster.run("pg_ctl", "promote", "-D", cluster.data);
  for (const server of servers) await expect.poll(() => server.failure(list), patiently).toBe("");
});

test("a database that is set to read-only says so, and lists go on", async (context) => {
  needPostgres(context);
  const { url } = startCluster();
  await (await startServer(await open(url))).ask(write);
  const setReadOnly = (value) =>
    runSql(
      url,
      "SET default_transaction_read_only = off",
      `ALTER DATABASE postgres SET default_transaction_read_only = ${value}`,
    );
  await setReadOnly("on");
  const db = await open(url);
  const server = await startServer(db);
  expect(await server.failure(write.replace("cup", "pot"))).toMatch(/^UNAVAILABLE.*read-only/);
  expect(db.health.problem).toMatch(/read-only/);
  expect(await server.failure(list)).toBe("");
  await setReadOnly("off");
  await expect.poll(() => server.failure(write.replace("cup", "pot")), patiently).toBe("");
  await expect.poll(() => db.health.problem, patiently).toBeUndefined();
});
