// Reads and writes placements, with every earlier version of each.

import { isDeepStrictEqual } from "node:util";
import type { AuthoredWrite } from "../catalog/constraint-sets.js";
import type { Database, Transaction } from "../database/database.js";
import type {
  Placement as PlacementRow,
  PlacementRevision as RevisionRow,
} from "../generated/client.js";
import type { Problem } from "../inputs.js";
import { isStorable, notFound } from "../validation.js";
import type { Definition } from "./placement-definition.js";

export type Placement = Omit<PlacementRow, "definition"> & { definition: Definition };
export type PlacementRevision = Omit<RevisionRow, "definition"> & { definition: Definition };

/** A set or a model that a definition names, and where. */
export interface Use {
  kind: "set" | "model";
  id: string;
  path: Problem["path"];
}

export async function findPlacements(
  tx: Transaction,
  ids: readonly string[],
): Promise<Placement[]> {
  return (await tx.placement.findMany({
    where: { id: { in: ids.filter(isStorable) } },
  })) as Placement[];
}

export async function listPlacements(
  tx: Transaction,
  take?: number,
  afterId = "",
): Promise<Placement[]> {
  return (await tx.placement.findMany({
    where: { id: { gt: afterId } },
    orderBy: { id: "asc" },
    take,
  })) as Placement[];
}

export function countPlacements(db: Database): Promise<number> {
  return db.prisma.placement.count();
}

/** Newest first, starting at the version `from`. */
export async function listPlacementRevisions(
  tx: Transaction,
  placementId: string,
  from: number,
  take: number,
): Promise<PlacementRevision[]> {
  const where = { placementId, version: { lte: from } };
  return (await tx.placementRevision.findMany({
    where,
    orderBy: { version: "desc" },
    take,
  })) as PlacementRevision[];
}

/** Takes the placement's next version, unless the definition is the same as before. */
export async function storePlacement(
  { tx, log, author }: AuthoredWrite,
  id: string,
  { definition, uses }: { definition: Definition; uses: Use[] },
  now: Date,
): Promise<{ placement?: Placement; problems: Problem[] }> {
  const [setIds, modelIds] = ["set", "model"].map((kind) => [
    ...new Set(uses.filter((use) => use.kind === kind).map((use) => use.id)),
  ]);
  const found = {
    set: await tx.constraintSet.findMany({ where: { id: { in: setIds } }, select: { id: true } }),
    model: await tx.model.findMany({
      where: { id: { in: modelIds }, complete: true },
      select: { id: true },
    }),
  };
  const problems = uses
    .filter((use) => !found[use.kind].some((row) => row.id === use.id))
    .map(({ kind, id: missing, path }) =>
      notFound(path, `There is no ${kind === "set" ? "constraint set" : kind} "${missing}".`),
    );
  if (problems.length > 0) return { problems };

  const [before] = await findPlacements(tx, [id]);
  if (before && isDeepStrictEqual(before.definition, definition))
    return { placement: before, problems };
  const armsSince =
    before && isDeepStrictEqual(before.definition.arms, definition.arms) ? before.armsSince : now;
  const data = { version: (before?.version ?? 0) + 1, definition, setIds, modelIds, armsSince };
  const placement = (await tx.placement.upsert({
    where: { id },
    create: { id, ...data },
    update: data,
  })) as Placement;
  await tx.placementRevision.create({
    data: {
      placementId: id,
      version: data.version,
      definition,
      author: author.name,
      authorKeyId: author.keyId,
    },
  });
  log({ touchesConfig: true });
  return { placement, problems };
}

/** False if there was no such placement. */
export async function deletePlacementIn({ tx, log }: AuthoredWrite, id: string): Promise<boolean> {
  if (!isStorable(id) || (await tx.placement.deleteMany({ where: { id } })).count === 0)
    return false;
  log({ touchesConfig: true });
  return true;
}
