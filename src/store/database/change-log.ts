// The change log as a whole: its latest version, and its length. commit.ts appends to it.

import type { Database } from "./database.js";

export async function headVersion(db: Database): Promise<number> {
  const [{ catalogVersion }] = await db.prisma.$queryRaw<{ catalogVersion: bigint }[]>`
    SELECT "catalogVersion" FROM "Store"`;
  return Number(catalogVersion);
}

/** Deletes oldest first, so a reader that finds the next version it needs has all later ones too. */
export async function trimChangeLog(db: Database): Promise<void> {
  await db.prisma.$executeRaw`
    DELETE FROM "Change" WHERE version <= least(
      (SELECT "catalogVersion" FROM "Store") - ${db.limits.changeLogLength},
      (SELECT min(version) FROM "Change") + 5000)`;
}
