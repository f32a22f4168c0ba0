// Opens one file for an import: picks its format and its shop system, and maps its columns.

import { InputError } from "../errors.js";
import { defaultLimits } from "../limits.js";
import { checkId } from "../store/validation.js";
import { dateReadings } from "./dates.js";
import { withWholeTime } from "./event-columns.js";
import { fieldsOf, type Kind } from "./fields.js";
import { openTable } from "./formats/open-table.js";
import { type Choices, headerScore, mapColumns, parseChoices, skippedColumns } from "./mapping.js";
import {
  amountColumnOf,
  chooseMoneyColumn,
  countsPerUser,
  isProductType,
  orderColumnOf,
} from "./order-lines.js";
import type { ImportOptions, Source } from "./steps.js";
import { adaptTable, withSystemHeaders } from "./systems/systems.js";
import { NoRows, type Table } from "./table.js";

export async function openSource(
  kind: Kind,
  path: string,
  options: ImportOptions = {},
): Promise<Source> {
  const { limits = defaultLimits } = options;
  const fields = fieldsOf[kind];
  const choices = choicesOf(kind, options);
  const score = withSystemHeaders(kind, headerScore(fields, choices));
  const { table: plain, close } = await openTable(path, options, score, limits);
  try {
    const adapted = await adaptTable(kind, plain, choices);
    const table =
      kind === "events" && !choices.has("occurredAt") ? await withWholeTime(adapted) : adapted;
    const skipped = skippedColumns(table, options.skip ?? []);
    const mapping = mapColumns(table, fields, choices, skipped);
    await requireRows(plain);
    const source = { table, mapping, choices, skipped, options, limits, holdsOrders: false, close };
    return kind === "events" ? await withEventColumns(source) : source;
  } catch (error) {
    await close();
    throw error;
  }
}

/** Refuses wrong flags before a file is read. */
function choicesOf(kind: Kind, options: ImportOptions): Choices {
  const { limits = defaultLimits, type, replace, unlistMissing } = options;
  const choices = parseChoices(options.map ?? [], fieldsOf[kind]);
  dateReadings(options.dateFormat, false);
  if (kind === "events" && type !== undefined) {
    const problem = checkId([], type, limits, "type");
    if (problem) throw new InputError(`--type: ${problem.message} Give a word such as purchase.`);
    // What the user says outranks a column that only looks like the type.
    if (!choices.has("type")) choices.set("type", "");
  }
  if ((replace || unlistMissing) && kind !== "items")
    throw new InputError(`${replace ? "--replace" : "--unlist-missing"} is for items alone.`);
  if (replace && unlistMissing)
    throw new InputError("--replace deletes what --unlist-missing keeps. Give one of them.");
  return choices;
}

async function withEventColumns(source: Source): Promise<Source> {
  const { table, mapping, choices, skipped } = source;
  const guessedType = choices.has("type") ? undefined : mapping.get("type");
  if (guessedType !== undefined && (await isProductType(table, guessedType)))
    mapping.delete("type");
  if (!choices.has("orderId") && (await countsPerUser(table, mapping))) mapping.delete("orderId");
  const amountColumn = amountColumnOf(table, mapping, skipped);
  chooseMoneyColumn(table, mapping, choices);
  return { ...source, amountColumn, holdsOrders: orderColumnOf(table) >= 0 };
}

async function requireRows(table: Table): Promise<void> {
  for await (const rows of table.rows()) if (rows.length > 0) return;
  throw new NoRows(`${table.name} has a header but no rows. Export it again with its data.`);
}
