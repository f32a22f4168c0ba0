// Imports a file of events.

import type { Database } from "../store/database/database.js";
import { batchOf } from "../store/events/insert.js";
import { hasRowIds } from "../store/events/listing.js";
import { storeEvents } from "../store/events/record.js";
import { DueUsers } from "../store/events/stored-summaries.js";
import { EventTypes } from "../store/events/types.js";
import type { Problem } from "../store/inputs.js";
import { type PrepareWrite, paceOf, writeInBatches } from "./batches.js";
import { findEarlierImport } from "./earlier-import.js";
import { type EventReader, EventSurvey, type RowEvent } from "./event-rows.js";
import { EventStream, type FileEvent } from "./event-stream.js";
import { EventTally } from "./event-tally.js";
import type { Keying } from "./row-ids.js";
import {
  attempt,
  BadRows,
  type CheckedImport,
  describeProblem,
  fieldUses,
  rowsOf,
  type Source,
  type Summary,
} from "./steps.js";

/** What one pass over the file has found. */
interface Scan {
  badRows: BadRows;
  stream: EventStream;
  /** Rows with neither a user nor an order. */
  withoutUser: number;
  /** The first row and the last that have a user. */
  ends: RowEvent[];
  hasGuests: boolean;
}

export async function checkEventFile(source: Source): Promise<CheckedImport> {
  const { table, mapping, options } = source;
  const survey = new EventSurvey(source);
  const first = await scan(source, survey.reader(), survey);
  const read = survey.reader();
  // The first pass may have taken 01/02/2024 for what a later row showed it not to be.
  const scanned = survey.sawTwoMeanings ? await scan(source, read) : first;
  const { badRows, stream, ends, withoutUser } = scanned;
  const uses = fieldUses(source);

  /** A dry run writes nothing. With `isQuiet`, bad rows are left for another pass to report. */
  async function write(
    db: Database,
    keying: Keying,
    { dryRun = false, isQuiet = false, withoutGuests = false },
  ): Promise<Summary> {
    const nowMs = db.clock();
    const types = await EventTypes.read(db.prisma);
    const refuse = (line: number, problem: Problem): void => {
      if (!isQuiet) badRows.add(line, describeProblem(problem, uses));
    };
    const pass = stream.pass({ types, keying, mayBeStoredAsRows: await hasRowIds(db), refuse });
    const [due, tally] = [new DueUsers(db), new EventTally(db, types)];
    const stage = dryRun && !options.dryRun ? "Checking" : "Importing";

    async function* events(): AsyncGenerator<FileEvent[]> {
      for await (const rows of rowsOf(source, stage)) {
        const complete = rows.flatMap((row) => {
          const event = attempt(row, read);
          return event ? pass.take(event) : [];
        });
        yield withoutGuests ? complete.filter(({ userId }) => userId != null) : complete;
      }
    }
    const prepare: PrepareWrite<FileEvent> = (given) => {
      const batch = batchOf(given, nowMs);
      return async () => {
        const stored = await storeEvents(db, batch, {
          isRecord: true,
          dryRun,
          onDue: (users) => due.add(users),
        });
        for (const { path, ...problem } of stored.problems)
          refuse(given[Number(path[0])].line, { ...problem, path: path.slice(1) });
        await tally.add(batch, stored);
      };
    };
    await writeInBatches(events(), prepare, paceOf(db, "events"));
    await due.fold();
    return { ...(await tally.summary()), withoutUser, joinedRows: pass.joinedRows };
  }

  async function run(db: Database): Promise<Summary> {
    const { keying, isOfFormat1 } = await findEarlierImport(db, ends, survey.keyings);
    // Release 0.1 left out the orders with no customer, and the same file again is to add nothing.
    if (isOfFormat1 && scanned.hasGuests && !options.force) {
      const rehearsal = { dryRun: true, isQuiet: true };
      const known = await write(db, keying, { ...rehearsal, withoutGuests: true });
      if (known.changed === 0 && known.corrected === 0)
        return { ...known, leftOutBefore: (await write(db, keying, rehearsal)).changed };
    }
    // A row with an ID or an order can conflict with a stored event. So that --strict imports all
    // or nothing, a dry run looks for that first.
    if (options.strict && !options.dryRun && (mapping.has("id") || mapping.has("orderId"))) {
      const rehearsed = await write(db, keying, { dryRun: true });
      if (badRows.count > 0) return rehearsed;
    }
    return write(db, keying, { dryRun: options.dryRun });
  }

  const used = new Set(mapping.values());
  const ignored = table.columns.filter((name, index) => name !== "" && !used.has(index));
  return { columns: [...uses, ...ignored.map((column) => ({ column }))], badRows, run };
}

async function scan(source: Source, read: EventReader, survey?: EventSurvey): Promise<Scan> {
  const badRows = new BadRows();
  const stream = new EventStream(source.table.sizeBytes, source.mapping.has("occurredAt"));
  const ends: RowEvent[] = [];
  let [withoutUser, hasGuests] = [0, false];
  for await (const rows of rowsOf(source, survey ? "Reading" : "Checking")) {
    for (const row of rows) {
      survey?.see(row);
      const event = attempt(row, read, badRows);
      if (event === null) withoutUser++;
      if (!event) continue;
      stream.see(event);
      if (event.userId != null) ends[Math.min(1, ends.length)] = event;
      else hasGuests = true;
    }
  }
  return { badRows, stream, withoutUser, ends, hasGuests };
}
