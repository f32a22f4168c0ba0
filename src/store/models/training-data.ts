// Turns the stored items and events into what a model learns from.

import { grown } from "../../engine/grow.js";
import { InputError } from "../../errors.js";
import type { TrainingData } from "../../models/learning.js";
import type { Database } from "../database/database.js";
import { stepsOf } from "../events/orders.js";
import { type PackedEvent, type PastEvent, packedEvent, unpack } from "../events/past-event.js";
import { tasteOf } from "../events/taste.js";
import { EventTypes } from "../events/types.js";
import { Prisma } from "../generated/client.js";
import { type ItemData, readItems } from "./training-items.js";

export type CatalogTrainingData = TrainingData & ItemData;

export async function readItemData(db: Database): Promise<ItemData> {
  const { data } = await readItems(db, db.limits.learnedItems);
  if (data.ids.length === 0)
    throw new InputError("There are no items. Run: espalier import items FILE");
  return data;
}

/** Events of the items that `mostItems` leaves out are passed over. */
export async function readTrainingData(
  db: Database,
  mostItems?: number,
): Promise<CatalogTrainingData> {
  const { data, rowOf } = await readItems(db, mostItems);
  const offsets = [0];
  let [items, types, orders] = [0, 0, 0].map(() => new Int32Array());
  let [ratings, prices] = [0, 0].map(() => new Float32Array());
  let [seconds, numbers] = [0, 0].map(() => new Float64Array());
  let kept = 0;
  const typeCodes = new Map<string, number>();
  const eventTypes = await EventTypes.read(db.prisma);
  let [eventCount, likingCount, orderCount] = [0, 0, 0];
  for await (const events of scanHistories(db)) {
    eventCount += events.length;
    const { likings } = tasteOf(events, eventTypes, (id) => rowOf(id) ?? id);
    likingCount += likings.length;
    const room = kept + likings.length;
    if (room > items.length) {
      [items, types, orders] = [items, types, orders].map((column) => grown(column, room));
      [ratings, prices] = [ratings, prices].map((column) => grown(column, room));
      [seconds, numbers] = [seconds, numbers].map((column) => grown(column, room));
    }
    for (const step of stepsOf(likings, eventTypes)) {
      const order = step.isOrder ? ++orderCount : 0;
      for (const event of step.events) {
        const type = eventTypes.nameOf(event.type);
        const row = rowOf(event.itemId);
        if (row === undefined) continue;
        if (!typeCodes.has(type)) typeCodes.set(type, typeCodes.size);
        items[kept] = row;
        types[kept] = typeCodes.get(type) as number;
        ratings[kept] = event.rating ?? Number.NaN;
        seconds[kept] = event.seconds;
        orders[kept] = order;
        numbers[kept] = event.number;
        prices[kept++] = (event.value ?? Number.NaN) / (event.quantity ?? 1);
      }
    }
    if (kept > offsets[offsets.length - 1]) offsets.push(kept);
  }
  if (eventCount === 0) {
    throw new InputError("There are no events to learn from. Run: espalier import events FILE");
  }
  if (likingCount === 0) {
    throw new InputError(
      `None of the ${eventCount} events is a liking: each has a low rating or a type with no weight, or was returned. If the ratings are not out of 5, set lowestLiking with setEventType.`,
    );
  }
  if (kept === 0) {
    throw new InputError(
      `None of the ${eventCount} events names an item in the catalog. Run: espalier import items FILE`,
    );
  }
  const histories = {
    offsets: Int32Array.from(offsets),
    items: items.slice(0, kept),
    types: types.slice(0, kept),
    ratings: ratings.slice(0, kept),
    seconds: seconds.slice(0, kept),
    orders: orders.slice(0, kept),
    numbers: numbers.slice(0, kept),
    prices: prices.slice(0, kept),
    typeNames: [...typeCodes.keys()],
    purchaseTypes: [...typeCodes]
      .filter(([name]) => eventTypes.isPurchaseType(name))
      .map(([, code]) => code),
    typeWeights: Array.from(typeCodes.keys(), (name) => eventTypes.of(name).weight),
  };
  return { ...data, histories };
}

export async function countStoredEvents(db: Database): Promise<number> {
  return db.prisma.event.count();
}

/** Each user's events, and then each order's that has no customer, as if it were a user. */
async function* scanHistories(db: Database): AsyncGenerator<PastEvent[]> {
  const eventsWhere = (condition: Prisma.Sql): Prisma.Sql =>
    Prisma.sql`to_json(ARRAY(SELECT ${packedEvent} FROM "Event" WHERE ${condition} ORDER BY "occurredAt", number))`;
  const users = (after: string): Prisma.Sql => Prisma.sql`
    SELECT id, remembered, ${eventsWhere(Prisma.sql`"userId" = u.id`)} AS events
    FROM "User" u WHERE id > ${after} ORDER BY id LIMIT 1000`;
  const orders = (after: string): Prisma.Sql => Prisma.sql`
    SELECT id, ${eventsWhere(Prisma.sql`"orderId" = orders.id AND "userId" IS NULL`)} AS events FROM (
      SELECT DISTINCT "orderId" AS id FROM "Event" WHERE "orderId" > ${after} AND "userId" IS NULL ORDER BY 1 LIMIT 1000) orders
    ORDER BY id`;
  for (const pageAfter of [users, orders]) {
    for (let after = ""; ; ) {
      const page = await db.prisma.$queryRaw<
        { id: string; remembered?: PackedEvent[] | null; events: PackedEvent[] }[]
      >(pageAfter(after));
      if (page.length === 0) break;
      for (const { remembered, events } of page) {
        if (events.length > 0) yield [...(remembered ?? []), ...events].map(unpack);
      }
      after = page[page.length - 1].id;
    }
  }
}
