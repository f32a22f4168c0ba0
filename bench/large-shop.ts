// Writes a shop of any size as items.csv and events.csv, with five events for each item, up to 5 million.
// Words, brands, shelves and popularity all follow Zipf's law, and no two items are copies.

import { createWriteStream, mkdirSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { Random } from "../src/tensor/random.js";

const [eventsPerItem, mostEvents] = [5, 5_000_000];
const [departments, shelves, brands, words] = [30, 1500, 8000, 60_000];
const syllables = [..."bdfgklmnprstvz"].flatMap((first) =>
  [..."aeiou"].map((next) => first + next),
);

export async function writeLargeShop(folder: string, itemCount: number): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const shop = new LargeShop(itemCount);
  await pipeline(shop.items(), createWriteStream(join(folder, "items.csv")));
  await pipeline(shop.events(), createWriteStream(join(folder, "events.csv")));
}

function wordOf(number: number): string {
  const rest = Math.floor(number / syllables.length);
  return syllables[number % syllables.length] + (rest > 0 ? wordOf(rest) : "");
}

class LargeShop {
  private readonly random = new Random(4);
  /** Each shelf's items, the most popular first. */
  private readonly stock = Array.from({ length: shelves }, (): number[] => []);

  constructor(private readonly itemCount: number) {}

  *items(): Generator<string> {
    const { random } = this;
    yield "id,title,description,brand,categories,price,in_stock\n";
    for (let item = 0; item < this.itemCount; item++) {
      const shelf = item < shelves ? item : this.zipf(shelves, 20);
      this.stock[shelf].push(item);
      yield `${[
        `sku-${item}`,
        this.phrase(shelf, 4 + random.below(5)),
        this.phrase(shelf, 10 + random.below(20)),
        `${wordOf((shelf * 37 + this.zipf(200, 2)) % brands)} co`,
        `${wordOf(shelf % departments)}|${wordOf(departments + shelf)}`,
        (199 + this.zipf(50_000, 500)) / 100,
        random.chance(0.88),
      ]}\n`;
    }
  }

  /** A user browses a shelf for a while, then one of the same department or any other. */
  *events(): Generator<string> {
    const { random, stock } = this;
    yield "user_id,item_id,timestamp\n";
    for (
      let left = Math.min(mostEvents, eventsPerItem * this.itemCount), user = 0;
      left > 0;
      user++
    ) {
      let shelf = this.zipf(shelves, 20);
      let seconds = 1_735_689_600 + random.below(300 * 86_400);
      let lines = "";
      for (let count = Math.min(left, 3 + this.zipf(40, 1)); count > 0; count--, left--) {
        if (random.chance(0.1)) shelf = this.zipf(shelves, 20);
        else if (random.chance(0.2)) shelf = (shelf + departments * this.zipf(8, 1)) % shelves;
        seconds += 1 + random.below(86_400);
        const item = stock[shelf][this.zipf(stock[shelf].length, 5)];
        lines += `user-${user},sku-${item},${new Date(seconds * 1000).toISOString()}\n`;
      }
      yield lines;
    }
  }

  /** Half of the words are the shelf's own, and half the whole shop's. */
  private phrase(shelf: number, length: number): string {
    const word = (): number =>
      this.random.chance(0.5) ? (shelf * 40 + this.zipf(400, 3)) % words : this.zipf(words, 10);
    return Array.from({ length }, () => wordOf(word())).join(" ");
  }

  /** Below `end`, with a chance in proportion to 1 / (number + offset). */
  private zipf(end: number, offset: number): number {
    const uniform = this.random.below(2 ** 30) / 2 ** 30;
    return Math.floor(offset * ((end + offset) / offset) ** uniform - offset);
  }
}
