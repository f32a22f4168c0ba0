// Finds the size of set at which scoring every item costs as much as the beam search, for AUTO.
// Usage: npm run bench:auto -- FOLDER, a data folder with a trained model, such as bench:live-sets keeps.

import { Bitmap, numbersIn } from "../src/engine/bitmap.js";
import { listKinds } from "../src/lists/kinds.js";
import { rankCandidates } from "../src/lists/rank/rank.js";
import type { Search } from "../src/lists/search.js";
import { gatherCandidates } from "../src/lists/sources/gather.js";
import type { Strategy } from "../src/models/serving.js";
import type { LoadedModel } from "../src/shop/loaded-models.js";
import { Shop } from "../src/shop/shop.js";
import { openDatabase } from "../src/store/database/database.js";
import { listModels } from "../src/store/models/models.js";
import { Random } from "../src/tensor/random.js";
import { interleave, median, printRatio, type Trial } from "./timing.js";

const db = await openDatabase({ folder: process.argv[2] });
const shop = await Shop.open(db);
const [{ id }] = await listModels(db, 1);
const model = await shop.models.use(id, async (loaded) => (loaded as LoadedModel).client);
const look = await shop.read();
const listed = numbersIn(shop.constraints.items.listed);
const random = new Random(1);
const someItems = (count: number): number[] =>
  Array.from(random.sample(listed.length, count), (at) => listed[at]);
const histories = Array.from({ length: 16 }, () => someItems(10));

/** The time of EXHAUSTIVE against that of BEAM, for a page of 10. */
async function compareInside(size: number, rescore: boolean): Promise<number> {
  const eligible = { key: `${size}`, items: new Bitmap(someItems(size)), catalogVersion: 0 };
  const by =
    (strategy: Strategy): Trial =>
    (turn) => {
      const history = histories[turn % histories.length];
      const masked = new Set(history.filter((item) => eligible.items.has(item)));
      const search: Search = {
        shop,
        look,
        history,
        model,
        sources: listKinds.forYou.sources,
        options: { count: 10, strategy, rescore },
        ranker: rescore ? model.ranker : undefined,
      };
      return async () =>
        rankCandidates(search, await gatherCandidates(search, { eligible, masked, count: 10 }));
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
