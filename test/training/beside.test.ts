import { expect, test } from "vitest";
import { fitItemWords } from "../../src/models/content/content.js";
import { Random } from "../../src/tensor/random.js";
import { startRanker } from "../../src/training/ranker/beside.js";
import { replayAndFit } from "../../src/training/ranker/replay-and-fit.js";
import { RankerStage } from "../../src/training/ranker/stage.js";
import { historiesOf } from "../support/histories.js";

const quiet = { report() {}, checkCanceled() {} };
const random = new Random(1);
const histories = historiesOf(Array.from({ length: 400 }, () => [...random.sample(30, 6)]));
const contents = Array.from({ length: 30 }, (_, at) => ({
  title: `Cup ${at % 5}`,
  description: null,
  attributes: {},
}));
const { periods, questions } = new RankerStage(histories, 30, random, quiet);
const task = {
  periods,
  questions,
  makers: fitItemWords(contents, random),
  hasOrders: false,
  kinds: ["forYou"],
  seed: 5,
};

test("a thread of its own fits the very same ranker", async () => {
  expect(await startRanker(task, quiet, 0).finish()).toEqual(await replayAndFit(task, quiet));
});

test("canceling the training ends that thread's work too", async () => {
  const canceling = {
    report() {},
    checkCanceled() {
      throw new Error("Canceled.");
    },
  };
  await expect(startRanker(task, canceling, 0).finish()).rejects.toThrow("Canceled.");
});
