// What an import tells its user.

import type { Kind } from "../import/fields.js";
import type { ImportReport, Layout } from "../import/import-file.js";
import type { ImportOptions } from "../import/plan.js";
import { figure, some } from "./counts.js";

export function describeLayout({ columns, eventType }: Layout): string {
  const width = Math.max(...columns.map(({ column }) => column.length));
  const lines = columns.map(({ column, target, type, note }) => {
    const use = type ? `attribute ${target} (${type}${note ? `; ${note}` : ""})` : target;
    return `  ${column.padEnd(width)}  ${use ? `-> ${use}` : "(ignored)"}`;
  });
  return [
    "Columns:",
    ...lines,
    ...(eventType ? [`Every event has the type "${eventType}" (--type).`] : []),
  ].join("\n");
}

export function describeSummary(
  kind: Kind,
  { summary, badRows }: ImportReport,
  { dryRun, replace }: ImportOptions,
): string {
  const {
    count,
    changed,
    variants = 0,
    deleted,
    disagreeingRows,
    withoutUser,
    forUnknownItems,
  } = summary;
  const [imported, skipped, kept, removed] = dryRun
    ? ["Would import", "Would skip", "Would keep", "Would delete"]
    : ["Imported", "Skipped", "Kept", "Deleted"];
  const what = some(count - variants, kind.slice(0, -1));
  const [fresh, stale] =
    kind === "events" ? ["new", "already stored"] : ["new or changed", "unchanged"];
  return [
    `${imported} ${what}${variants ? ` and ${some(variants, "variant")}` : ""}: ${figure(changed)} ${fresh}, ${figure(count - changed)} ${stale}.`,
    replace &&
      (deleted === undefined
        ? `${removed} nothing, since a bad row may be an item that is still for sale.`
        : `${removed} ${some(deleted, "item")} that the file does not have.`),
    disagreeingRows &&
      `Found ${some(disagreeingRows, "row")} with an earlier row's ID and other values. The earlier values count.`,
    summary.erased && `${skipped} ${some(summary.erased, "erased user")}.`,
    withoutUser && `${skipped} ${some(withoutUser, "event")} with no user.`,
    forUnknownItems &&
      `${kept} ${some(forUnknownItems, "event")} for unknown items. Add the items with: espalier import items FILE`,
    badRows.count && `${skipped} ${some(badRows.count, "bad row")}.`,
    dryRun && "This was a dry run: nothing was written.",
  ]
    .filter(Boolean)
    .join("\n");
}
