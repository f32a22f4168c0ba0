// Turns the stored items and events into what a model learns from.

import { InputError } from "../../errors.js";
import type { ItemContent, TrainingData } from "../../models/learning.js";
import { contentsOf } from "../catalog/item-vectors.js";
import { scanItems } from "../catalog/items.js";
import { headVersion } from "../database/change-log.js";
import type { Database } from "../database/database.js";
import { stepsOf } from "../events/orders.js";
import { type PackedEvent, type PastEvent, packedEvent, unpack } from "../events/past-event.js";
import { tasteOf } from "../events/taste.js";
import { EventTypes } from "../events/types.js";
import { Prisma } from "../generated/client.js";

export interface CatalogTrainingData extends TrainingData {
  itemNumbers: Int32Array; // [row]
  ids: string[]; // [row]
  /** Read first: an item that changes during the read counts as changed after the training. */
  catalogVersion: number;
}

type ItemData = Omit<CatalogTrainingData, "histories">;

export async function readItemData(db: Database): Promise<ItemData> {
  const { data } = await readItems(db);
  if (data.ids.length === 0)
    throw new InputError("There are no items. Run: espalier import items FILE");
  return data;
}

export async function readTrainingData(db: Database): Promise<CatalogTrainingData> {
  const { data, rowOfId } = await readItems(db);
  const offsets = [0];
  const [items, types, ratings, seconds, orders, numbers, prices]: number[][] = [
    [],
    [],
    [],
    [],
    [],
    [],
    [],
  ];
  const typeCodes = new Map<string, number>();
  const eventTypes = await EventTypes.read(db.prisma);
  let [eventCount, likingCount, orderCount] = [0, 0, 0];
  for await (const events of scanHistories(db)) {
    eventCount += events.length;
    const { likings } = tasteOf(events, eventTypes, (id) => rowOfId.get(id) ?? id);
    likingCount += likings.length;
    for (const step of stepsOf(likings, eventTypes)) {
      const order = step.isOrder ? ++orderCount : 0;
      for (const event of step.events) {
        const type = eventTypes.nameOf(event.type);
        const row = rowOfId.get(event.itemId);
        if (row === undefined) continue;
        if (!typeCodes.has(type)) typeCodes.set(type, typeCodes.size);
        items.push(row);
        types.push(typeCodes.get(type) as number);
        ratings.push(event.rating ?? Number.NaN);
        seconds.push(event.seconds);
        orders.push(order);
        numbers.push(event.number);
        prices.push((event.value ?? Number.NaN) / (event.quantity ?? 1));
      }
    }
    if (items.length > offsets[offsets.length - 1]) offsets.push(items.length);
  }
  if (eventCount === 0) {
    throw new InputError("There are no events to learn from. Run: espalier import events FILE");
  }
  if (likingCount === 0) {
    throw new InputError(
      `None of the ${eventCount} events is a liking: each has a low rating or a type with no weight, or was returned. If the ratings are not out of 5, set lowestLiking with setEventType.`,
    );
  }
  if (items.length === 0) {
    throw new InputError(
      `None of the ${eventCount} events names an item in the catalog. Run: espalier import items FILE`,
    );
  }
  const histories = {
    offsets: Int32Array.from(offsets),
    items: Int32Array.from(items),
    types: Int32Array.from(types),
    ratings: Float32Array.from(ratings),
    seconds: Float64Array.from(seconds),
    orders: Int32Array.from(orders),
    numbers: Float64Array.from(numbers),
    prices: Float32Array.from(prices),
    typeNames: [...typeCodes.keys()],
    purchaseTypes: [...typeCodes]
      .filter(([name]) => eventTypes.isPurchaseType(name))
      .map(([, code]) => code),
    typeWeights: Array.from(typeCodes.keys(), (name) => eventTypes.of(name).weight),
  };
  return { ...data, histories };
}

/** A variant has no row of its own: its ID leads to its parent's, as an alias leads to its item's. */
async function readItems(db: Database): Promise<{ data: ItemData; rowOfId: Map<string, number> }> {
  const catalogVersion = await headVersion(db);
  const contents: ItemContent[] = [];
  const ids: string[] = [];
  const rowOfNumber = new Map<number, number>();
  const rootOfId = new Map<string, number>();
  const [aliases, parents] = [new Map<string, number>(), new Map<number, number>()];
  for await (const page of scanItems(db.prisma)) {
    const items = page.filter(({ deleted }) => !deleted);
    for (const { id, number, parentNumber } of items) rootOfId.set(id, parentNumber ?? number);
    for (const { id, aliasOf } of page) if (aliasOf !== null) aliases.set(id, aliasOf);
    for (const { number, parentNumber } of items)
      if (parentNumber !== null) parents.set(number, parentNumber);
    const roots = items.filter(({ parentNumber }) => parentNumber === null);
    for (const { id, number } of roots) rowOfNumber.set(number, ids.push(id) - 1);
    contents.push(...(await contentsOf(db, roots)));
  }
  for (const [id, number] of aliases) rootOfId.set(id, parents.get(number) ?? number);
  const rowOfId = new Map<string, number>();
  for (const [id, number] of rootOfId) {
    const row = rowOfNumber.get(number);
    if (row !== undefined) rowOfId.set(id, row);
  }
  return {
    data: { contents, ids, itemNumbers: Int32Array.from(rowOfNumber.keys()), catalogVersion },
    rowOfId,
  };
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
