// Finds the size of set at which scoring every item costs as much as the beam search, for AUTO.
// Usage: npm run bench:auto -- FOLDER, a data folder with a trained model, such as bench:live-sets keeps.

import { numbersIn } from "../src/engine/bitmap.js";
import { makeList } from "../src/lists/make-list.js";
import type { Strategy } from "../src/models/serving.js";
import { Shop } from "../src/shop/shop.js";
import { openDatabase } from "../src/store/database/database.js";
import { listModels } from "../src/store/models/models.js";
import { Random } from "../src/tensor/random.js";
import { interleave, median, printRatio, type Trial } from "./timing.js";

const db = await openDatabase({ folder: process.argv[2] });
const shop = await Shop.open(db);
const [{ id: model }] = await listModels(db, 1);
const { items } = shop.constraints;
const listed = numbersIn(items.roots);
const random = new Random(1);
const someIds = (count: number): string[] =>
  Array.from(random.sample(listed.length, count), (at) => items.idOf(listed[at]));
const histories = Array.from({ length: 16 }, () => someIds(10));

/** The time of EXHAUSTIVE against that of BEAM, for a page of 10. Both also pay for the plan and the filter. */
async function compareInside(size: number, rescore: boolean): Promise<number> {
  const where = { rule: "id IN $ids", variables: { ids: someIds(size) } };
  const by =
    (strategy: Strategy): Trial =>
    (turn) => {
      const recentItemIds = histories[turn % histories.length];
      return () =>
        makeList(shop, { first: 10, where, recentItemIds, options: { model, strategy, rescore } });
    };
  const { all, beam } = await interleave(
    { all: by("EXHAUSTIVE"), beam: by("BEAM") },
    histories.length,
  );
  printRatio(`EXHAUSTIVE against BEAM, ${size} items`, all, beam);
  return median(all.map((time, round) => time / beam[round]));
}

for (const rescore of [true, false]) {
  console.log(`\n${rescore ? "With" : "Without"} rescoring`);
  let [size, before] = [32, 0];
  for (; size <= listed.length; size *= 2) {
    const ratio = await compareInside(size, rescore);
    if (ratio > 1) {
      const even = (size / 2) * (1 + (1 - before) / (ratio - before));
      console.log(`They cost the same at about ${even.toFixed(0)} items`);
      break;
    }
    before = ratio;
  }
}
await shop.close();
await db.close();
