// Imports a file of items or of users.

import { upsertItems } from "../store/catalog/items.js";
import { rehearseUpsert } from "../store/catalog/upsert-group.js";
import type { Database } from "../store/database/database.js";
import type { ItemInput, WriteResult } from "../store/inputs.js";
import { upsertUsers } from "../store/users/users.js";
import { type PrepareWrite, paceOf, writeInBatches } from "./batches.js";
import { surveyEntries } from "./entries.js";
import { withoutErased } from "./erased-users.js";
import { deleteLacking, findLacking } from "./replace.js";
import type { Entry } from "./same-id.js";
import { BadRows, type CheckedImport, type Source, type Summary } from "./steps.js";

export async function checkEntryFile(
  source: Source,
  kind: "items" | "users",
  stored: Database,
): Promise<CheckedImport> {
  const { options } = source;
  const badRows = new BadRows();
  const file = await surveyEntries(source, kind, stored);
  let disagreeingRows = 0;
  let hasVariants = false;
  const fileIds = new Set<string>();
  const parentIds = new Set<string>();
  for await (const joined of file.read("Checking", badRows)) {
    for (const one of joined) {
      disagreeingRows += one.disagreeingRows;
      for (const { id, parentId } of one.entries) {
        hasVariants ||= Boolean(parentId);
        if (options.replace || options.dryRun) fileIds.add(id);
        if (options.replace && parentId) parentIds.add(parentId);
      }
    }
  }

  function upsert(db: Database, rows: ItemInput[]): Promise<WriteResult> {
    const atomic = options.strict;
    if (kind === "users") return upsertUsers(db, rows, { atomic, dryRun: options.dryRun });
    return options.dryRun ? rehearseItems(db, rows, fileIds) : upsertItems(db, rows, { atomic });
  }

  /** Variants come in a pass of their own, since a parent may stand anywhere in the file. */
  async function* entries(): AsyncGenerator<Entry[]> {
    for (const variants of hasVariants ? [false, true] : [false]) {
      for await (const joined of file.read("Importing")) {
        yield joined.flatMap((one) => one.entries.filter((e) => Boolean(e.parentId) === variants));
      }
    }
  }

  async function run(db: Database): Promise<Summary> {
    const summary: Summary & { variants: number } = {
      count: 0,
      changed: 0,
      variants: 0,
      disagreeingRows,
    };
    const isKept = (id: string): boolean => fileIds.has(id) || parentIds.has(id);
    // Before any write, so that a file that lacks too much changes nothing.
    const lacking =
      options.replace && badRows.count === 0 ? await findLacking(db, source, isKept) : undefined;
    const prepare: PrepareWrite<Entry> = (given) => async () => {
      const batch = kind === "users" ? await withoutErased(db, given) : given;
      if (batch.length < given.length)
        summary.erased = (summary.erased ?? 0) + given.length - batch.length;
      const result = await upsert(db, batch.map(inputOf));
      const refused = new Set(result.problems.map(({ path }) => path[0]));
      for (const { path, message } of result.problems) {
        badRows.add(batch[Number(path[0])].line, message);
      }
      summary.count += result.count;
      summary.changed += result.changed;
      summary.variants += batch.filter((e, index) => e.parentId && !refused.has(index)).length;
    };
    const pace = paceOf(db, kind);
    // A write can still refuse a row, such as one whose parent is missing. So that --strict imports
    // all or nothing, it writes the whole file as one batch.
    if (options.strict && !options.dryRun) pace.leastRows = Infinity;
    await writeInBatches(entries(), prepare, pace);
    if (!lacking || badRows.count > 0) return summary;
    if (!options.dryRun) await deleteLacking(db, lacking);
    return { ...summary, deleted: lacking.length };
  }
  return { columns: file.columns, notes: file.notes, badRows, run };
}

/** A dry run. A variant whose parent is only in the file would be stored, so it counts as new. */
async function rehearseItems(
  db: Database,
  rows: ItemInput[],
  fileIds: Set<string>,
): Promise<WriteResult> {
  const { count, changed, problems } = await rehearseUpsert(db, rows);
  const real = problems.filter(
    ({ code, path }) => code !== "NOT_FOUND" || !fileIds.has(rows[Number(path[0])].parentId ?? ""),
  );
  const waiting = problems.length - real.length;
  return { count: count + waiting, changed: changed + waiting, problems: real };
}

function inputOf({ id, title, description, parentId, vector, attributes }: Entry): ItemInput {
  return { id, title, description, parentId, vector, attributes };
}
