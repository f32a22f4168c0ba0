// The history of each constraint set's definition.

import type { Database } from "../database/database.js";
import type { SetRevision } from "../generated/client.js";

export type { SetRevision };

export interface RevisionPage {
  setId: string;
  take: number;
  /** The page starts at this version and goes back. */
  from: number;
}

/** Versions count from 1 with no gap, so a page is a range of them. */
export async function listRevisions(
  db: Database,
  pages: readonly RevisionPage[],
): Promise<SetRevision[][]> {
  const ranges = pages.map(({ setId, take, from }) => ({
    setId,
    version: { lte: from, gt: from - take },
  }));
  const orderBy = { version: "desc" } as const;
  const revisions = await db.prisma.setRevision.findMany({ where: { OR: ranges }, orderBy });
  return ranges.map(({ setId, version: { lte, gt } }) =>
    revisions.filter((row) => row.setId === setId && row.version <= lte && row.version > gt),
  );
}
