import { expect, test } from "vitest";
import { Random } from "../../src/tensor/random.js";
import { TrainingLoop } from "../../src/training/loop.js";
import { holdOut, reportOf } from "../../src/training/validation.js";
import { historiesOf, listsOf } from "../support/histories.js";

const range = (length) => [...Array(length).keys()];
const [few, all] = [51, 101].map((length) => historiesOf([range(length)]));

/** Each step is one example. Gives the rates that each of the two sets of events was learned at. */
async function run(epochs, figures) {
  const rates = new Map([
    [few, []],
    [all, []],
  ]);
  const learner = {
    epoch: (histories) =>
      range(histories.items.length - 1).map(() => ({
        size: 1,
        run: async (rate) => 1 / rates.get(histories).push(rate),
      })),
  };
  const monitor = { report() {}, checkCanceled() {} };
  const loop = new TrainingLoop(learner, { epochs, learningRate: 2, patience: 2 }, monitor);
  await loop.climb(few, figures && (async () => figures.shift()));
  await loop.finish(all);
  return { steady: rates.get(few), falling: rates.get(all), curve: loop.curve };
}

test("training stops when validation stalls, and then learns from all events at a falling rate", async () => {
  const { steady, falling, curve } = await run(100, [1, 2, 1.9, 3, 3.001, 2.5, 9]);
  expect(curve.map(({ validation }) => validation)).toEqual([
    1,
    2,
    1.9,
    3,
    3.001,
    2.5,
    undefined,
    undefined,
  ]);
  expect([steady.length, falling.length]).toEqual([6 * 50, 2 * 100]);
  expect(steady.slice(50)).toEqual(Array(250).fill(2));
  expect(falling).toEqual(range(200).map((step) => expect.closeTo(2 - (step + 0.5) / 100, 9)));
});

test("without validation, the passes are those that were asked for", async () => {
  const { curve } = await run(8);
  expect(curve.map(({ epoch }) => epoch)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
});

test("each user's latest events are held out, more of them in a long history", () => {
  const lists = [[1, 2], range(60), ...Array(200).fill([3, 4, 5, 6, 7, 8, 9])];
  const { training, cases, histories } = holdOut(historiesOf(lists), 60, new Random(1));
  expect(listsOf(training)).toEqual([[1, 2], range(57), ...Array(200).fill([3, 4, 5, 6, 7, 8])]);
  const targets = cases.map(({ event }) => histories.items[event]).sort((a, b) => a - b);
  expect(targets).toEqual([...Array(200).fill(9), 57, 58, 59]);
  expect(holdOut(historiesOf(lists.slice(0, 100)), 60, new Random(1))).toBeUndefined();
});

test("a model that does not beat popularity is warned of", () => {
  // Item 5 is third by its events, and first once the user's own two are left out.
  const lists = [...Array(200).fill([0, 1, 0, 1, 0, 1, 5]), [5, 5]];
  const heldOut = holdOut(historiesOf(lists), 6, new Random(1));
  const report = reportOf([], { heldOut, positions: Array(200).fill(2) });
  expect(report.validation).toEqual({
    events: 200,
    model: { recall: 1, ndcg: 0.5 },
    popularity: { recall: 1, ndcg: 1 },
  });
  expect(report.warnings).toEqual([
    "The model does not beat popularity on validation: NDCG@10 is 0.5000 against 1.0000. Check that the events have the right users and times, or import more of them.",
  ]);
});

test("a learner that can remember goes back to its best check, and finishes in proportion to that", async () => {
  let [steps, rewoundTo] = [0, undefined];
  const learner = {
    epoch: () => range(50).map(() => ({ size: 1, run: async () => ++steps })),
    async remember() {
      const then = steps;
      return async () => {
        rewoundTo = then;
      };
    },
  };
  const figures = [1, 2, 3, 4, 5, 6, 5, 4];
  const monitor = { report() {}, checkCanceled() {} };
  const loop = new TrainingLoop(learner, { epochs: 100, learningRate: 1, patience: 2 }, monitor);
  await loop.climb(few, async () => figures.shift());
  await loop.finish(few);
  expect([rewoundTo, steps]).toEqual([6 * 50, (8 + 2) * 50]);
});
