// Makes up items, and sorts them onto shelves for the shoppers to choose from.

import { capitalize } from "es-toolkit/string";
import type { ItemInput } from "../store/inputs.js";
import {
  colours,
  type Department,
  departments,
  modelEnds,
  modelStarts,
  type Product,
  type Supply,
} from "./departments.js";
import type { Dice } from "./dice.js";

export interface Offer {
  id: string;
  brand: string;
  price: number;
}

/** The items of one kind of product, most popular first. */
export interface Shelf {
  department: Department;
  product: Product;
  offers: Offer[];
  offersByBrand: Map<string, Offer[]>;
  /** What people tend to buy next. */
  next?: Shelf;
}

export interface Catalog {
  items: ItemInput[];
  /** None is empty. */
  shelves: Shelf[];
}

/** A shelf of something that gets used up. */
export type SupplyShelf = Shelf & Supply;

export const dayMs = 86_400_000;
/** No event is older. */
export const historyDays = 90;
const packs = ["Single", "Twin Pack", "Pack of 4"];

/** The things that people buy once. */
export function generateCatalog(dice: Dice, count: number, now: Date): Catalog {
  const shelves = buildShelves();
  const items = Array.from({ length: count }, (_, index) =>
    stockItem(dice, shelves[index % shelves.length], index + 1, now),
  );
  return { items, shelves: shelves.filter(({ offers }) => offers.length > 0) };
}

/** One of each supply from each brand of its department. Their IDs count on from `lastNumber`. */
export function generateSupplies(
  dice: Dice,
  lastNumber: number,
  now: Date,
): { items: ItemInput[]; shelves: SupplyShelf[] } {
  const shelves = departments.flatMap((department) =>
    department.supplies.map(
      (supply): SupplyShelf => ({ ...supply, department, offers: [], offersByBrand: new Map() }),
    ),
  );
  const items = shelves
    .flatMap((shelf) => shelf.department.brands.map((brand) => ({ shelf, brand })))
    .map(({ shelf, brand }, index) => stockSupply(dice, shelf, brand, lastNumber + index + 1, now));
  return { items, shelves };
}

export function slug(words: string): string {
  return words.toLowerCase().replaceAll(" ", "-");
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
  const price = priceNear(dice, usualPrice);
  const offer = { id: `${slug(`${model} ${name}`)}-${number}`, brand, price };
  shelve(shelf, offer);
  const published = publishingDate(dice, now);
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
      published,
    },
  };
}

function stockSupply(
  dice: Dice,
  shelf: SupplyShelf,
  brand: string,
  number: number,
  now: Date,
): ItemInput {
  const [name, usualPrice] = shelf.product;
  const offer = { id: `${slug(name)}-${number}`, brand, price: priceNear(dice, usualPrice) };
  shelve(shelf, offer);
  return {
    id: offer.id,
    title: `${brand} ${name}, ${dice.pick(packs)}`,
    description: `${capitalize(name)} from ${brand}, for use with any ${shelf.usedWith.toLowerCase()}.`,
    attributes: {
      brand,
      category: shelf.department.name,
      tags: [name.toLowerCase(), "supplies"],
      price: offer.price,
      in_stock: true,
      published: publishingDate(dice, now),
    },
  };
}

function shelve({ offers, offersByBrand }: Shelf, offer: Offer): void {
  offers.push(offer);
  const ofBrand = offersByBrand.get(offer.brand) ?? [];
  ofBrand.push(offer);
  offersByBrand.set(offer.brand, ofBrand);
}

function priceNear(dice: Dice, usualPrice: number): number {
  return Number(`${Math.floor(usualPrice * dice.between(0.6, 1.6))}.99`);
}

/** Older than every event, so that nobody buys what is not yet published. */
function publishingDate(dice: Dice, now: Date): string {
  const ageDays = Math.ceil(dice.between(historyDays, 730));
  return new Date((Math.floor(now.getTime() / dayMs) - ageDays) * dayMs).toISOString();
}
