// Imports a file: picks its format, maps its columns, checks every row, and then writes.

import { InputError } from "../errors.js";
import { defaultLimits } from "../limits.js";
import type { TrainingProgress } from "../models/learning.js";
import { printable } from "../printable.js";
import type { Database } from "../store/database/database.js";
import { checkId } from "../store/validation.js";
import { dateReadings } from "./dates.js";
import { usualTypeOf } from "./event-rows.js";
import { checkEventFile } from "./events.js";
import { fieldsOf, type Kind } from "./fields.js";
import { openTable } from "./formats/open-table.js";
import { checkEntryFile } from "./items-and-users.js";
import { headerScore, mapColumns, parseChoices, skippedColumns } from "./mapping.js";
import {
  amountColumnOf,
  chooseMoneyColumn,
  countsPerUser,
  isProductType,
  orderColumnOf,
  withOrderName,
} from "./order-lines.js";
import { asShopify } from "./shops/shopify.js";
import { asWooCommerce } from "./shops/woocommerce.js";
import type { BadRows, CheckedImport, ColumnUse, ImportOptions, Source, Summary } from "./steps.js";
import type { Table } from "./table.js";

export interface ImportTask extends Omit<ImportOptions, "onProgress"> {
  kind: Kind;
  path: string;
}

/** How the file is read. */
export interface Layout {
  columns: ColumnUse[];
  /** The type of every event, where no column gives one. */
  eventType?: string;
}

export interface ImportReport extends Layout {
  name: string;
  summary: Summary;
  /** Warnings about things that may be mistakes, each with its place in the file. */
  notes: string[];
  badRows: Pick<BadRows, "count" | "listed">;
}

interface Listeners {
  report?(progress: TrainingProgress): void;
  /** Called before anything is written. */
  onLayout?(layout: Layout): void;
}

/** A smaller file is checked too quickly for its progress to be worth telling. */
const quickBytes = 1_000_000;

export async function importFile(
  { kind, path, report, onLayout, ...options }: ImportTask & Listeners,
  withDatabase: (use: (db: Database) => Promise<ImportReport>) => Promise<ImportReport>,
): Promise<ImportReport> {
  const source = await openSource(kind, path, {
    ...options,
    onProgress(stage, done, total): void {
      const name = stage === "Importing" && options.dryRun ? "Comparing" : stage;
      if (stage === "Importing" || total >= quickBytes)
        report?.({ stage: `${name} ${kind}`, done, total });
    },
  });
  // Events are checked while the database opens. Items and users are checked against what it has.
  const checking = kind === "events" ? checkEventFile(source) : undefined;
  const settled = Promise.resolve(checking).catch(() => {});
  return withDatabase(async (db) => {
    const { columns, notes, badRows, run } = await checkImport(kind, source, db, checking);
    const hasOneType = kind === "events" && !source.mapping.has("type");
    const layout = { columns, eventType: hasOneType ? usualTypeOf(source) : undefined };
    onLayout?.(layout);
    const summary = await run(db);
    return {
      ...layout,
      name: source.table.name,
      summary,
      notes,
      badRows: { count: badRows.count, listed: badRows.listed },
    };
  }).finally(() => settled.then(source.close));
}

export async function openSource(
  kind: Kind,
  path: string,
  options: ImportOptions = {},
): Promise<Source> {
  const { limits = defaultLimits, type } = options;
  const fields = fieldsOf[kind];
  const choices = parseChoices(options.map ?? [], fields);
  // Refuses an unknown format before the file is read.
  dateReadings(options.dateFormat, false);
  if (kind === "events" && type !== undefined) {
    const problem = checkId([], type, limits, "type");
    if (problem) throw new InputError(`--type: ${problem.message} Give a word such as purchase.`);
    // What the user says outranks a column that only looks like the type.
    if (!choices.has("type")) choices.set("type", "");
  }
  if (options.replace && kind !== "items") throw new InputError("--replace is for items alone.");
  const score = headerScore(fields, choices);
  const { table: plain, close } = await openTable(path, options, score, limits);
  try {
    const table =
      (kind === "items" && ((await asShopify(plain)) ?? (await asWooCommerce(plain)))) ||
      (kind === "events" ? withOrderName(plain) : plain);
    const skipped = skippedColumns(table, options.skip ?? []);
    const mapping = mapColumns(table, fields, choices, skipped);
    await requireRows(table);
    const source = { table, mapping, skipped, options, limits, holdsOrders: false, close };
    if (kind !== "events") return source;
    const guessedType = choices.has("type") ? undefined : mapping.get("type");
    if (guessedType !== undefined && (await isProductType(table, guessedType)))
      mapping.delete("type");
    if (!choices.has("orderId") && (await countsPerUser(table, mapping))) mapping.delete("orderId");
    const amountColumn = amountColumnOf(table, mapping, skipped);
    chooseMoneyColumn(table, mapping, choices);
    return {
      ...source,
      amountColumn,
      isValueChosen: choices.has("value"),
      holdsOrders: orderColumnOf(table) >= 0,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Checks every row, and writes nothing. `begun` is the check of an events file, if that has started. */
export async function checkImport(
  kind: Kind,
  source: Source,
  db: Database,
  begun?: Promise<CheckedImport>,
): Promise<Required<CheckedImport>> {
  const { table, options } = source;
  const found = await (kind === "events"
    ? (begun ?? checkEventFile(source))
    : checkEntryFile(source, kind, db));
  const checked = { ...found, notes: [...(found.notes ?? []), ...(table.notes ?? [])] };
  if (!options.strict || options.dryRun) return checked;

  requireNoBadRows(table, checked.badRows);
  return {
    ...checked,
    async run(db): Promise<Summary> {
      const summary = await checked.run(db);
      requireNoBadRows(table, checked.badRows);
      return summary;
    },
  };
}

export function describeBadRows(
  name: string,
  { listed, count }: ImportReport["badRows"],
): string[] {
  const lines = listed.map(({ line, message }) => `${name}:${line}: ${message}`);
  if (count > listed.length) lines.push(`${name}: and ${count - listed.length} more.`);
  return lines.map(printable);
}

async function requireRows(table: Table): Promise<void> {
  for await (const rows of table.rows()) if (rows.length > 0) return;
  throw new InputError(`${table.name} has a header but no rows. Export it again with its data.`);
}

function requireNoBadRows({ name }: Table, badRows: BadRows): void {
  if (badRows.count === 0) return;
  const rows = badRows.count === 1 ? "1 row is" : `${badRows.count} rows are`;
  throw InputError.ofLines([
    ...describeBadRows(name, badRows),
    `Nothing was imported, because ${rows} bad. Correct the file, or leave out --strict to import the rest.`,
  ]);
}
