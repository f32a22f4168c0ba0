import { expect, test } from "vitest";
import { Random } from "../../src/tensor/random.js";
import { trainKind } from "../../src/training/kinds.js";
import { historiesOf } from "../support/histories.js";

const quiet = { report() {}, checkCanceled() {} };
const contentsOf = (count, title = null) =>
  Array.from({ length: count }, () => ({ title, description: null, attributes: {} }));

test("an adviser's score does not give away which items have only held-out events", async () => {
  // Each user ends with one of 4,000 items that hardly anyone else has, so no model can know which.
  const random = new Random(1);
  const lists = Array.from({ length: 260 }, () => [
    ...random.sample(10, 4),
    10 + random.below(4_000),
  ]);
  const histories = historiesOf(lists);
  histories.seconds.fill(0);
  const data = { contents: contentsOf(4_010), histories };
  const { report } = await trainKind("diffrec", data, { epochs: 4, hidden: "16" }, quiet);
  expect(report.validation.model.recall).toBeLessThan(0.03);
});

test("with too few events for a ranker, the model says that it has no adviser", async () => {
  const data = {
    contents: contentsOf(4),
    histories: historiesOf([
      [0, 1, 2],
      [1, 2, 3],
    ]),
  };
  const model = await trainKind("generative", data, { epochs: 1, adviser: "diffrec" }, quiet);
  expect(model.adviser).toBeUndefined();
  expect(model.report.warnings).toContainEqual(expect.stringMatching(/^The model has no adviser/));
});

test("an adviser that cannot be trained gives its cause, and a fix that can be followed", async () => {
  const random = new Random(1);
  const histories = historiesOf(Array.from({ length: 300 }, () => [...random.sample(20, 6)]));
  await expect(
    trainKind("generative", { contents: contentsOf(20), histories }, { adviser: "gpt4rec" }, quiet),
  ).rejects.toThrow(
    'The adviser cannot be trained. GPT4Rec reads and searches titles, and none of the 20 items with events has one. Choose another "adviser", or leave it out.',
  );
});
