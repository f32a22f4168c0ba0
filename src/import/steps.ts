// An import has two steps. Checking reads the whole file, and gives a CheckedImport. Nothing is
// written until that is run. This file holds what the steps share.

import type { Limits } from "../limits.js";
import type { ItemCounts } from "../store/catalog/item-ids.js";
import type { Database } from "../store/database/database.js";
import type { Problem } from "../store/inputs.js";
import { BadRow } from "./cells.js";
import type { Choices, Mapping } from "./mapping.js";
import type { Decimal } from "./numbers.js";
import type { Row, Table } from "./table.js";

export interface ImportOptions {
  /** Each like "id=Handle,title=Name". */
  map?: string[];
  /** Each like "Tags=,". */
  list?: string[];
  skip?: string[];
  /** Of every event, or of attributes like "Stock=text,Zip=text". */
  type?: string;
  strict?: boolean;
  /** Lists up to 200,000 bad rows of an upload's one file, each with its first cells. */
  allRows?: boolean;
  dryRun?: boolean;
  /** Also deletes the items that the file lacks; with `force`, however many. */
  replace?: boolean;
  /** The same, but it unlists them. */
  unlistMissing?: boolean;
  /** For events: adds the orders with no customer of a file that release 0.1 imported. */
  force?: boolean;
  /** What messages call the file, and what its format is taken from. The default is its path. */
  name?: string;
  format?: string;
  sheet?: string;
  dateFormat?: string;
  decimal?: Decimal;
  encoding?: string;
  limits?: Limits;
  onProgress?(stage: Stage, doneBytes: number, totalBytes: number): void;
}

export type Stage = "Reading" | "Checking" | "Importing";

/** What every kind of import starts from. */
export interface Source {
  table: Table;
  mapping: Mapping;
  choices: Choices;
  skipped: Set<number>;
  options: ImportOptions;
  limits: Limits;
  /** True for events with a column of order numbers or order dates. */
  holdsOrders: boolean;
  /** The column whose amount goes into an event's ID, unless --map has chosen the value. */
  amountColumn?: number;
  close(): Promise<void>;
}

export interface ColumnUse {
  column: string;
  /** The field or attribute that it fills; none if it is ignored. */
  target?: string;
  /** An attribute's type, such as "number" or "list of text". */
  type?: string;
  note?: string;
}

export interface Summary {
  /** Items, users or events that are now stored as the file has them. */
  count: number;
  /** Of those, the ones that were new or different. */
  changed: number;
  /** Of `count`, the items that are variants of another. */
  variants?: number;
  /** Rows that gave an ID other values than an earlier row did. */
  disagreeingRows?: number;
  /** With `replace`. It is missing if bad rows left it in doubt which items the file has. */
  deleted?: number;
  /** The same with `unlistMissing`. */
  unlistedMissing?: number;
  /** With neither: what is stored and listed, and is not in the files. */
  lacking?: ItemCounts;
  /** Of `count`, the drafts and their like, without variants. */
  unlisted?: number;
  /** Rows of events that were left out, since they are about no item. */
  withoutItem?: number;
  /** Rows of cancelled and refunded orders, and the stored purchases that they have taken back. */
  undone?: number;
  takenBack?: number;
  /** Users who were left out since they have been erased, or events that were for that reason. */
  erased?: number;
  /** Rows of events that were left out, since they have neither a user nor an order. */
  withoutUser?: number;
  /** Lines with no customer that were left out, as when release 0.1 imported this file. */
  leftOutBefore?: number;
  /** Rows that were added to another of the same order line, or that repeat an event. */
  joinedRows?: number;
  /** Of `count`, the stored order lines whose amounts or user the file has changed. */
  corrected?: number;
  /** This and the next three are parts of `count`. */
  returns?: number;
  inGuestOrders?: number;
  forUnknownItems?: number;
  /** The first twenty types that are neither built in nor defined, the commonest first. */
  unknownTypes?: { type: string; count: number }[];
}

