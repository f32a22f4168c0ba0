// The types, ratings and times of a history's latest events, for the kinds of model that read them.

import type { Database } from "../catalog/database.js";
import { type Event, type EventPage, listEvents } from "../catalog/events.js";
import type { ItemIndex } from "../constraints/item-index.js";
import type { RankQuery } from "../models/ranker.js";
import { batchLoader } from "./batching.js";

export class EventDetails {
  private readonly pages = batchLoader<EventPage, Event[]>((pages) => listEvents(this.db, pages));

  constructor(
    private readonly db: Database,
    private readonly items: ItemIndex,
  ) {}

  /** Of the last `count` of `stored`, the items of the user's events. */
  async of(
    userId: string,
    stored: number[],
    count: number,
  ): Promise<NonNullable<RankQuery["details"]>> {
    // Matched by item, since this is a second read, and some events name no item.
    const byItem = new Map<number, Event[]>();
    for (const event of await this.pages.load({ userId, take: 2 * count })) {
      for (const item of this.items.listedAs([event.itemId]))
        if (!byItem.get(item)?.push(event)) byItem.set(item, [event]);
    }
    const latestFirst = stored
      .slice(-count)
      .reverse()
      .map((item) => byItem.get(item)?.shift());
    return latestFirst.reverse().map(
      (event) =>
        event && {
          type: event.type,
          rating: event.rating,
          seconds: event.occurredAt.getTime() / 1000,
        },
    );
  }
}
