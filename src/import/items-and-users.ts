// Imports files of items or of users.

import { existingItemIds, upsertItems } from "../store/catalog/items.js";
import { rehearseUpsert } from "../store/catalog/upsert-group.js";
import type { Database } from "../store/database/database.js";
import type { ItemInput, WriteResult } from "../store/inputs.js";
import { mergeMany } from "../store/users/merges.js";
import { upsertUsers } from "../store/users/users.js";
import { type PrepareWrite, paceOf, writeInBatches } from "./batches.js";
import { type EntryFile, surveyEntries } from "./entries.js";
import { withoutErased } from "./erased-users.js";
import { IdSet } from "./id-set.js";
import { countLacking, findLacking, removeLacking } from "./lacking.js";
import { OtherNames } from "./other-names.js";
import type { Entry } from "./same-id.js";
import {
  BadRows,
  type CheckedImport,
  joinBadRows,
  type Source,
  type Summary,
  sumOf,
} from "./steps.js";
import { refuseWrongKind } from "./wrong-kind.js";

type EntryKind = "items" | "users";

interface CheckedFile {
  source: Source;
  file: EntryFile;
  badRows: BadRows;
  names: OtherNames;
  hasVariants: boolean;
  disagreements: BadRows;
}

/** The files are written in turn, so where two have the same ID the later one counts. */
export async function checkEntryFiles(
  sources: Source[],
  kind: EntryKind,
  stored: Database,
): Promise<CheckedImport> {
  const { options, table } = sources[0];
  /** The IDs that the files have, and those that they name as parents or rename. */
  const ids = { own: new IdSet(), kept: new IdSet() };
  const files: CheckedFile[] = [];
  for (const source of sources) files.push(await checkFile(source, kind, stored, ids));
  const badRows = joinBadRows(() => files.map((file) => file.badRows));

  async function run(db: Database, { dryRun } = options): Promise<Summary> {
    const removes = options.replace || options.unlistMissing;
    const name = sources.length > 1 ? "each file" : table.name;
    const lacking =
      removes && badRows.count === 0 ? await findLacking(db, ids.kept, name, options) : undefined;
    const summaries: Summary[] = [];
    for (const [at, source] of sources.entries()) {
      // The files before it may have stored types and variants that this one has to keep.
      if (at > 0 && !dryRun) files[at] = await checkFile(source, kind, db, ids);
      summaries.push(await write(db, files[at], kind, { dryRun, fileIds: ids.own }));
    }
    const summary = sumOf(summaries);
    if (lacking && badRows.count === 0) {
      const still = lacking.filter((id) => !ids.kept.has(id));
      return { ...summary, ...(await removeLacking(db, still, { ...options, dryRun })) };
    }
    return kind === "items" && !table.onlyAdds
      ? { ...summary, ...(await countLacking(db, ids.kept)) }
      : summary;
  }
  return {
    columns: files[0].file.columns,
    notes: files.flatMap(({ file }) => file.notes),
    badRows,
    disagreements: joinBadRows(() => files.map((file) => file.disagreements)),
    run,
  };
}

async function checkFile(
  source: Source,
  kind: EntryKind,
  db: Database,
  ids: Record<"own" | "kept", IdSet>,
): Promise<CheckedFile> {
  await refuseWrongKind(kind, source);
  const file = await surveyEntries(source, kind, db);
  const [badRows, disagreements, names] = [
    new BadRows(source),
    new BadRows(source),
    new OtherNames(),
  ];
  const checked = { source, file, badRows, names, hasVariants: false, disagreements };
  for await (const joined of file.read("Checking", badRows)) {
    for (const { entries, disagreements: overruled } of joined) {
      for (const { line, message } of overruled) disagreements.add(line, message);
      await file.checkEnd(entries, badRows);
      if (kind === "users") continue;
      names.see(entries);
      for (const { id, parentId } of entries) {
        checked.hasVariants ||= Boolean(parentId);
        if (source.options.dryRun || source.options.strict) ids.own.add(id);
        ids.kept.add(id);
        if (parentId) ids.kept.add(parentId);
      }
    }
  }
  for (const id of names.renamed.keys()) ids.kept.add(id);
  return checked;
}

