// The one way to write to the catalog: under the version counter's lock, with a line in the log.

import type { Database, Transaction } from "./database.js";

export interface CatalogWrite {
  tx: Transaction;
  /** The version that this write takes, if it logs a change. */
  version: number;
  /** Item numbers below this are taken. */
  itemCount: number;
  /** Call it once, and only if something changed. */
  log(change: { itemNumbers?: number[]; setIds?: string[]; itemCount?: number }): Promise<void>;
}

/**
 * The counter is a row, locked until commit. A sequence would let versions commit out of order,
 * and a reader that had passed the later one would never see the earlier.
 */
export function writeCatalog<Result extends object>(
  db: Database,
  write: (catalog: CatalogWrite) => Promise<Result>,
): Promise<Result & { catalogVersion: number }> {
  return db.prisma.$transaction(async (tx) => {
    const [store] = await tx.$queryRaw<{ catalogVersion: bigint; itemCount: number }[]>`
      SELECT "catalogVersion", "itemCount" FROM "Store" FOR UPDATE`;
    let catalogVersion = Number(store.catalogVersion);
    const version = catalogVersion + 1;
    const result = await write({
      tx,
      version,
      itemCount: store.itemCount,
      async log({ itemNumbers = [], setIds = [], itemCount = store.itemCount }): Promise<void> {
        await tx.$executeRaw`
          WITH counter AS (UPDATE "Store" SET "catalogVersion" = ${version}, "itemCount" = ${itemCount})
          INSERT INTO "Change" (version, "itemNumbers", "setIds")
          VALUES (${version}, ${itemNumbers}::int[], ${setIds}::text[])`;
        catalogVersion = version;
      },
    });
    return { ...result, catalogVersion };
  });
}

export async function headVersion(db: Database): Promise<number> {
  const [{ catalogVersion }] = await db.prisma.$queryRaw<{ catalogVersion: bigint }[]>`
    SELECT "catalogVersion" FROM "Store"`;
  return Number(catalogVersion);
}
