// How many bytes the include and exclude lists of sets would take, without reading them.

import type { Database } from "../database/database.js";

/** Of all sets, as they are now. */
export async function measureAllLists(db: Database): Promise<number> {
  const sets = await db.prisma.constraintSet.findMany({ select: { id: true } });
  return measureLists(
    db,
    sets.map(({ id }) => ({ setId: id })),
  );
}

/** Of these sets together, each as it is now or as it was at a catalog version. */
export async function measureLists(
  db: Database,
  sets: readonly { setId: string; catalogVersion?: bigint }[],
): Promise<number> {
  const ids = sets.map(({ setId }) => setId);
  const versions = sets.map(({ catalogVersion }) =>
    String(catalogVersion ?? Number.MAX_SAFE_INTEGER),
  );
  const [{ size }] = await db.prisma.$queryRaw<{ size: number }[]>`
    SELECT coalesce(sum(octet_length("itemId") + 3), 0)::float8 AS size
    FROM unnest(${ids}::text[], ${versions}::bigint[]) AS s(id, at)
    JOIN "SetEntry" ON "setId" = s.id
      AND "addedIn" <= s.at AND ("removedIn" IS NULL OR "removedIn" > s.at)`;
  return size;
}
