// What an import tells its user.

import type { Kind } from "../import/fields.js";
import type { ImportReport, Layout } from "../import/import-file.js";
import type { ImportOptions, Summary } from "../import/steps.js";
import { printable } from "../printable.js";
import { figure, some } from "./terminal.js";

export function describeLayout({ system, columns, eventType }: Layout): string[] {
  const width = Math.max(...columns.map(({ column }) => printable(column).length));
  const lines = columns.map(({ column, target, type, note }) => {
    const use = type ? `attribute ${target} (${type}${note ? `; ${note}` : ""})` : target;
    return `  ${printable(column).padEnd(width)}  ${use ? `-> ${use}` : "(ignored)"}`;
  });
  return [
    ...(system ? [`Read as ${system}.`] : []),
    "Columns:",
    ...lines,
    ...(eventType ? [`Every event has the type "${eventType}" (--type).`] : []),
  ];
}

export function describeSummary(
  kind: Kind,
  { summary, badRows, fileCount }: ImportReport,
  options: ImportOptions,
): string[] {
  const { count, changed, corrected = 0, variants = 0, unlisted, disagreeingRows } = summary;
  const { dryRun } = options;
  const [imported, skipped] = dryRun ? ["Would import", "Would skip"] : ["Imported", "Skipped"];
  const what = withVariants(some(count - variants, kind.slice(0, -1)), variants);
  const [fresh, stale] =
    kind === "events" ? ["new", "already stored"] : ["new or changed", "unchanged"];
  return [
    `${imported} ${what}${fileCount > 1 ? ` from ${figure(fileCount)} files` : ""}: ${figure(changed)} ${fresh}, ${corrected ? `${figure(corrected)} corrected, ` : ""}${figure(count - changed - corrected)} ${stale}.`,
    unlisted && `Unlisted, and so in no list: ${some(unlisted, "item")}, such as drafts.`,
    describeLacking(summary, options, fileCount > 1 ? "the files do" : "the file does"),
    disagreeingRows &&
      `Found ${some(disagreeingRows, "row")} with an earlier row's ID and other values. The earlier values count.`,
    summary.erased &&
      (kind === "events"
        ? `${skipped} ${some(summary.erased, "event")} of erased users.`
        : `${skipped} ${some(summary.erased, "erased user")}.`),
    ...describeEvents(summary, dryRun),
    badRows.count && `${skipped} ${some(badRows.count, "bad row")}.`,
    dryRun && "This was a dry run: nothing was written.",
  ].filter((line) => typeof line === "string");
}

function withVariants(items: string, variants: number): string {
  return variants ? `${items} and ${some(variants, "variant")}` : items;
}

function describeLacking(
  { deleted, unlistedMissing, lacking }: Summary,
  { dryRun, replace, unlistMissing }: ImportOptions,
  files: string,
): string | undefined {
  if (!replace && !unlistMissing) {
    if (!lacking || lacking.items + lacking.variants === 0) return undefined;
    const what = withVariants(some(lacking.items, "stored item"), lacking.variants);
    return `Left alone ${what} that ${files} not have. If those are no longer sold, add --unlist-missing.`;
  }
  const [done, planned] = replace ? ["Deleted", "Would delete"] : ["Unlisted", "Would unlist"];
  const count = deleted ?? unlistedMissing;
  return count === undefined
    ? `${dryRun ? planned : done} nothing, since a bad row may be an item that is still for sale.`
    : `${dryRun ? planned : done} ${some(count, "item")} that ${files} not have.`;
}

function describeEvents(summary: Summary, dryRun?: boolean): unknown[] {
  const { joinedRows, returns, inGuestOrders, withoutUser, leftOutBefore, forUnknownItems } =
    summary;
  const [joined, skipped, kept] = dryRun
    ? ["Would join", "Would skip", "Would keep"]
    : ["Joined", "Skipped", "Kept"];
  const types = summary.unknownTypes?.map(
    ({ type, count }) => `${JSON.stringify(type)} (${some(count, "event")})`,
  );
  return [
    joinedRows &&
      `${joined} ${some(joinedRows, "row")} to an earlier one with the same event ID, or the same order and item.`,
    returns && `${kept} ${some(returns, "return")}.`,
    inGuestOrders && `${kept} ${some(inGuestOrders, "event")} in orders with no customer.`,
    withoutUser && `${skipped} ${some(withoutUser, "event")} with no user and no order.`,
    summary.withoutItem && `${skipped} ${some(summary.withoutItem, "event")} about no item.`,
    summary.undone && `${skipped} ${some(summary.undone, "line")} of cancelled or refunded orders.`,
    summary.takenBack &&
      `${dryRun ? "Would take" : "Took"} back ${some(summary.takenBack, "stored purchase")} of those orders.`,
    leftOutBefore &&
      `${skipped} ${some(leftOutBefore, "event")} in orders with no customer, as release 0.1 did when it imported this file. To add them, import it with --force.`,
    forUnknownItems &&
      `${kept} ${some(forUnknownItems, "event")} for unknown items. Add the items with: espalier import items FILE`,
    types?.length &&
      `These types are unknown, and count as views: ${types.join(", ")}. Say what each means with setEventType.`,
  ];
}
