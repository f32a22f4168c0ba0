// Counts what an import of events has stored, for its summary.

import { existingItemIds } from "../store/catalog/items.js";
import type { Database } from "../store/database/database.js";
import { countErased, type EventBatch } from "../store/events/insert.js";
import type { StoreResult } from "../store/events/record.js";
import type { EventTypes } from "../store/events/types.js";
import type { Summary } from "./steps.js";

const [mostItemsHeld, mostTypesNamed] = [50_000, 20];

export class EventTally {
  private readonly sums = {
    count: 0,
    changed: 0,
    corrected: 0,
    returns: 0,
    inGuestOrders: 0,
    forUnknownItems: 0,
    erased: 0,
  };
  private readonly byItem = new Map<string, number>();
  private readonly byUnknownType = new Map<string, number>();

  constructor(
    private readonly db: Database,
    private readonly types: EventTypes,
  ) {}

  async add(batch: EventBatch, { added, corrected, problems }: StoreResult): Promise<void> {
    const { sums, byItem, byUnknownType, types } = this;
    const refused = new Set(problems.map(({ path }) => path[0]));
    const erased = added < batch.events.length ? await countErased(this.db.prisma, batch) : 0;
    sums.erased += erased;
    sums.count -= erased;
    sums.changed += added;
    sums.corrected += corrected;
    for (const [place, { userId, itemId, type }] of batch.events.entries()) {
      if (refused.has(place)) continue;
      sums.count++;
      if (userId == null) sums.inGuestOrders++;
      if (type === "refund") sums.returns++;
      byItem.set(itemId, (byItem.get(itemId) ?? 0) + 1);
      const mayName = byUnknownType.has(type) || byUnknownType.size < mostTypesNamed;
      if (mayName && !types.isKnown(type))
        byUnknownType.set(type, (byUnknownType.get(type) ?? 0) + 1);
    }
    if (byItem.size > mostItemsHeld) await this.countUnknownItems();
  }

  async summary(): Promise<Summary> {
    await this.countUnknownItems();
    const unknownTypes = Array.from(this.byUnknownType, ([type, count]) => ({ type, count }));
    return { ...this.sums, unknownTypes: unknownTypes.sort((a, b) => b.count - a.count) };
  }

  private async countUnknownItems(): Promise<void> {
    const { db, byItem } = this;
    for (const ids = [...byItem.keys()]; ids.length > 0; ) {
      for (const id of await existingItemIds(db, ids.splice(0, 2000))) byItem.delete(id);
    }
    for (const count of byItem.values()) this.sums.forUnknownItems += count;
    byItem.clear();
  }
}