/** Of several files. */
export function sumOf(summaries: Summary[]): Summary {
  const sums = new Map<string, number>();
  const types = new Map<string, number>();
  for (const { unknownTypes = [], ...counts } of summaries) {
    for (const [name, count] of Object.entries(counts))
      sums.set(name, (sums.get(name) ?? 0) + Number(count));
    for (const { type, count } of unknownTypes) types.set(type, (types.get(type) ?? 0) + count);
  }
  const unknownTypes = Array.from(types, ([type, count]) => ({ type, count }));
  return {
    count: 0,
    changed: 0,
    ...Object.fromEntries(sums),
    ...(summaries[0].unknownTypes && {
      unknownTypes: unknownTypes.sort((a, b) => b.count - a.count).slice(0, 20),
    }),
  };
}

export interface CheckedImport {
  columns: ColumnUse[];
  notes: string[];
  /** Running may find more, since what is stored can refuse a row too. */
  badRows: BadRowList;
  /** Rows that gave an ID other values than an earlier row did. */
  disagreements?: BadRowList;
  run(db: Database, options?: Pick<ImportOptions, "dryRun">): Promise<Summary>;
}

export interface BadRowList {
  readonly count: number;
  /** The first that were found, in the files' order. */
  readonly listed: { file: string; line: number; message: string; excerpt?: string }[];
}

const [usuallyListed, mostListed] = [100, 200_000];
/** A message may quote a column's name, so the number of rows alone does not bound a report. */
export const mostReportCharacters = 20_000_000;

export class BadRows implements BadRowList {
  count = 0;
  private characters = 0;
  private readonly kept: BadRowList["listed"] = [];

  private readonly file: string;
  private readonly most: number;

  constructor({ table, options }: { table: Pick<Table, "name">; options?: ImportOptions }) {
    this.file = table.name;
    this.most = options?.allRows ? mostListed : usuallyListed;
  }

  add(line: number, message: string): void {
    this.characters += this.file.length + message.length;
    if (this.count++ < this.most && this.characters <= mostReportCharacters)
      this.kept.push({ file: this.file, line, message });
  }

  get listed(): BadRowList["listed"] {
    return this.kept.toSorted((a, b) => a.line - b.line);
  }
}

export function joinBadRows(parts: () => BadRowList[]): BadRowList {
  return {
    get count(): number {
      return parts().reduce((sum, { count }) => sum + count, 0);
    },
    get listed(): BadRowList["listed"] {
      const lists = parts().map(({ listed }) => listed);
      return lists.flat().slice(0, Math.max(usuallyListed, ...lists.map(({ length }) => length)));
    },
  };
}

export function rowsOf({ table, options }: Source, stage: Stage): AsyncIterable<Row[]> {
  return table.rows((doneBytes) => options.onProgress?.(stage, doneBytes, table.sizeBytes));
}

/** Gives undefined for a bad row. Only one of the passes gives `badRows`, to report it once. */
export function attempt<Result>(
  row: Row,
  read: (row: Row) => Result,
  badRows?: BadRows,
): Result | undefined {
  try {
    if (row.fault) throw new BadRow(row.fault);
    return read(row);
  } catch (error) {
    if (!(error instanceof BadRow)) throw error;
    badRows?.add(row.line, error.message);
    return undefined;
  }
}

/** Fails the row with the catalog's problem, under the name of the column at fault. */
export function refuse(problem: Problem | undefined, columns: ColumnUse[]): void {
  if (problem) throw new BadRow(describeProblem(problem, columns));
}

export function describeProblem(problem: Problem, columns: ColumnUse[]): string {
  const [field, attribute] = problem.path;
  const use = columns.find(({ target, type }) => target && target === (type ? attribute : field));
  return use ? `${use.column}: ${problem.message}` : problem.message;
}

/** A column that --map gives to two fields shows under both. */
export function fieldUses({ table, mapping }: Source): ColumnUse[] {
  return [...mapping].map(([target, index]) => ({ column: table.columns[index], target }));
}
