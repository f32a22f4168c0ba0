// Generates the shop of `espalier demo`, which gives every kind of list something to find: orders of
// things that go together, regulars who restock, browsing sessions, and an item that is taking off.

import type { EventInput } from "../store/inputs.js";
import { type Catalog, dayMs, generateCatalog, generateSupplies, type Offer } from "./catalog.js";
import { Dice } from "./dice.js";
import { randomName, userNamed } from "./people.js";
import type { Shop, ShopOptions } from "./shop.js";
import { type Visit, Visitor } from "./visits.js";

export interface DemoShop extends Shop {
  /** Hardly anyone wanted it until two days ago. */
  risingId: string;
}

/** Up to 1,024 eligible items are ranked whole. With these, even a list of what is in stock searches the trie. */
const usualItemCount = 1_200;
/** The docs' examples name this user, who is always a regular. */
const firstUserName = "Bea Dubois";
const [regularShare, risingShare, risingDays] = [0.3, 0.015, 2];
const viewMs = 90_000;

/** The supplies come on top of `items`. */
export function generateDemoShop(options: ShopOptions = {}): DemoShop {
  const {
    seed = 1,
    items: itemCount = usualItemCount,
    users: userCount = 1_000,
    now = new Date(),
  } = options;
  const dice = new Dice(seed);
  const catalog = generateCatalog(dice, itemCount, now);
  const supplies = generateSupplies(dice, itemCount, now);
  const rising = sleeperOf(catalog);
  const users = Array.from({ length: userCount }, (_, index) =>
    userNamed(index === 0 ? firstUserName : randomName(dice), index + 1),
  );
  const events = users.flatMap(({ id }, index) => {
    const isFirst = index === 0;
    const visitor = new Visitor(dice, catalog.shelves, supplies.shelves);
    const visits = visitor.browse(isFirst ? 4 : Math.floor(dice.between(1, 6)));
    if (isFirst || dice.chance(regularShare)) visits.push(...visitor.restock());
    if (!isFirst && dice.chance(risingShare)) {
      const ageMs = dice.between(0, risingDays * dayMs);
      visits.push({ ageMs, viewed: [rising], order: [{ offer: rising, quantity: 1 }] });
    }
    return visits
      .sort((a, b) => b.ageMs - a.ageMs)
      .flatMap((visit, at) => eventsOf(visit, id, `demo-${index + 1}-${at + 1}`, now));
  });
  return { items: [...catalog.items, ...supplies.items], users, events, risingId: rising.id };
}

/** The least popular item in stock on the last shelf of the first kit. */
function sleeperOf({ items, shelves }: Catalog): Offer {
  const inStock = new Set(
    items
      .filter(({ attributes }) => (attributes as { in_stock: boolean }).in_stock)
      .map(({ id }) => id),
  );
  const { offers } = shelves.find(({ next }) => !next) ?? shelves[0];
  return offers.findLast(({ id }) => inStock.has(id)) ?? offers[0];
}

function eventsOf(
  { ageMs, viewed, order }: Visit,
  userId: string,
  visitId: string,
  now: Date,
): EventInput[] {
  const endMs = now.getTime() - Math.floor(ageMs);
  const views = viewed.map(({ id: itemId }, at) => ({
    type: "view",
    itemId,
    occurredAt: new Date(endMs - (viewed.length - at) * viewMs),
  }));
  const lines = order.map(({ offer, quantity }) => ({
    type: "purchase",
    itemId: offer.id,
    orderId: visitId,
    quantity,
    value: offer.price * quantity,
    occurredAt: new Date(endMs),
  }));
  return [...views, ...lines].map((event, at) => ({
    id: `${visitId}-${at + 1}`,
    userId,
    ...event,
  }));
}
