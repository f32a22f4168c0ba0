// Plans the import of a file: picks its format, maps its columns and checks every row.

import { checkId } from "../catalog/validation.js";
import { InputError } from "../errors.js";
import { defaultLimits, type Limits } from "../limits.js";
import { openCsv } from "./csv.js";
import { dateReadings } from "./dates.js";
import { planEvents } from "./events.js";
import { fieldsOf, type Kind } from "./fields.js";
import { planEntries } from "./items-and-users.js";
import { headerScore, mapColumns, parseChoices } from "./mapping.js";
import type { BadRows, ImportOptions, Plan, Source, Summary } from "./plan.js";
import type { HeaderScore, Table } from "./table.js";
import { openTextFile } from "./text-file.js";

/** Reads only the start of the file. */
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
  if (type !== undefined) {
    const problem = checkId([], type, limits, "type");
    if (problem) throw new InputError(`--type: ${problem.message} Give a word such as purchase.`);
    // What the user says outranks a column that only looks like the type.
    if (!choices.has("type")) choices.set("type", "");
  }
  const table = await openTable(path, options, headerScore(fields, choices), limits);
  const mapping = mapColumns(table, fields, choices);
  await requireRows(table);
  return { table, mapping, options, limits };
}

/** Checks every row, with no database. */
export async function planImport(kind: Kind, source: Source): Promise<Plan> {
  const { table, options } = source;
  const plan = kind === "events" ? await planEvents(source) : await planEntries(source, kind);
  if (!options.strict) return plan;

  requireNoBadRows(table, plan.badRows);
  return {
    ...plan,
    async run(db): Promise<Summary> {
      const summary = await plan.run(db);
      requireNoBadRows(table, plan.badRows);
      return summary;
    },
  };
}

export function describeBadRows(name: string, { listed, count }: BadRows): string {
  const lines = listed.map(({ line, message }) => `${name}:${line}: ${message}`);
  if (count > listed.length) lines.push(`${name}: and ${count - listed.length} more.`);
  return lines.join("\n");
}

async function openTable(
  path: string,
  { encoding }: ImportOptions,
  score: HeaderScore,
  limits: Limits,
): Promise<Table> {
  const file = await openTextFile(path, encoding);
  const format = /\.(xlsx?|ods|numbers|parquet|json|jsonl|ndjson|gz|zip)$/i.exec(path)?.[0];
  if (format) {
    throw new InputError(`${path} is a ${format} file, and Espalier reads CSV. Save it as CSV.`);
  }
  return openCsv(file, score, limits);
}

async function requireRows(table: Table): Promise<void> {
  for await (const rows of table.rows()) if (rows.length > 0) return;
  throw new InputError(`${table.name} has a header but no rows. Export it again with its data.`);
}

function requireNoBadRows({ name }: Table, badRows: BadRows): void {
  if (badRows.count === 0) return;
  const rows = badRows.count === 1 ? "1 row is" : `${badRows.count} rows are`;
  throw new InputError(
    `${describeBadRows(name, badRows)}\nNothing was imported, because ${rows} bad. Correct the file, or leave out --strict to import the rest.`,
  );
}
