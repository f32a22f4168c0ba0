// Quotes the rows that a report lists. A line number alone is hard to find in a workbook or a feed.

import { quoted } from "./cells.js";
import { type BadRowList, mostReportCharacters } from "./steps.js";
import { listSeparator, type Row, type Table } from "./table.js";

const [mostCells, mostNameLength] = [12, 40];

/** Takes one more pass over the table, if any row is listed. */
export async function withExcerpts(table: Table, lists: BadRowList[]): Promise<BadRowList[]> {
  const lines = new Set(lists.flatMap(({ listed }) => listed.map(({ line }) => line)));
  const excerpts = await excerptsOf(table, lines);
  return lists.map(({ count, listed }) => ({
    count,
    listed: listed.map((entry) => ({ ...entry, excerpt: excerpts.get(entry.line) })),
  }));
}

async function excerptsOf(
  table: Table,
  lines: Set<number>,
): Promise<Map<number, string | undefined>> {
  const excerpts = new Map<number, string | undefined>();
  if (lines.size === 0) return excerpts;
  let characters = 0;
  for await (const rows of table.rows()) {
    for (const row of rows.filter(({ line }) => lines.has(line))) {
      const excerpt = excerptOf(table, row);
      // A feed may have all its records on one line, which then does not say which one is meant.
      const isShared = excerpts.has(row.line) && excerpts.get(row.line) !== excerpt;
      characters += excerpt.length;
      const isLeftOut = isShared || characters > mostReportCharacters;
      excerpts.set(row.line, isLeftOut ? undefined : excerpt);
    }
  }
  return excerpts;
}

/** Its first cells that are not empty, as in: id "k-1", price "call us". */
function excerptOf({ columns, traits }: Table, row: Row): string {
  const cells = (row.asWritten ?? row.cells).flatMap((cell, index) => {
    if (cell === "") return [];
    const name = traits?.get(index)?.header ?? columns[index] ?? "";
    return `${name.slice(0, mostNameLength)} ${quoted(cell.replaceAll(listSeparator, ", "))}`.trim();
  });
  return (cells.length > mostCells ? [...cells.slice(0, mostCells), "…"] : cells).join(", ");
}
