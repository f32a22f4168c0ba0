// A served shop of a few items, on either database, with short ways to tell it things and to ask.

import { beforeEach } from "vitest";
import { openDatabase } from "../../../src/store/database/database.js";
import { lockEvents } from "../../../src/store/events/log.js";
import { check } from "../../import/files.js";
import { atEnd } from "../../support/cleanups.js";
import { temporaryFolder } from "../../support/database.js";
import { needPostgres, startPostgres } from "../../support/postgres.js";
import { startServer } from "../../support/server.js";

export const databases = ["embedded", "PostgreSQL"];
export const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

const tables = `Event User MergedUser Erasure ErasedEvent OtherEventType PlacementRequest
  Unbooked EarlyEvent Credit Earning Participant ArmSum`;

/** It is filled in before the first test, and has no users or events before each. */
export function servedShop(database = "embedded") {
  const shop = {};
  beforeEach(async (context) => {
    if (database === "PostgreSQL") needPostgres(context);
    if (!shop.db) Object.assign(shop, await open(database));
    // A server logs pages up to a second late, so the last test's could land in this one.
    // Asking for the traffic has it log them now.
    await shop.api.ask("{ traffic(hours: 1) { __typename } }");
    await forgetUsers(shop.db);
    await shop.api.mutate("applyConfig", {
      config: ["JSON!", { placements: { home: {} } }],
      prune: ["Boolean!", true],
    });
  });
  return shop;
}

/** Under the lock that an erasure takes, so that the ledger cannot credit events while they go. */
function forgetUsers(db) {
  return db.prisma.$transaction(async (tx) => {
    await lockEvents(tx);
    for (const table of tables.split(/\s+/)) await tx.$executeRawUnsafe(`DELETE FROM "${table}"`);
    // A gap in this log has every process read all events again.
    await tx.$executeRaw`
      INSERT INTO "EventChange" SELECT coalesce(max(version), 0) + 2, '{}' FROM "EventChange"`;
  });
}

async function open(database) {
  const db = await openDatabase(
    database === "embedded" ? { folder: temporaryFolder() } : { url: startPostgres() },
  );
  atEnd(() => db.close());
  const api = await startServer(db);
  await api.upsertItems([
    ...[..."abcde"].map((id) => ({ id })),
    ...["a-red", "a-blue"].map((id) => ({ id, parentId: "a" })),
  ]);
  const withoutNulls = (row) =>
    Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null));
  return {
    db,
    api,
    record: (userId, events) =>
      api.recordEvents(events.map(([itemId, type, more]) => ({ userId, itemId, type, ...more }))),
    setType: (name, input) =>
      api.mutate("setEventType", { name: ["String!", name], input: ["EventTypeInput!", input] }),
    erase: (id) => api.mutate("deleteUser", { id: ["ID!", id] }, "deletedId"),
    merge: (from, into) =>
      api.mutate("mergeUsers", { from: ["ID!", from], into: ["ID!", into] }, "count"),
    browserOf: async (userId) => api.as((await api.createToken({ userId })).token),
    offered: async (userId, options) =>
      (await api.recommend({ userId, options })).ids.sort().join(""),
    /** The items that have any, with their scores. */
    async popularity(server = api) {
      const { edges } = await server.recommend({});
      const scored = edges.filter(({ score }) => score > 0);
      return Object.fromEntries(scored.map(({ node, score }) => [node.id, +score.toFixed(6)]));
    },
    async events(columns = '"userId", "itemId", type, "orderId", quantity, value, market') {
      const sql = `SELECT ${columns} FROM "Event" ORDER BY "occurredAt", number`;
      return (await db.pool.query(sql)).rows.map(withoutNulls);
    },
    async load(kind, lines, options) {
      const checked = await check(kind, `${lines.join("\n")}\n`, { ...options, db });
      const summary = await checked.run(db);
      const badRows = checked.badRows.listed.map(({ line, message }) => `${line}: ${message}`);
      return { ...summary, badRows };
    },
  };
}
