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
import { isSameExperiment } from "./arms.js";
import { endPhase, startPhase } from "./phases.js";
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

function idsOf(uses: Use[], kind: Use["kind"]): string[] {
  return [...new Set(uses.filter((use) => use.kind === kind).map((use) => use.id))];
}

/** A problem for each set or model that does not exist. */
export async function checkUses(tx: Transaction, uses: Use[]): Promise<Problem[]> {
  const select = { id: true };
  const found = {
    set: await tx.constraintSet.findMany({ where: { id: { in: idsOf(uses, "set") } }, select }),
    model: await tx.model.findMany({
      where: { id: { in: idsOf(uses, "model") }, complete: true },
      select,
    }),
  };
  return uses
    .filter((use) => !found[use.kind].some((row) => row.id === use.id))
    .map(({ kind, id: missing, path }) =>
      notFound(path, `There is no ${kind === "set" ? "constraint set" : kind} "${missing}".`),
    );
}

/**
 * Takes the placement's next version, unless the definition is the same as before. Its uses must
 * have passed `checkUses`. `kept` is the arm that it came from.
 */
export async function storePlacement(
  { tx, log, author }: AuthoredWrite,
  id: string,
  { definition, uses }: { definition: Definition; uses: Use[] },
  now: Date,
  kept?: string,
): Promise<Placement> {
  const [before] = await findPlacements(tx, [id]);
  if (before && isDeepStrictEqual(before.definition, definition)) return before;
  const data = {
    version: (before?.version ?? 0) + 1,
    definition,
    setIds: idsOf(uses, "set"),
    modelIds: idsOf(uses, "model"),
  };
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
  if (!before || !isSameExperiment(before.definition, definition)) {
    await endPhase(tx, id, now, kept);
    await startPhase(tx, placement, now);
  }
  log({ touchesConfig: true });
  return placement;
}

/** False if there was no such placement. */
export async function deletePlacementIn(
  { tx, log }: AuthoredWrite,
  id: string,
  now: Date,
): Promise<boolean> {
  if (!isStorable(id) || (await tx.placement.deleteMany({ where: { id } })).count === 0)
    return false;
  await endPhase(tx, id, now);
  log({ touchesConfig: true });
  return true;
}
