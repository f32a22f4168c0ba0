// espalier import items|events|users FILE

import { Command, Option } from "commander";
import { defaultEventType } from "../import/event-rows.js";
import { fieldsOf, type Kind } from "../import/fields.js";
import { describeBadRows, importFile, type Layout } from "../import/import-file.js";
import type { ImportOptions } from "../import/steps.js";
import { readLimits } from "../limits.js";
import { collect, repeatable } from "./arguments.js";
import { describeLayout, describeSummary } from "./import-report.js";
import { withProgress } from "./progress.js";
import { addUrlOption, type RemoteOptions, remoteOf } from "./remote.js";
import { addStorageOptions, withDatabase, withDatabaseOrEmpty } from "./storage.js";
import { print, printError } from "./terminal.js";

export function importCommand(): Command {
  return new Command("import")
    .description("load items, events or users from a file")
    .addCommand(kindCommand("items", "add or update items; other columns become attributes"))
    .addCommand(kindCommand("events", "add what users viewed, rated or bought"))
    .addCommand(kindCommand("users", "add or update users; other columns become attributes"));
}

function kindCommand(kind: Kind, description: string): Command {
  const fields = fieldsOf[kind].map(({ name }) => name).join(", ");
  const command = new Command(kind)
    .description(description)
    .argument(
      "<file>",
      "CSV, TSV, JSON, JSON Lines, Parquet or xlsx, gzipped or not; - for standard input",
    )
    .option("--map <field=column,...>", `name the columns of fields: ${fields}`, collect);
  if (kind === "events") {
    command
      .option(
        "--type <type>",
        `the events' type (default: a column, purchase for order lines, or ${defaultEventType})`,
      )
      .option("--force", "add the orders with no customer of a file that release 0.1 imported");
  } else {
    command
      .option("--list <column=separator>", "read a column as a list, such as Tags=,", collect)
      .option(
        "--type <column=type,...>",
        "set or change an attribute's type: number, boolean, date-time or text",
        (value: string, earlier?: string) => (earlier ? `${earlier},${value}` : value),
      );
  }
  if (kind === "items") {
    command
      .option(
        "--replace",
        "also delete the items that the file does not have, up to a tenth of all",
      )
      .option("--force", "let --replace delete any number");
  }
  command
    .addOption(repeatable("--skip <column>", "leave this column out, and its stored values alone"))
    .option("--dry-run", "show the mapping, the problems and what would change, and write nothing")
    .option("--strict", "import nothing if any row is bad")
    .option("--format <format>", "such as jsonl or csv.gz (default: by the file's name, or csv)")
    .option("--sheet <name>", "a workbook's sheet (default: the one with the right columns)")
    .option(
      "--date-format <format>",
      'day-first, month-first, year-first, seconds, milliseconds, spreadsheet, or a pattern such as "dd/MM/yyyy HH:mm"',
    )
    .addOption(new Option("--decimal <mark>", "the decimal mark").choices(["point", "comma"]))
    .option("--encoding <name>", "such as windows-1252 or utf-16le (default: utf-8)");
  return addUrlOption(addStorageOptions(command)).action((file, options) =>
    runImport(kind, file, options),
  );
}

async function runImport(
  kind: Kind,
  path: string,
  { data, url, ...options }: ImportOptions & RemoteOptions,
): Promise<void> {
  const remote = remoteOf({ data, url });
  const report = await withProgress(async (bar) => {
    const onLayout = (layout: Layout): void => {
      bar.stop();
      print(...describeLayout(layout));
    };
    if (!remote) {
      const task = { ...options, kind, path, limits: readLimits(process.env) };
      const open = options.dryRun ? withDatabaseOrEmpty : withDatabase;
      return importFile({ ...task, onLayout, report: bar.report }, (use) => open({ data }, use));
    }
    const uploaded = await remote.upload(kind, path, options, bar.report);
    onLayout(uploaded);
    return uploaded;
  });
  for (const note of report.notes) printError(note);
  if (report.badRows.count > 0) {
    printError(...describeBadRows(report.name, report.badRows));
    process.exitCode = options.strict ? 1 : 2;
  }
  print(...describeSummary(kind, report, options));
}
