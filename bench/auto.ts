// Finds the size of set at which scoring every item costs as much as the beam search, for AUTO.
// Usage: npm run bench:auto -- FOLDER, a data folder with a trained model, such as bench:live-sets keeps.

import { Bitmap } from "../src/engine/bitmap.js";
import { modelKind } from "../src/models/kinds.js";
import { type ModelFile, readModelFile } from "../src/models/model-file.js";
import type { Strategy } from "../src/models/ranker.js";
import { openDatabase } from "../src/store/database/database.js";
import { listModels, readModelBytes } from "../src/store/models/models.js";
import { Random } from "../src/tensor/random.js";
import { interleave, median, printRatio, type Trial } from "./timing.js";

async function newestModel(folder: string): Promise<ModelFile<{ settings: object }>> {
  const db = await openDatabase({ folder });
  const [model] = await listModels(db, 1);
  return readModelFile(await readModelBytes(db, model).finally(() => db.close()));
}

const file = await newestModel(process.argv[2]);
const ranker = await modelKind(file.kind).load(file, { trieCacheBytes: 2 ** 28 });
const random = new Random(1);
const someItems = (count: number): number[] =>
  Array.from(random.sample(file.itemNumbers.length, count), (row) => file.itemNumbers[row]);
const histories = Array.from({ length: 16 }, () => someItems(10));

/** The time of EXHAUSTIVE against that of BEAM, for a page of 10. */
async function compareInside(size: number, rescore: boolean): Promise<number> {
  const eligible = { key: `${size}`, items: new Bitmap(someItems(size)), catalogVersion: 0 };
  const by =
    (strategy: Strategy): Trial =>
    (turn) => {
      const history = histories[turn % histories.length];
      const masked = history.filter((item) => eligible.items.has(item));
      return () => ranker.rank(eligible, { count: 10, strategy, rescore }, [{ history, masked }]);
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
  for (; size <= file.itemNumbers.length; size *= 2) {
    const ratio = await compareInside(size, rescore);
    if (ratio > 1) {
      const even = (size / 2) * (1 + (1 - before) / (ratio - before));
      console.log(`They cost the same at about ${even.toFixed(0)} items`);
      break;
    }
    before = ratio;
  }
}
await ranker.release();