async function write(
  db: Database,
  { source, file, badRows, names, hasVariants, disagreements }: CheckedFile,
  kind: EntryKind,
  { dryRun, fileIds }: { dryRun?: boolean; fileIds: IdSet },
): Promise<Summary> {
  const { options, table, mapping } = source;
  const sums = {
    count: 0,
    changed: 0,
    variants: 0,
    unlisted: 0,
    erased: 0,
    disagreeingRows: disagreements.count,
  };
  // A file of stock or prices may go on naming what the catalog's feed has dropped.
  const isInFeed = options.unlistMissing || mapping.has("title") || undefined;

  function upsert(entries: Entry[]): Promise<WriteResult> {
    const atomic = options.strict;
    const rows = entries.map(
      ({ id, title, description, parentId, vector, attributes, listed }) => ({
        ...{ id, title, description, parentId, vector, attributes },
        ...(kind === "items" && { listed, isInFeed }),
      }),
    );
    if (kind === "users") return upsertUsers(db, rows, { atomic, dryRun });
    return dryRun ? rehearseItems(db, rows, fileIds) : upsertItems(db, rows, { atomic });
  }

  async function toWrite(given: Entry[]): Promise<Entry[]> {
    if (kind === "users") return withoutErased(db, given);
    if (!table.onlyAdds) return given;
    // An order line whose SKU names nothing goes by its name.
    const namesOf = ({ id, title }: Entry): string[] => [id, title ?? id];
    const known = await existingItemIds(db, given.flatMap(namesOf));
    return given.filter((entry) => !namesOf(entry).some((name) => known.has(name)));
  }

  /** Variants come in a pass of their own, since a parent may stand anywhere in the file. */
  async function* entries(): AsyncGenerator<Entry[]> {
    for (const variants of hasVariants ? [false, true] : [false]) {
      for await (const joined of file.read("Importing"))
        yield joined.flatMap((one) => one.entries.filter((e) => Boolean(e.parentId) === variants));
    }
  }

  const prepare: PrepareWrite<Entry> = (given) => async () => {
    const batch = await toWrite(given);
    sums[kind === "users" ? "erased" : "count"] += given.length - batch.length;
    const result = await upsert(batch);
    const refused = new Set(result.problems.map(({ path }) => path[0]));
    for (const { path, message } of result.problems)
      badRows.add(batch[Number(path[0])].line, message);
    const written = result.count > 0 ? batch.filter((_, index) => !refused.has(index)) : [];
    sums.count += result.count;
    sums.changed += result.changed;
    sums.variants += written.filter(({ parentId }) => parentId).length;
    sums.unlisted += written.filter(({ parentId, listed }) => !parentId && listed === false).length;
    if (kind === "users" && !dryRun)
      await mergeMany(
        db,
        written.flatMap(({ id, aliases = [] }) => aliases.map((from) => ({ from, into: id }))),
      );
  };
  const pace = paceOf(db, kind);
  // A write can still refuse a row, such as one whose parent is missing. So that --strict imports
  // all or nothing, it writes the whole file as one batch.
  if (options.strict && !dryRun) pace.leastRows = Infinity;
  if (!dryRun) await names.rename(db);
  await writeInBatches(entries(), prepare, pace);
  if (!dryRun && sums.count > 0) await names.store(db);
  const { erased, unlisted, ...always } = sums;
  return { ...always, ...(erased > 0 && { erased }), ...(unlisted > 0 && { unlisted }) };
}

/** A dry run. A variant whose parent is only in the files would be stored, so it counts as new. */
async function rehearseItems(
  db: Database,
  rows: ItemInput[],
  fileIds: IdSet,
): Promise<WriteResult> {
  const { count, changed, problems } = await rehearseUpsert(db, rows);
  const real = problems.filter(
    ({ code, path }) => code !== "NOT_FOUND" || !fileIds.has(rows[Number(path[0])].parentId ?? ""),
  );
  const waiting = problems.length - real.length;
  return { count: count + waiting, changed: changed + waiting, problems: real };
}
