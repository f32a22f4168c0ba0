// How the catalog is written: in turn, under the version counter's lock, with a line in the log.

import type { Database, Transaction } from "./database.js";

export interface CatalogWrite {
  tx: Transaction;
  /** The version that this write takes, if it logs a change. */
  version: number;
  /** Call it only if something changed. */
  log(change: { itemNumbers?: number[]; setIds?: string[]; touchesConfig?: true }): void;
}

const lastTurns = new WeakMap<object, Promise<unknown>>();

/**
 * A process's writes would only wait for each other's lock. Waiting here instead, they hold no
 * connection, and a read is never behind more than one of them.
 */
export function inWriteTurn<Result>(db: Database, write: () => Promise<Result>): Promise<Result> {
  const turn = (lastTurns.get(db.pool) ?? Promise.resolve()).then(write);
  const over = (): void => {};
  lastTurns.set(db.pool, turn.then(over, over));
  return turn;
}

/**
 * The counter is a row, locked until commit. A sequence would let versions commit out of order,
 * and a reader that had passed the later one would never see the earlier.
 */
export function lockCatalog<Result>(
  db: Database,
  write: (tx: Transaction, head: number) => Promise<Result>,
): Promise<Result> {
  return db.prisma.$transaction(async (tx) => {
    const [store] = await tx.$queryRaw<{ catalogVersion: bigint }[]>`
      SELECT "catalogVersion" FROM "Store" FOR UPDATE`;
    return write(tx, Number(store.catalogVersion));
  });
}

export function writeCatalog<Result extends object>(
  db: Database,
  write: (catalog: CatalogWrite) => Promise<Result>,
): Promise<Result & { catalogVersion: number }> {
  const logged = async (
    tx: Transaction,
    head: number,
  ): Promise<Result & { catalogVersion: number }> => {
    const version = head + 1;
    const changes: Parameters<CatalogWrite["log"]>[0][] = [];
    const result = await write({ tx, version, log: (change) => void changes.push(change) });
    if (changes.length === 0) return { ...result, catalogVersion: head };
    await tx.$executeRaw`
      WITH counter AS (UPDATE "Store" SET "catalogVersion" = ${version})
      INSERT INTO "Change" (version, "itemNumbers", "setIds", "touchesConfig")
      VALUES (${version}, ${changes.flatMap(({ itemNumbers = [] }) => itemNumbers)}::int[],
        ${changes.flatMap(({ setIds = [] }) => setIds)}::text[], ${changes.some(({ touchesConfig }) => touchesConfig)})`;
    return { ...result, catalogVersion: version };
  };
  return inWriteTurn(db, () => lockCatalog(db, logged));
}

export async function headVersion(db: Database): Promise<number> {
  const [{ catalogVersion }] = await db.prisma.$queryRaw<{ catalogVersion: bigint }[]>`
    SELECT "catalogVersion" FROM "Store"`;
  return Number(catalogVersion);
}

/** From its old end, so that a reader can tell a gap by the one version that it needs next. */
export async function trimChangeLog(db: Database): Promise<void> {
  await db.prisma.$executeRaw`
    DELETE FROM "Change" WHERE version <= least(
      (SELECT "catalogVersion" FROM "Store") - ${db.limits.changeLogLength},
      (SELECT min(version) FROM "Change") + 5000)`;
}
