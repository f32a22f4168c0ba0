// How every write to the catalog commits: items, sets, blocks, placements, keys, the active model.
//
// A write that changes something takes the next catalog version from a counter, and adds a row to
// the change log (the table "Change"), from which other processes learn what to read again. The
// counter is a row that stays locked until the commit. A sequence would let versions commit out of
// order, and a reader that had passed the later one would never see the earlier. Each commit also
// leaves a random stamp, which tells its version from one of the same number that a failover lost.

import { randomBytes } from "node:crypto";
import type { ItemEdits } from "../catalog/item-types.js";
import { Prisma } from "../generated/client.js";
import type { Database, Transaction } from "./database.js";

/** What one catalog version touched. */
export interface Change {
  itemNumbers?: number[];
  setIds?: string[];
  touchesConfig?: boolean;
}

export interface CatalogWrite {
  tx: Transaction;
  /** The version that this write takes, if it logs a change. */
  version: number;
  /** Call it only if something changed. */
  log(change: Change): void;
}

export interface Commit<Result> {
  /** What the write answers once it is committed. */
  result: Result;
  /** The catalog version that the write read, and builds on. */
  since: number;
  /** The stamp of that version. */
  follows: string;
  /** One for each version that it takes, in order. With none, nothing is written. */
  changes: Change[];
  /** How many item numbers are in use afterwards, if the write gives any out. */
  itemCount?: number;
  /** Parts of a WITH clause, which write in the commit's own statement. Each must test `isCurrent`. */
  writes?: Prisma.Sql[];
  /** Announced on `db.commits` after the commit. */
  edits?: Omit<ItemEdits, "stamp">;
}

type Stamped<Result> = Commit<Result> & { stamp: string };

/** Inside the commit's statement: takes the counter's lock, and is true if it still stood at `since`. */
export const isCurrent = Prisma.sql`EXISTS (SELECT FROM counter)`;

/** The usual way to write: in a transaction that holds the counter's lock from its start. */
export function writeCatalog<Result extends object>(
  db: Database,
  write: (catalog: CatalogWrite) => Promise<Result>,
): Promise<Result & { catalogVersion: number }> {
  return db.writeTurn.runExclusive(async () => {
    const { result, since, changes } = await commitLocked(db, async (tx, head, follows) => {
      const logged: Change[] = [];
      const log = (change: Change): void => void logged.push(change);
      const result = await write({ tx, version: head + 1, log });
      return { result, since: head, follows, changes: logged.length > 0 ? [merge(logged)] : [] };
    });
    return { ...result, catalogVersion: since + changes.length };
  });
}

/**
 * The quick way, for a write whose `prepare` only reads. It needs no transaction, so requests can
 * use the embedded database between the read and the commit. If another process committed in
 * between, it is prepared again under the lock. The caller holds `db.writeTurn`.
 */
export async function commitOptimistically<Result>(
  db: Database,
  prepare: (tx: Transaction) => Promise<Commit<Result>>,
): Promise<Result> {
  let commit: Stamped<Result> = { ...(await prepare(db.prisma)), stamp: newStamp() };
  if (!(await tryCommit(db.prisma, commit))) commit = await commitLocked(db, prepare);
  const { edits, changes, follows, stamp } = commit;
  if (edits) db.commits.emit("items", { ...edits, stamp: changes.length > 0 ? stamp : follows });
  return commit.result;
}

function commitLocked<Result>(
  db: Database,
  prepare: (tx: Transaction, head: number, stamp: string) => Promise<Commit<Result>>,
): Promise<Stamped<Result>> {
  return db.prisma.$transaction(async (tx) => {
    const [store] = await tx.$queryRaw<{ catalogVersion: bigint; stamp: string }[]>`
      SELECT "catalogVersion", stamp FROM "Store" FOR UPDATE`;
    const prepared = await prepare(tx, Number(store.catalogVersion), store.stamp);
    const commit = { ...prepared, stamp: newStamp() };
    // The counter cannot have moved, so this succeeds.
    await tryCommit(tx, commit);
    return commit;
  });
}

/** One statement. False, with nothing written, if the catalog is no longer at the version `since`. */
async function tryCommit(tx: Transaction, commit: Stamped<unknown>): Promise<boolean> {
  const { since, follows, stamp, changes, itemCount = null, writes = [] } = commit;
  if (changes.length === 0) return true;
  const rows = changes.map(({ itemNumbers = [], setIds = [], touchesConfig = false }, at) => ({
    version: since + at + 1,
    follows,
    itemNumbers,
    setIds,
    touchesConfig,
  }));
  const counter = Prisma.sql`counter AS (
    UPDATE "Store" SET "catalogVersion" = ${since + changes.length}, stamp = ${stamp},
      "itemCount" = coalesce(${itemCount}::int, "itemCount")
    WHERE "catalogVersion" = ${since} AND stamp = ${follows} RETURNING 1)`;
  const logged = await tx.$executeRaw`
    WITH ${Prisma.join([counter, ...writes])}
    INSERT INTO "Change" (version, follows, "itemNumbers", "setIds", "touchesConfig")
    SELECT version, follows, "itemNumbers", "setIds", "touchesConfig"
    FROM json_populate_recordset(NULL::"Change", ${JSON.stringify(rows)}::json) WHERE ${isCurrent}`;
  return logged > 0;
}

function newStamp(): string {
  return randomBytes(9).toString("base64url");
}

function merge(changes: Change[]): Change {
  return {
    itemNumbers: changes.flatMap(({ itemNumbers = [] }) => itemNumbers),
    setIds: changes.flatMap(({ setIds = [] }) => setIds),
    touchesConfig: changes.some(({ touchesConfig }) => touchesConfig),
  };
}
