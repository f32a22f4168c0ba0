// The stored items that an import's files do not have: counts them, and unlists or deletes them if asked.

import { InputError } from "../errors.js";
import { idsBehind } from "../store/catalog/aliases.js";
import { countItemsBeside, scanItemIds } from "../store/catalog/item-ids.js";
import { deleteItems, upsertItems } from "../store/catalog/items.js";
import type { Database } from "../store/database/database.js";
import { paceOf, writeInBatches } from "./batches.js";
import type { IdSet } from "./id-set.js";
import type { ImportOptions, Summary } from "./steps.js";

/** An export that was cut short or filtered by mistake must not empty the shop. */
const mostShare = 0.1;

/** Call it before any write, so that files that lack too much change nothing. `name` is theirs. */
export async function findLacking(
  db: Database,
  kept: IdSet,
  name: string,
  { replace, force }: ImportOptions,
): Promise<string[]> {
  const roots = { noun: "items", stored: 0, lacking: 0 };
  const all = { noun: "items and variants", stored: 0, lacking: 0 };
  const ids: string[] = [];
  const byAlias = new Set<string>();
  for (const names of kept.pages())
    for (const id of (await idsBehind(db.prisma, names)).values()) byAlias.add(id);
  for await (const page of scanItemIds(db)) {
    for (const { id, isVariant, listed } of page) {
      if (!listed && !replace) continue;
      const isLacking = !kept.has(id) && !byAlias.has(id);
      if (isLacking) ids.push(id);
      for (const tally of isVariant ? [all] : [roots, all]) {
        tally.stored++;
        if (isLacking) tally.lacking++;
      }
    }
  }
  const past = [roots, all].find(({ stored, lacking }) => lacking > mostShare * stored);
  if (!past || force) return ids;
  throw new InputError(
    `${replace ? "--replace would delete" : "--unlist-missing would unlist"} ${past.lacking} of the ${past.stored} ${past.noun}, such as "${ids[0]}", which is more than a tenth, so nothing was changed. Check that ${name} is whole, and add --force if it is.`,
  );
}

export async function removeLacking(
  db: Database,
  ids: string[],
  { replace, dryRun }: ImportOptions,
): Promise<Pick<Summary, "deleted" | "unlistedMissing">> {
  const remove = (some: string[]): Promise<unknown> =>
    replace
      ? deleteItems(db, some)
      : upsertItems(
          db,
          some.map((id) => ({ id, isInFeed: false })),
        );
  if (!dryRun)
    await writeInBatches(
      [ids],
      (some) => async () => void (await remove(some)),
      paceOf(db, "items"),
    );
  return replace ? { deleted: ids.length } : { unlistedMissing: ids.length };
}

export async function countLacking(db: Database, kept: IdSet): Promise<Pick<Summary, "lacking">> {
  return { lacking: await countItemsBeside(db, kept.pages()) };
}
