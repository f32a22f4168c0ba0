// One pass that stores the events of a checked file.

import { existingItemIds } from "../store/catalog/items.js";
import type { Database } from "../store/database/database.js";
import { batchOf } from "../store/events/insert.js";
import { findOrderItems, hasRowIds } from "../store/events/listing.js";
import { storeEvents } from "../store/events/record.js";
import { DueUsers } from "../store/events/stored-summaries.js";
import { EventTypes } from "../store/events/types.js";
import { refundsOf, type UndoneOrder } from "../store/events/undone-orders.js";
import type { Problem } from "../store/inputs.js";
import { erasureTimes } from "../store/users/erasures.js";
import { mergeMany } from "../store/users/merges.js";
import { type PrepareWrite, paceOf, writeInBatches } from "./batches.js";
import type { EarlierImport } from "./earlier-import.js";
import type { EventReader } from "./event-rows.js";
import type { EventStream, FileEvent } from "./event-stream.js";
import { EventTally } from "./event-tally.js";
import {
  attempt,
  type BadRows,
  describeProblem,
  fieldUses,
  rowsOf,
  type Source,
  type Summary,
} from "./steps.js";

export interface EventFile {
  source: Source;
  read: EventReader;
  stream: EventStream;
  badRows: BadRows;
  /** The users that the file spells otherwise than they are stored, as with capitals in an address. */
  spellings: Map<string, string>;
  /** The last row's, if it was cut short. */
  cutLine?: number;
  /** The orders that the import's earlier files give as cancelled. This one may be an older export. */
  undoneBefore?: ReadonlySet<string>;
}

/** A dry run writes nothing. With `isQuiet`, bad rows are left for another pass to report. */
export async function writeEvents(
  db: Database,
  { source, read, stream, badRows, spellings, cutLine, undoneBefore }: EventFile,
  earlier: EarlierImport,
  { dryRun = false, isQuiet = false, withoutGuests = false },
): Promise<Summary> {
  const nowMs = db.clock();
  const [types, uses] = [await EventTypes.read(db.prisma), fieldUses(source)];
  const refuse = (line: number, problem: Problem): void => {
    if (!isQuiet) badRows.add(line, describeProblem(problem, uses));
  };
  const pass = stream.pass({ types, ...earlier, mayBeStoredAsRows: await hasRowIds(db), refuse });
  const [due, tally] = [new DueUsers(db), new EventTally(db, types)];
  const options = { isRecord: true, dryRun, onDue: due.add.bind(due) };
  const undone: UndoneOrder[] = [];
  // An earlier import may have stored a user as the file spells them, and they may have been erased so.
  const erasedAt = await erasureTimes(db, [...spellings].flat());
  for (const [spelling, userId] of spellings) {
    const time = erasedAt.get(spelling);
    if (time && time > (erasedAt.get(userId) ?? 0)) erasedAt.set(userId, time);
  }
  const wasErased = ({ userId, occurredAt }: FileEvent): boolean =>
    Number(occurredAt ?? 0) <= Number(erasedAt.get(userId ?? ""));
  const pairs = Array.from(spellings, ([from, into]) => ({ from, into }));
  if (!dryRun)
    await mergeMany(
      db,
      pairs.filter(({ into }) => !erasedAt.has(into)),
    );

  async function* events(): AsyncGenerator<FileEvent[]> {
    for await (const rows of rowsOf(
      source,
      dryRun && !source.options.dryRun ? "Checking" : "Importing",
    )) {
      const complete = rows.flatMap((row) => {
        const event = row.line === cutLine ? undefined : attempt(row, read);
        if (typeof event !== "object") return [];
        if (undoneBefore?.has(event.orderId ?? "")) event.isUndone = true;
        return pass.take(event);
      });
      for (const { isUndone, orderId, rowId, occurredAt } of complete)
        if (isUndone) undone.push({ orderId: orderId as string, rowId, occurredAt });
      yield complete.filter(
        (event) => !event.isUndone && !wasErased(event) && !(withoutGuests && event.userId == null),
      );
    }
  }
  const prepare: PrepareWrite<FileEvent> = (given) => {
    const ready = given.some(({ itemName }) => itemName) ? undefined : batchOf(given, nowMs);
    return async () => {
      const batch = ready ?? batchOf(await withKnownNames(db, given), nowMs);
      const stored = await storeEvents(db, batch, options);
      for (const { path, ...problem } of stored.problems)
        refuse(given[Number(path[0])].line, { ...problem, path: path.slice(1) });
      await tally.add(batch, stored);
    };
  };
  await writeInBatches(events(), prepare, paceOf(db, "events"));

  // An earlier export, or the shop's server, may have stored an order while it still stood.
  let takenBack = 0;
  const takeBack: PrepareWrite<UndoneOrder> = (orders) => async () => {
    const refunds = await refundsOf(db, orders);
    if (refunds.length > 0)
      takenBack += (await storeEvents(db, batchOf(refunds, nowMs), options)).added;
  };
  await writeInBatches([undone], takeBack, paceOf(db, "events"));
  await due.fold();
  return {
    ...(await tally.summary()),
    joinedRows: pass.joinedRows,
    ...(undone.length > 0 && { undone: undone.length, takenBack }),
  };
}

/**
 * A line goes by its name where its SKU names no item, as when two products share it. Once a line is
 * stored under either it keeps that, so that no change of the catalog can store it twice.
 */
async function withKnownNames(db: Database, lines: FileEvent[]): Promise<FileEvent[]> {
  const known = await existingItemIds(
    db,
    lines.flatMap(({ itemId, itemName }) => [itemId, itemName ?? itemId]),
  );
  const stored = await findOrderItems(
    db,
    lines.flatMap(({ orderId }) => orderId ?? []),
  );
  const keyOf = (...parts: unknown[]): string => JSON.stringify(parts);
  const taken = new Set(lines.map(({ orderId, itemId }) => keyOf(orderId, itemId)));
  return lines.map((line) => {
    const { orderId, itemId, itemName } = line;
    const inOrder = stored.get(orderId ?? "");
    if (!itemName || inOrder?.has(itemId) || taken.has(keyOf(orderId, itemName))) return line;
    if (!inOrder?.has(itemName) && (known.has(itemId) || !known.has(itemName))) return line;
    taken.add(keyOf(orderId, itemName));
    return { ...line, itemId: itemName };
  });
}
