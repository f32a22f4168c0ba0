// An evaluation's results, for people to read.

import { printable } from "../printable.js";
import type { Report } from "../training/evaluation/evaluate.js";
import type { Estimate } from "../training/evaluation/metrics.js";

const headings = [
  "",
  "Recall@10",
  "NDCG@10",
  "Recall@1",
  "Recall@20",
  "Fill",
  "Invalid",
  "Catalog",
  "Diversity@10",
  "Coverage@10",
];

const sliceNames: Record<string, string> = {
  tenth: ", each inside a tenth of the catalog",
  hundredth: ", each inside a hundredth of the catalog",
  rare: ", inside the rarest fifth of the catalog",
};

export function tablesOf({
  protocol,
  split,
  diversityBy,
  trainings,
  scopes,
  tasks,
}: Report): string {
  const tables = scopes.map(({ within, slice, items, cases, results }) => {
    const rows = results.map(
      ({ name, recall, ndcg, fill, invalid, coverage, diversity, historyCoverage }) => [
        printable(name),
        ...[recall[10], ndcg[10]].map(withMargin),
        ...[recall[1], recall[20]].map(({ mean }) => mean.toFixed(4)),
        ...[fill, invalid, coverage, diversity[10].mean, historyCoverage[10].mean].map((figure) =>
          figure.toFixed(3),
        ),
      ],
    );
    const where = slice
      ? sliceNames[slice]
      : within === undefined
        ? ""
        : `, inside ${printable(within)}`;
    const hits = results
      .filter(({ hitShares }) => Object.keys(hitShares).length > 1)
      .map(({ name, hitShares }) => {
        const shares = Object.entries(hitShares).map(
          ([source, share]) => `${source} ${(100 * share).toFixed(1)}%`,
        );
        return `\n${printable(name)}. Hits, by the first source to find them: ${shares.join(", ")}.`;
      });
    return `${protocol}, ${split} split${where}: ${cases} ${protocol === "per-user" ? "users" : "events"} to predict, among ${items} items.\n\n${aligned([headings, ...rows])}${hits.length > 0 ? "\n" : ""}${hits.join("")}`;
  });
  const notes = trainings.map(({ name, seconds, report }) => {
    const passes = report ? `, ${report.curve.at(-1)?.epoch.toFixed(1)} passes` : "";
    const size = report?.parameters ? `, ${report.parameters} parameters` : "";
    return [
      `${name}: trained in ${seconds.toFixed(0)} s${passes}${size}.`,
      ...(report?.warnings ?? []),
    ].join(" ");
  });
  const legend = `± is a 95% interval. Catalog is the share of the items that some list has among its first 10. Diversity, and coverage of the user's history, are by ${diversityBy}.`;
  if (tasks)
    return [
      replayTable(split, tasks),
      ["± is a 95% interval.", ...notes].map(printable).join("\n"),
    ].join("\n\n");
  return [...tables, [legend, ...notes].map(printable).join("\n")].join("\n\n");
}

function replayTable(split: string, tasks: NonNullable<Report["tasks"]>): string {
  const names = new Set(tasks.flatMap(({ results }) => results.map(({ name }) => name)));
  const rows = Array.from(names, (name) => [
    printable(name),
    ...tasks.map(({ results }) =>
      results
        .filter((result) => result.name === name)
        .map(({ ndcg }) => withMargin(ndcg))
        .join(),
    ),
  ]);
  const top = ["", ...tasks.map(({ task }) => task[0].toUpperCase() + task.slice(1))];
  const counts = ["questions", ...tasks.map(({ questions }) => String(questions))];
  return `replay, ${split} split: NDCG@10 on the ${split === "test" ? "latest" : "second latest"} tenth of the orders.\n\n${aligned([top, ...rows, counts])}`;
}

function withMargin({ mean, margin }: Estimate): string {
  return `${mean.toFixed(4)} ±${margin.toFixed(4)}`;
}

/** The first column to the left, and the others to the right. */
function aligned(rows: string[][]): string {
  const widths = rows[0].map((_, at) => Math.max(...rows.map((row) => row[at].length)));
  const line = (row: string[]): string =>
    row.map((cell, at) => cell[at === 0 ? "padEnd" : "padStart"](widths[at])).join("  ");
  return rows.map(line).join("\n");
}
