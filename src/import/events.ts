// Imports a file of events.

import { LRUCache } from "lru-cache";
import type { Database } from "../catalog/database.js";
import { recordEvents } from "../catalog/events.js";
import type { EventInput } from "../catalog/inputs.js";
import { existingItemIds } from "../catalog/items.js";
import { inBatches } from "./batches.js";
import { EventIds } from "./event-ids.js";
import { eventReader } from "./event-rows.js";
import { attempt, fieldUses, type Plan, rowsOf, type Source, type Summary } from "./plan.js";

export async function planEvents(source: Source): Promise<Plan> {
  const { table, mapping, badRows } = source;
  const read = await eventReader(source);
  const ids = new EventIds(table.sizeBytes);
  // For each user who has an event with no time, the first time that follows it in the file.
  const nextTimes = new Map<string, Date | undefined>();
  let withoutUser = 0;
  for await (const rows of rowsOf(source, "Checking")) {
    for (const row of rows) {
      const event = attempt(row, read, badRows);
      if (event === null) withoutUser++;
      if (!event) continue;
      if (!event.id) ids.see(event);
      const { userId, occurredAt } = event;
      if (mapping.has("occurredAt") && (!occurredAt || nextTimes.has(userId))) {
        nextTimes.set(userId, nextTimes.get(userId) ?? occurredAt ?? undefined);
      }
    }
  }

  async function* events(): AsyncGenerator<EventInput[]> {
    const idOf = ids.numbering();
    const nearTimes = new Map(nextTimes);
    const now = new Date();
    for await (const rows of rowsOf(source, "Importing")) {
      yield rows.flatMap((row) => {
        const event = attempt(row, read);
        if (!event) return [];
        event.id ??= idOf(event);
        // It takes the time of its user's event before it, so it keeps its place in the file.
        event.occurredAt ??= nearTimes.get(event.userId) ?? now;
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
      const countUnknown = unknownItemCounter(db);
      for await (const batch of inBatches(events())) {
        const { count, changed, problems } = await recordEvents(db, batch);
        if (problems.length > 0) throw new Error(`A checked event failed: ${problems[0].message}`);
        summary.count += count;
        summary.changed += changed;
        summary.forUnknownItems += await countUnknown(batch);
      }
      return summary;
    },
  };
}

function unknownItemCounter(db: Database): (events: EventInput[]) => Promise<number> {
  const known = new LRUCache<string, true>({ max: 100_000 });
  return async (events) => {
    const ids = events.map(({ itemId }) => itemId).filter((id) => !known.get(id));
    if (ids.length === 0) return 0;
    const found = await existingItemIds(db, [...new Set(ids)]);
    for (const id of found) known.set(id, true);
    return ids.filter((id) => !found.has(id)).length;
  };
}
