// --replace: deletes the items that a file no longer has.

import { InputError } from "../errors.js";
import { deleteItems, scanItems } from "../store/catalog/items.js";
import type { Database } from "../store/database/database.js";
import { paceOf, writeInBatches } from "./batches.js";
import type { Source } from "./steps.js";

/** An export that was cut short or filtered by mistake must not empty the shop. */
const mostShare = 0.1;

export async function findLacking(
  db: Database,
  { table, options }: Source,
  isKept: (id: string) => boolean,
): Promise<string[]> {
  const listed = { noun: "items", stored: 0, lacking: 0 };
  const all = { noun: "items and variants", stored: 0, lacking: 0 };
  const ids: string[] = [];
  for await (const page of scanItems(db.prisma)) {
    for (const { id, deleted, parentNumber } of page) {
      if (deleted) continue;
      if (!isKept(id)) ids.push(id);
      for (const tally of parentNumber === null ? [listed, all] : [all]) {
        tally.stored++;
        if (!isKept(id)) tally.lacking++;
      }
    }
  }
  const past = [listed, all].find(({ stored, lacking }) => lacking > mostShare * stored);
  if (!past || options.force) return ids;
  throw new InputError(
    `--replace would delete ${past.lacking} of the ${past.stored} ${past.noun}, such as "${ids[0]}", which is more than a tenth, so nothing was changed. Check that ${table.name} is whole, and add --force if it is.`,
  );
}

export function deleteLacking(db: Database, ids: string[]): Promise<void> {
  return writeInBatches(
    [ids],
    (batch) => async () => void (await deleteItems(db, batch)),
    paceOf(db, "items"),
  );
}
