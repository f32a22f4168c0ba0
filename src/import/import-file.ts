// Imports files: opens each, checks every row of all of them, and then writes.

import { InputError } from "../errors.js";
import type { TrainingProgress } from "../models/learning.js";
import { printable } from "../printable.js";
import type { Database } from "../store/database/database.js";
import { usualTypeOf } from "./event-rows.js";
import { checkEventFiles } from "./events.js";
import type { Kind } from "./fields.js";
import { filesAt } from "./files.js";
import { checkEntryFiles } from "./items-and-users.js";
import { withExcerpts } from "./row-excerpts.js";
import { openSource } from "./source.js";
import type {
  BadRowList,
  CheckedImport,
  ColumnUse,
  ImportOptions,
  Source,
  Summary,
} from "./steps.js";
import { NoRows } from "./table.js";

export interface ImportTask extends Omit<ImportOptions, "onProgress"> {
  kind: Kind;
  /** Files or folders. */
  paths: string[];
}

/** How the first file is read. */
export interface Layout {
  /** The shop system whose export it is. */
  system?: string;
  columns: ColumnUse[];
  /** The type of every event, where no column gives one. */
  eventType?: string;
}

export interface ImportReport extends Layout {
  fileCount: number;
  summary: Summary;
  /** Warnings about things that may be mistakes, each with its place in a file. */
  notes: string[];
  badRows: BadRowList;
  /** Only with `allRows`. */
  disagreements?: BadRowList;
}

interface Listeners {
  report?(progress: TrainingProgress): void;
  /** Called before anything is written. */
  onLayout?(layout: Layout): void;
}

/** A smaller file is checked too quickly for its progress to be worth telling. */
const quickBytes = 1_000_000;
const mostNotes = 20;

export async function importFiles(
  { kind, paths, report, onLayout, ...options }: ImportTask & Listeners,
  withDatabase: (use: (db: Database) => Promise<ImportReport>) => Promise<ImportReport>,
): Promise<ImportReport> {
  const onProgress: ImportOptions["onProgress"] = (stage, done, total) => {
    const name = stage === "Importing" && options.dryRun ? "Comparing" : stage;
    if (stage === "Importing" || total >= quickBytes)
      report?.({ stage: `${name} ${kind}`, done, total });
  };
  const sources: Source[] = [];
  let checking: Promise<CheckedImport> | undefined;
  try {
    const files = await filesAt(paths);
    for (const [at, file] of files.entries()) {
      // A day with no orders gives a file with no rows.
      const mayBeEmpty = kind === "events" && (sources.length > 0 || at < files.length - 1);
      await openSource(kind, file, { ...options, onProgress }).then(
        (source) => sources.push(source),
        (error) => (error instanceof NoRows && mayBeEmpty) || Promise.reject(error),
      );
    }
    // Events are checked while the database opens. Items and users are checked against what it has.
    checking = kind === "events" ? checkEventFiles(sources) : undefined;
    checking?.catch(() => {});
    return await withDatabase(async (db) => {
      const checked = await checkImport(kind, sources, db, checking);
      const [first] = sources;
      const hasOneType = kind === "events" && !first.mapping.has("type");
      const layout = {
        system: first.table.system,
        columns: checked.columns,
        eventType: hasOneType ? usualTypeOf(first) : undefined,
      };
      onLayout?.(layout);
      const summary = await checked.run(db);
      const { count, listed } = checked.badRows;
      const notes = checked.notes.slice(0, mostNotes);
      const report = {
        ...layout,
        fileCount: files.length,
        summary,
        notes,
        badRows: { count, listed },
      };
      if (!options.allRows) return report;
      const lists = checked.disagreements
        ? [report.badRows, checked.disagreements]
        : [report.badRows];
      const [badRows, disagreements] = await withExcerpts(first.table, lists);
      return { ...report, badRows, disagreements };
    });
  } finally {
    await checking?.catch(() => {});
    for (const { close } of sources) await close();
  }
}

/** Checks every row, and writes nothing. `begun` is the check of files of events, if that has started. */
export async function checkImport(
  kind: Kind,
  sources: Source[],
  db: Database,
  begun?: Promise<CheckedImport>,
): Promise<CheckedImport> {
  const { strict, dryRun } = sources[0].options;
  const found = await (kind === "events"
    ? (begun ?? checkEventFiles(sources))
    : checkEntryFiles(sources, kind, db));
  const notes = [...found.notes, ...sources.flatMap(({ table }) => [...(table.notes ?? [])])];
  if (!strict || dryRun) return { ...found, notes };

  requireNoBadRows(found.badRows);
  return {
    ...found,
    notes,
    async run(db): Promise<Summary> {
      // What is stored can refuse a row of a later file, when the earlier ones would be written.
      if (sources.length > 1) await found.run(db, { dryRun: true });
      requireNoBadRows(found.badRows);
      const summary = await found.run(db);
      requireNoBadRows(found.badRows);
      return summary;
    },
  };
}

export function describeBadRows({ listed, count }: BadRowList): string[] {
  const lines = listed.map(({ file, line, message }) => `${file}:${line}: ${message}`);
  if (count > listed.length) lines.push(`And ${count - listed.length} more.`);
  return lines.map(printable);
}

function requireNoBadRows(badRows: BadRowList): void {
  if (badRows.count === 0) return;
  const rows = badRows.count === 1 ? "1 row is" : `${badRows.count} rows are`;
  throw InputError.ofLines([
    ...describeBadRows(badRows),
    `Nothing was imported, because ${rows} bad. Correct the file, or leave out --strict to import the rest.`,
  ]);
}
