// espalier report: one table of what the lists earned, as CSV.

import { writeFile } from "node:fs/promises";
import { Command, Option } from "commander";
import { didYouMean, InputError } from "../errors.js";
import { bringUpToDate } from "../lists/reports/current.js";
import { type EarningsRequest, earningsOf } from "../lists/reports/earnings.js";
import { csvOf, type TableName, tableNames } from "../lists/reports/earnings-csv.js";
import { listPlacements } from "../store/config/placements.js";
import { wholeNumber } from "./arguments.js";
import { cannotWrite } from "./files.js";
import { addUrlOption, type Remote, type RemoteOptions, remoteOf } from "./remote.js";
import { addStorageOptions, requireDatabase } from "./storage.js";
import { print } from "./terminal.js";

interface Options extends RemoteOptions, EarningsRequest {
  by: string;
}

interface Report {
  from: string;
  to: string;
  current: boolean;
  csv: string;
}

export function reportCommand(): Command {
  const tables = tableNames.map((name) => name.slice(0, -1).toLowerCase());
  return addUrlOption(addStorageOptions(new Command("report")))
    .description("write what the lists earned to a file")
    .argument("<file>", "CSV")
    .addOption(new Option("--by <table>", "what has a row each").choices(tables).default("day"))
    .option("--placement <id>", "only this placement's lists")
    .option("--from <day>", "the first day, such as 2024-01-31")
    .option("--to <day>", "the last day (default: today)")
    .option("--days <count>", "how many days, in place of --from (default: 30)", wholeNumber(1))
    .action(run);
}

async function run(file: string, options: Options): Promise<void> {
  const table = `${options.by.toUpperCase()}S` as TableName;
  const remote = remoteOf(options);
  const { from, to, current, csv } = await (remote
    ? ask(remote, table, options)
    : read(table, options));
  await writeFile(file, csv).catch((error) => cannotWrite(file, error));
  print(`Wrote the earnings from ${from} to ${to}, by ${options.by}, to ${file}.`);
  if (!current) print("Some events are still being counted. Run this again in a few minutes.");
}

async function ask(
  remote: Remote,
  table: TableName,
  { placement: id, from, to, days }: Options,
): Promise<Report> {
  const earnings = `earnings(from: $from, to: $to, days: $days) { from to current csv(table: ${table}) }`;
  const query =
    id == null
      ? `query ($from: String, $to: String, $days: Int) { ${earnings} }`
      : `query ($from: String, $to: String, $days: Int, $id: ID!) { placement(id: $id) { ${earnings} } }`;
  type Answer = { earnings?: Report; placement?: { earnings: Report } | null };
  const answer = await remote.ask<Answer>(query, { id, from, to, days });
  const report = answer.earnings ?? answer.placement?.earnings;
  if (!report) throw new InputError(`There is no placement "${id}".`);
  return report;
}

function read(table: TableName, options: Options): Promise<Report> {
  return requireDatabase(
    options,
    "There is nothing to report",
  )(async (db) => {
    const { placement } = options;
    const known = (await listPlacements(db.prisma)).map(({ id }) => id);
    if (placement != null && !known.includes(placement))
      throw new InputError(`There is no placement "${placement}".${didYouMean(placement, known)}`);
    const current = await bringUpToDate(db);
    const earnings = await earningsOf(db, options);
    return { from: earnings.from, to: earnings.to, current, csv: await csvOf(db, earnings, table) };
  });
}
