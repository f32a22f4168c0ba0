// Imports files of events. Each is stored as it would be alone, so files may overlap.

import type { Database } from "../store/database/database.js";
import { faultOfCutLine } from "./cut-row.js";
import { findEarlierImport } from "./earlier-import.js";
import { notesOnColumns } from "./event-columns.js";
import { type EventReader, EventSurvey, type RowEvent, usualTypeOf } from "./event-rows.js";
import { EventStream } from "./event-stream.js";
import { type EventFile, writeEvents } from "./event-writing.js";
import {
  attempt,
  BadRows,
  type CheckedImport,
  fieldUses,
  joinBadRows,
  rowsOf,
  type Source,
  type Summary,
  sumOf,
} from "./steps.js";

/** What one pass over a file has found. */
interface Scan extends EventFile {
  survey: EventSurvey;
  /** The rows that are no events. */
  skipped: { withoutUser: number; withoutItem: number };
  /** The first few rows that have a user, and the last. */
  ends: RowEvent[];
  hasGuests: boolean;
  undoneOrders: Set<string>;
  /** The last row's event and last cell, if it has no line end. */
  unfinished?: [RowEvent, string];
}

const rowsProbed = 5;

export async function checkEventFiles(sources: Source[]): Promise<CheckedImport> {
  const surveys = sources.map((source) => new EventSurvey(source));
  const scans: Scan[] = [];
  for (const [at, source] of sources.entries()) scans.push(await scan(source, surveys[at], true));
  for (const [at, survey] of surveys.entries()) {
    survey.learnFrom(surveys);
    // The first pass may have taken 01/02/2024 for what a later row showed it not to be.
    scans[at] = survey.sawTwoMeanings
      ? await scan(sources[at], survey, false)
      : { ...scans[at], read: survey.reader() };
  }

  const [first] = sources;
  const { table, mapping, options } = first;
  const used = new Set([...mapping.values(), ...(table.helping ?? [])]);
  const ignored = table.columns.filter((name, index) => name !== "" && !used.has(index));
  const notes: string[] = [];
  for (const source of sources) notes.push(...(await notesOnColumns(source, usualTypeOf(source))));
  return {
    columns: [...fieldUses(first), ...ignored.map((column) => ({ column }))],
    notes,
    badRows: joinBadRows(() => scans.map(({ badRows }) => badRows)),
    async run(db, { dryRun } = options): Promise<Summary> {
      const summaries: Summary[] = [];
      const undoneBefore = new Set<string>();
      for (const file of scans) {
        const summary = await importFile(db, { ...file, undoneBefore }, dryRun);
        summaries.push({ ...summary, ...file.skipped });
        for (const orderId of file.undoneOrders) undoneBefore.add(orderId);
      }
      return sumOf(summaries);
    },
  };
}

async function importFile(db: Database, file: Scan, dryRun?: boolean): Promise<Summary> {
  const { source, survey, badRows, ends, unfinished } = file;
  const { mapping, options } = source;
  const cut = unfinished && (await faultOfCutLine(db, source, ...unfinished));
  if (cut) {
    badRows.add(unfinished[0].line, cut);
    file.cutLine = unfinished[0].line;
  }
  const earlier = await findEarlierImport(db, source, ends, survey.keyings);
  // Release 0.1 left out the orders with no customer, and the same file again is to add nothing.
  if (earlier.isOfFormat1 && file.hasGuests && !options.force) {
    const rehearsal = { dryRun: true, isQuiet: true };
    const known = await writeEvents(db, file, earlier, { ...rehearsal, withoutGuests: true });
    if (known.changed === 0 && known.corrected === 0)
      return { ...known, leftOutBefore: (await writeEvents(db, file, earlier, rehearsal)).changed };
  }
  // A row with an ID or an order can conflict with a stored event. So that --strict imports all
  // or nothing, a dry run looks for that first.
  if (options.strict && !dryRun && (mapping.has("id") || mapping.has("orderId"))) {
    const rehearsed = await writeEvents(db, file, earlier, { dryRun: true });
    if (badRows.count > 0) return rehearsed;
  }
  return writeEvents(db, file, earlier, { dryRun });
}

async function scan(source: Source, survey: EventSurvey, isFirst: boolean): Promise<Scan> {
  const { table, mapping } = source;
  const read: EventReader = survey.reader();
  const found: Scan = {
    source,
    survey,
    read,
    badRows: new BadRows(source),
    stream: new EventStream(table.sizeBytes, mapping.has("occurredAt")),
    skipped: { withoutUser: 0, withoutItem: 0 },
    ends: [],
    hasGuests: false,
    undoneOrders: new Set(),
    spellings: new Map(),
  };
  for await (const rows of rowsOf(source, isFirst ? "Reading" : "Checking")) {
    for (const row of rows) {
      if (isFirst) survey.see(row);
      const event = attempt(row, read, found.badRows);
      if (typeof event === "string") found.skipped[event]++;
      if (typeof event !== "object") continue;
      found.stream.see(event);
      const { key, userId } = event;
      if (event.isUndone) found.undoneOrders.add(event.orderId as string);
      if (key && userId != null && key.userId !== userId) found.spellings.set(key.userId, userId);
      if (event.userId != null) found.ends[Math.min(rowsProbed, found.ends.length)] = event;
      else found.hasGuests = true;
      if (row.isUnfinished) found.unfinished = [event, row.cells[table.lastColumn as number]];
    }
  }
  return found;
}
