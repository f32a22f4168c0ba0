// A program that trains a kind of model on a device, and prints its lists there and on the CPU.

import { Bitmap } from "../../src/engine/bitmap.js";
import { useDevice } from "../../src/tensor/device.js";
import { indicesBelow } from "../../src/tensor/matrix.js";
import { Random } from "../../src/tensor/random.js";
import { trainKind } from "../../src/training/kinds.js";
import { historiesOf } from "../support/histories.js";
import { startModel } from "../support/ranking.js";

const [device, kind, settings] = process.argv.slice(2);
const itemNumbers = indicesBelow(30);
const random = new Random(1);
const contents = [...itemNumbers].map((row) => ({
  title: `thing ${row}`,
  description: null,
  attributes: { brand: [`b${row % 3}`] },
}));
const histories = historiesOf(
  Array.from({ length: 200 }, () => random.below(30)).map((first) =>
    [0, 10, 20].map((step) => (first + step) % 30),
  ),
);

useDevice(device);
const quiet = { report() {}, checkCanceled() {} };
const model = await trainKind(kind, { contents, histories }, JSON.parse(settings), quiet);

async function scoresOn(where) {
  useDevice(where);
  const served = await startModel({ kind, itemNumbers, model }, histories);
  const lists = await served.rank(
    { key: "all", items: new Bitmap(itemNumbers), catalogVersion: 1 },
    { count: 5, strategy: "AUTO", rescore: true },
    [[3], [7, 17], [29, 9, 1]].map((history) => ({ history, masked: history })),
  );
  await served.release();
  return lists.flatMap(({ entries }) => entries.map(({ score }) => score));
}

const losses = model.report.curve.map(({ loss }) => loss);
console.log(JSON.stringify({ losses, gpu: await scoresOn(device), cpu: await scoresOn("cpu") }));
