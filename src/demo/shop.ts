// Generates a believable shop. Its shoppers have tastes that a model can find: a department or two,
// a favourite brand in each, and a habit of buying what goes with their last purchase.

import type { EventInput, ItemInput, UserInput } from "../store/inputs.js";
import {
  colours,
  type Department,
  departments,
  familyNames,
  givenNames,
  modelEnds,
  modelStarts,
  type Product,
} from "./departments.js";
import { Dice } from "./dice.js";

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

interface Offer {
  id: string;
  brand: string;
  price: number;
}

/** The items of one kind of product, most popular first. */
interface Shelf {
  department: Department;
  product: Product;
  offers: Offer[];
  offersByBrand: Map<string, Offer[]>;
  /** What people tend to buy next. */
  next?: Shelf;
}

const dayMs = 86_400_000;
const historyDays = 90;

export function generateShop(options: ShopOptions = {}): Shop {
  const { seed = 1, items: itemCount = 600, users: userCount = 1_500, now = new Date() } = options;
  const dice = new Dice(seed);
  const shelves = buildShelves();
  const items = Array.from({ length: itemCount }, (_, index) =>
    stockItem(dice, shelves[index % shelves.length], index + 1, now),
  );
  const stocked = shelves.filter(({ offers }) => offers.length > 0);
  const users = Array.from({ length: userCount }, (_, index) => {
    const name = `${dice.pick(givenNames)} ${dice.pick(familyNames)}`;
    return { id: `${slug(name)}-${index + 1}`, attributes: { name } };
  });
  const events = itemCount === 0 ? [] : users.flatMap(({ id }) => shop(dice, stocked, id, now));
  return { items, users, events };
}

function buildShelves(): Shelf[] {
  return departments.flatMap((department) =>
    department.kits.flatMap((kit) => {
      const shelves = kit.map(
        (product): Shelf => ({ department, product, offers: [], offersByBrand: new Map() }),
      );
      for (const [index, shelf] of shelves.entries()) shelf.next = shelves[index + 1];
      return shelves;
    }),
  );
}

function stockItem(dice: Dice, shelf: Shelf, number: number, now: Date): ItemInput {
  const { department, product } = shelf;
  const [name, usualPrice] = product;
  const brand = dice.pick(department.brands);
  const model = dice.pick(modelStarts) + dice.pick(modelEnds);
  const colour = dice.pick(colours);
  const quality = dice.pick(department.qualities);
  const otherQuality = dice.pick(department.qualities.filter((other) => other !== quality));
  const price = Number(`${Math.floor(usualPrice * dice.between(0.6, 1.6))}.99`);
  const offer = { id: `${slug(`${model} ${name}`)}-${number}`, brand, price };
  shelf.offers.push(offer);
  const ofBrand = shelf.offersByBrand.get(brand) ?? [];
  ofBrand.push(offer);
  shelf.offersByBrand.set(brand, ofBrand);
  // Older than every event, so that nobody buys what is not yet published.
  const ageDays = Math.ceil(dice.between(historyDays, 730));
  return {
    id: offer.id,
    title: `${brand} ${model} ${name}, ${capitalize(colour)}`,
    description:
      `${capitalize(quality)}, ${otherQuality} ${name.toLowerCase()} in ${colour}, ` +
      `made by ${brand} for ${dice.pick(department.uses)}.`,
    attributes: {
      brand,
      category: department.name,
      tags: [name.toLowerCase(), quality, otherQuality, colour],
      price,
      in_stock: dice.chance(0.88),
      published: new Date((Math.floor(now.getTime() / dayMs) - ageDays) * dayMs).toISOString(),
    },
  };
}

function shop(dice: Dice, shelves: Shelf[], userId: string, now: Date): EventInput[] {
  const interests = [dice.pick(shelves).department, dice.pick(shelves).department];
  const favouriteBrands = new Set(interests.map(({ brands }) => dice.pickPopular(brands)));
  const browse = (): Shelf => {
    if (dice.chance(0.08)) return dice.pick(shelves);
    const interest = interests[dice.chance(0.7) ? 0 : 1];
    return dice.pick(shelves.filter(({ department }) => department === interest));
  };
  const choose = ({ department, offers, offersByBrand }: Shelf): Offer => {
    const brand = department.brands.find((candidate) => favouriteBrands.has(candidate));
    const ofBrand = brand && dice.chance(0.75) ? offersByBrand.get(brand) : undefined;
    return dice.pickPopular(ofBrand ?? offers);
  };

  const chosen = new Set<Offer>();
  let shelf = browse();
  for (let visits = 5 + dice.between(0, 1) ** 2 * 22; visits >= 1; visits--) {
    chosen.add(choose(shelf));
    shelf = shelf.next?.offers.length && dice.chance(0.75) ? shelf.next : browse();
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

function slug(words: string): string {
  return words.toLowerCase().replaceAll(" ", "-");
}

function capitalize(word: string): string {
  return word[0].toUpperCase() + word.slice(1);
}
