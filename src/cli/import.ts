// espalier import items|events|users FILE

import { Command, Option } from "commander";
import { defaultEventType } from "../import/event-rows.js";
import { fieldsOf, type Kind } from "../import/fields.js";
import { describeBadRows, openSource, planImport } from "../import/import-file.js";
import type { ColumnUse, ImportOptions, Summary } from "../import/plan.js";
import { readLimits } from "../limits.js";
import { ProgressBar } from "./progress.js";
import { addStorageOptions, type StorageOptions, withDatabase } from "./storage.js";

/** A smaller file is checked too quickly to need a bar. */
const quickBytes = 1_000_000;

export function importCommand(): Command {
  return new Command("import")
    .description("load items, events or users from a CSV file")
    .addCommand(kindCommand("items", "add or update items; other columns become attributes"))
    .addCommand(kindCommand("events", "add what users viewed, rated or bought"))
    .addCommand(kindCommand("users", "add or update users; other columns become attributes"));
}

function kindCommand(kind: Kind, description: string): Command {
  const collect = (text: string, earlier: string[] = []): string[] => [...earlier, text];
  const fields = fieldsOf[kind].map(({ name }) => name).join(", ");
  const command = new Command(kind)
    .description(description)
    .argument("<file>", "a CSV file with a header")
    .option("--map <field=column,...>", `name the columns of fields: ${fields}`, collect);
  if (kind === "events") {
    command.option("--type <type>", `the events' type (default: a column, or ${defaultEventType})`);
  } else {
    command.option("--list <column=separator>", "read a column as a list, such as Tags=,", collect);
  }
  command
    .option("--strict", "import nothing if any row is bad")
    .option(
      "--date-format <format>",
      'day-first, month-first, year-first, seconds, milliseconds, spreadsheet, or a pattern such as "dd/MM/yyyy HH:mm"',
    )
    .addOption(new Option("--decimal <mark>", "the decimal mark").choices(["point", "comma"]))
    .option("--encoding <name>", "such as windows-1252 or utf-16le (default: utf-8)");
  return addStorageOptions(command).action((file, options) => runImport(kind, file, options));
}

async function runImport(
  kind: Kind,
  file: string,
  options: ImportOptions & StorageOptions,
): Promise<void> {
  const bar = new ProgressBar();
  const source = await openSource(kind, file, {
    ...options,
    limits: readLimits(process.env),
    onProgress(stage, doneBytes, totalBytes): void {
      if (stage !== "Importing" && totalBytes < quickBytes) return;
      bar.update(`${stage} ${kind}`, doneBytes, totalBytes);
    },
  });
  // The database opens while the rows are checked.
  const planning = planImport(kind, source).finally(() => bar.stop());
  const checked = planning.catch(() => undefined);

  const summary = await withDatabase(options, async (db) => {
    const plan = await planning;
    console.log(describeColumns(plan.columns));
    if (kind === "events" && !plan.columns.some(({ target }) => target === "type")) {
      console.log(`Every event has the type "${options.type ?? defaultEventType}" (--type).`);
    }
    return plan.run(db).finally(() => bar.stop());
  }).finally(() => checked);
  const { badRows } = await planning;
  const { count } = badRows;
  if (count > 0) {
    console.error(describeBadRows(file, badRows));
    process.exitCode = 2;
  }
  console.log(describeSummary(kind, summary, count));
}

function describeColumns(columns: ColumnUse[]): string {
  const width = Math.max(...columns.map(({ column }) => column.length));
  const lines = columns.map(({ column, target, type, note }) => {
    const use = type ? `attribute ${target} (${type}${note ? `; ${note}` : ""})` : target;
    return `  ${column.padEnd(width)}  ${use ? `-> ${use}` : "(ignored)"}`;
  });
  return ["Columns:", ...lines].join("\n");
}

function describeSummary(kind: Kind, summary: Summary, badRowCount: number): string {
  const { count, changed, variants = 0, disagreeingRows, withoutUser, forUnknownItems } = summary;
  const figure = (number: number): string => number.toLocaleString("en-US");
  const some = (number: number, noun: string): string =>
    `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
  const what = some(count - variants, kind.slice(0, -1));
  const [fresh, stale] =
    kind === "events" ? ["new", "already stored"] : ["new or changed", "unchanged"];
  return [
    `Imported ${what}${variants ? ` and ${some(variants, "variant")}` : ""}: ${figure(changed)} ${fresh}, ${figure(count - changed)} ${stale}.`,
    disagreeingRows &&
      `Found ${some(disagreeingRows, "row")} with an earlier row's ID and other values. The earlier values count.`,
    withoutUser && `Skipped ${some(withoutUser, "event")} with no user.`,
    forUnknownItems &&
      `Kept ${some(forUnknownItems, "event")} for unknown items. Add the items with: espalier import items FILE`,
    badRowCount && `Skipped ${some(badRowCount, "bad row")}.`,
  ]
    .filter(Boolean)
    .join("\n");
}
