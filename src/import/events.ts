// Imports a file of events.

import type { Database } from "../catalog/database.js";
import { countNewEvents, encodeEvents, storeEvents } from "../catalog/events.js";
import type { EventInput } from "../catalog/inputs.js";
import { existingItemIds } from "../catalog/items.js";
import { type PrepareWrite, paceOf, writeInBatches } from "./batches.js";
import { EventIds } from "./event-ids.js";
import { type EventReader, EventSurvey } from "./event-rows.js";
import {
  attempt,
  BadRows,
  fieldUses,
  type Plan,
  rowsOf,
  type Source,
  type Summary,
} from "./plan.js";

interface Checked {
  badRows: BadRows;
  ids: EventIds;
  /** For each user who has an event with no time, the first time that follows it in the file. */
  nextTimes: Map<string, Date | undefined>;
  withoutUser: number;
}

export async function planEvents(source: Source): Promise<Plan> {
  const { table, mapping } = source;
  const survey = new EventSurvey(source);
  const first = await check(source, survey.reader(), survey);
  const read = survey.reader();
  // The first pass may have taken 01/02/2024 for what a later row showed it not to be.
  const checked = survey.sawTwoMeanings ? await check(source, read) : first;
  const { badRows, ids, nextTimes, withoutUser } = checked;

  const now = new Date();

  async function* events(): AsyncGenerator<EventInput[]> {
    const idOf = ids.numbering();
    const nearTimes = new Map(nextTimes);
    for await (const rows of rowsOf(source, "Importing")) {
      yield rows.flatMap((row) => {
        const event = attempt(row, read);
        if (!event) return [];
        event.id ??= idOf(event);
        // It takes the time of its user's event before it, so it keeps its place in the file.
        event.occurredAt ??= nearTimes.get(event.userId);
        if (!event.occurredAt) return { ...event, isUndated: true };
        if (nearTimes.has(event.userId)) nearTimes.set(event.userId, event.occurredAt);
        return event;
      });
    }
  }

  const used = new Set(mapping.values());
  const ignored = table.columns.filter((name, index) => name !== "" && !used.has(index));
  return {
    columns: [...fieldUses(source), ...ignored.map((column) => ({ column }))],
    badRows,
    async run(db): Promise<Summary> {
      const summary = { count: 0, changed: 0, withoutUser, forUnknownItems: 0 };
      const eventCounts = new Map<string, number>();
      const store = source.options.dryRun ? countNewEvents : storeEvents;
      const prepare: PrepareWrite<EventInput> = (batch) => {
        const encoded = encodeEvents(batch, now);
        return async () => {
          summary.changed += await store(db, encoded);
          summary.count += batch.length;
          for (const { itemId } of batch)
            eventCounts.set(itemId, (eventCounts.get(itemId) ?? 0) + 1);
          if (eventCounts.size > 50_000)
            summary.forUnknownItems += await takeUnknown(db, eventCounts);
        };
      };
      await writeInBatches(events(), prepare, paceOf(db, "events"));
      summary.forUnknownItems += await takeUnknown(db, eventCounts);
      return summary;
    },
  };
}

async function check(source: Source, read: EventReader, survey?: EventSurvey): Promise<Checked> {
  const badRows = new BadRows();
  const ids = new EventIds(source.table.sizeBytes);
  const nextTimes: Checked["nextTimes"] = new Map();
  const hasTimes = source.mapping.has("occurredAt");
  let withoutUser = 0;
  for await (const rows of rowsOf(source, survey ? "Reading" : "Checking")) {
    for (const row of rows) {
      survey?.see(row);
      const event = attempt(row, read, badRows);
      if (event === null) withoutUser++;
      if (!event) continue;
      if (!event.id) ids.see(event);
      const { userId, occurredAt } = event;
      if (hasTimes && (!occurredAt || nextTimes.has(userId))) {
        nextTimes.set(userId, nextTimes.get(userId) ?? occurredAt ?? undefined);
      }
    }
  }
  return { badRows, ids, nextTimes, withoutUser };
}

/** Empties a count of events by item ID, and gives how many were for items that are not stored. */
async function takeUnknown(db: Database, eventCounts: Map<string, number>): Promise<number> {
  for (const ids = [...eventCounts.keys()]; ids.length > 0; ) {
    for (const id of await existingItemIds(db, ids.splice(0, 2000))) eventCounts.delete(id);
  }
  const count = [...eventCounts.values()].reduce((sum, events) => sum + events, 0);
  eventCounts.clear();
  return count;
}
