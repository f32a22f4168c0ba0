// Generates a plain shop of any size, for tests and benchmarks. Its events are single views and
// purchases, with no orders and no repeats, and each tends to go with the one before.

import type { EventInput, ItemInput, UserInput } from "../store/inputs.js";
import { dayMs, generateCatalog, historyDays, type Offer, type Shelf } from "./catalog.js";
import { Dice } from "./dice.js";
import { randomName, Taste, userNamed } from "./people.js";

export interface ShopOptions {
  seed?: number;
  items?: number;
  /** Each has about ten events. */
  users?: number;
  /** No event or item is later than this. It changes only the times, never an ID. */
  now?: Date;
}

export interface Shop {
  items: ItemInput[];
  users: UserInput[];
  events: EventInput[];
}

export function generateShop(options: ShopOptions = {}): Shop {
  const { seed = 1, items: itemCount = 600, users: userCount = 1_500, now = new Date() } = options;
  const dice = new Dice(seed);
  const { items, shelves } = generateCatalog(dice, itemCount, now);
  const users = Array.from({ length: userCount }, (_, index) =>
    userNamed(randomName(dice), index + 1),
  );
  const events = itemCount === 0 ? [] : users.flatMap(({ id }) => shop(dice, shelves, id, now));
  return { items, users, events };
}

function shop(dice: Dice, shelves: Shelf[], userId: string, now: Date): EventInput[] {
  const taste = new Taste(dice, shelves);
  const chosen = new Set<Offer>();
  let shelf = taste.browse();
  for (let visits = 5 + dice.between(0, 1) ** 2 * 22; visits >= 1; visits--) {
    chosen.add(taste.choose(shelf));
    shelf = shelf.next?.offers.length && dice.chance(0.75) ? shelf.next : taste.browse();
  }
  const agesMs = Array.from(chosen, () => Math.floor(dice.between(0, historyDays * dayMs)));
  agesMs.sort((a, b) => b - a);
  return Array.from(chosen, ({ id: itemId, price }, index) => ({
    id: `demo-${userId}-${index + 1}`,
    userId,
    itemId,
    ...(dice.chance(0.6) ? { type: "purchase", value: price } : { type: "view" }),
    occurredAt: new Date(now.getTime() - agesMs[index]),
  }));
}
