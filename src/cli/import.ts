// espalier import items|events|users FILE

import { Command, Option } from "commander";
import { InputError } from "../errors.js";
import { defaultEventType } from "../import/event-rows.js";
import { fieldsOf, type Kind } from "../import/fields.js";
import { filesAt } from "../import/files.js";
import {
  describeBadRows,
  type ImportReport,
  importFiles,
  type Layout,
} from "../import/import-file.js";
import { type ImportOptions, joinBadRows, sumOf } from "../import/steps.js";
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
      "<files...>",
      "CSV, TSV, JSON, JSON Lines, Parquet, xlsx or XML, gzipped or not; a folder of them; - for standard input",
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
      .option("--unlist-missing", "the same, but unlist them, until a file has them again")
      .option("--force", "let --replace or --unlist-missing take any number");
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
  return addUrlOption(addStorageOptions(command)).action((paths, options) =>
    runImport(kind, paths, options),
  );
}

async function runImport(
  kind: Kind,
  paths: string[],
  { data, url, ...options }: ImportOptions & RemoteOptions,
): Promise<void> {
  const remote = remoteOf({ data, url });
  const report = await withProgress(async (bar) => {
    const onLayout = (layout: Layout): void => {
      bar.stop();
      print(...describeLayout(layout));
    };
    if (!remote) {
      const task = { ...options, kind, paths, limits: readLimits(process.env) };
      const open = options.dryRun ? withDatabaseOrEmpty : withDatabase;
      return importFiles({ ...task, onLayout, report: bar.report }, (use) => open({ data }, use));
    }
    const uploaded = await uploadInTurn(await filesAt(paths), options, (file) =>
      remote.upload(kind, file, options, bar.report),
    );
    onLayout(uploaded);
    return uploaded;
  });
  for (const note of report.notes) printError(note);
  if (report.badRows.count > 0) {
    printError(...describeBadRows(report.badRows));
    process.exitCode = options.strict ? 1 : 2;
  }
  print(...describeSummary(kind, report, options));
}

async function uploadInTurn(
  files: string[],
  { replace, unlistMissing, strict }: ImportOptions,
  upload: (file: string) => Promise<ImportReport>,
): Promise<ImportReport> {
  if (files.length === 1) return upload(files[0]);
  if (replace || unlistMissing || strict) {
    throw new InputError(
      "With --url each file is an import of its own, so --replace, --unlist-missing and --strict take only one. Join the files, or import them without --url.",
    );
  }
  const reports: ImportReport[] = [];
  for (const file of files) reports.push(await upload(file));
  return {
    ...reports[0],
    fileCount: files.length,
    summary: sumOf(reports.map(({ summary: { lacking, ...summary } }) => summary)),
    notes: reports.flatMap(({ notes }) => notes),
    badRows: joinBadRows(() => reports.map(({ badRows }) => badRows)),
  };
}
