// Imports a file of events.

import type { Database } from "../catalog/database.js";
import { batchOf } from "../catalog/events/insert.js";
import { areOfFormat1, hasRowIds } from "../catalog/events/listing.js";
import { storeEvents } from "../catalog/events/record.js";
import { DueUsers } from "../catalog/events/stored-summaries.js";
import { EventTypes } from "../catalog/events/types.js";
import type { Problem } from "../catalog/inputs.js";
import { type PrepareWrite, paceOf, writeInBatches } from "./batches.js";
import { type EventReader, EventSurvey, type RowEvent } from "./event-rows.js";
import { EventStream, type FileEvent } from "./event-stream.js";
import { EventTally } from "./event-tally.js";
import {
  attempt,
  BadRows,
  describeProblem,
  fieldUses,
  type Plan,
  rowsOf,
  type Source,
  type Summary,
} from "./plan.js";
import { firstRowId } from "./row-ids.js";

interface Checked {
  badRows: BadRows;
  stream: EventStream;
  /** Rows with neither a user nor an order. */
  withoutUser: number;
  /** The first row and the last that have a user. */
  ends: RowEvent[];
}

export async function planEvents(source: Source): Promise<Plan> {
  const { table, mapping, options } = source;
  const survey = new EventSurvey(source);
  const first = await check(source, survey.reader(), survey);
  const read = survey.reader();
  // The first pass may have taken 01/02/2024 for what a later row showed it not to be.
  const checked = survey.sawTwoMeanings ? await check(source, read) : first;
  const { badRows, stream, ends } = checked;
  const uses = fieldUses(source);
  const refuse = (line: number, problem: Problem): void =>
    badRows.add(line, describeProblem(problem, uses));

  async function write(db: Database, dryRun?: boolean): Promise<Summary> {
    const nowMs = db.clock();
    const types = await EventTypes.read(db.prisma);
    const pass = stream.pass(types, await hasRowIds(db), refuse);
    const due = new DueUsers(db);
    const tally = new EventTally(db, types);
    // Release 0.1 left out the orders with no customer, and the same file again is to add nothing.
    const endIds = ends.flatMap(({ id, key }) => id ?? (key ? firstRowId(key) : []));
    const skipsGuests = !options.force && (await areOfFormat1(db, endIds));
    let leftOutBefore = 0;

    async function* events(): AsyncGenerator<FileEvent[]> {
      for await (const rows of rowsOf(
        source,
        dryRun && !options.dryRun ? "Checking" : "Importing",
      )) {
        yield rows.flatMap((row) => {
          const event = attempt(row, read);
          if (!event) return [];
          const complete = pass.take(event);
          const kept = skipsGuests ? complete.filter(({ userId }) => userId != null) : complete;
          leftOutBefore += complete.length - kept.length;
          return kept;
        });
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
        await tally.add(given, stored);
      };
    };
    await writeInBatches(events(), prepare, paceOf(db, "events"));
    await due.fold();
    const { withoutUser } = checked;
    return { ...(await tally.summary()), withoutUser, leftOutBefore, joinedRows: pass.joinedRows };
  }

  const used = new Set(mapping.values());
  const ignored = table.columns.filter((name, index) => name !== "" && !used.has(index));
  return {
    columns: [...uses, ...ignored.map((column) => ({ column }))],
    badRows,
    async run(db): Promise<Summary> {
      // What is stored can refuse a row that has an ID or an order, so all or nothing needs a rehearsal.
      if (options.strict && !options.dryRun && (mapping.has("id") || mapping.has("orderId"))) {
        const rehearsed = await write(db, true);
        if (badRows.count > 0) return rehearsed;
      }
      return write(db, options.dryRun);
    },
  };
}

async function check(source: Source, read: EventReader, survey?: EventSurvey): Promise<Checked> {
  const badRows = new BadRows();
  const stream = new EventStream(source.table.sizeBytes, source.mapping.has("occurredAt"));
  const ends: RowEvent[] = [];
  let withoutUser = 0;
  for await (const rows of rowsOf(source, survey ? "Reading" : "Checking")) {
    for (const row of rows) {
      survey?.see(row);
      const event = attempt(row, read, badRows);
      if (event === null) withoutUser++;
      if (!event) continue;
      stream.see(event);
      if (event.userId != null) ends[Math.min(1, ends.length)] = event;
    }
  }
  return { badRows, stream, withoutUser, ends };
}
