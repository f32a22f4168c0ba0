import { expect, test } from "vitest";
import { Bitmap } from "../../../../src/engine/bitmap.js";
import { lastTitleLoss } from "../../../../src/models/kinds/gpt4rec/learner.js";
import { wordingOf } from "../../../../src/models/kinds/gpt4rec/prompt.js";
import { QueryWriter } from "../../../../src/models/kinds/gpt4rec/query-writer.js";
import { retrieve } from "../../../../src/models/kinds/gpt4rec/retrieval.js";
import { titleCoder } from "../../../../src/models/kinds/gpt4rec/vocabulary.js";
import { modelKind } from "../../../../src/models/kinds.js";
import { Bm25, defaultBm25 } from "../../../../src/search/bm25.js";
import { indicesBelow } from "../../../../src/tensor/matrix.js";
import { trainKind } from "../../../../src/training/kinds.js";
import { historiesOf } from "../../../support/histories.js";

const kind = modelKind("gpt4rec");
const train = (titles, lists, settings) =>
  trainKind(
    "gpt4rec",
    {
      contents: titles.map((title) => ({ title, description: null, attributes: {} })),
      histories: historiesOf(lists),
    },
    { width: 8, epochs: 8, ...settings },
    { report() {}, checkCanceled() {} },
  );

test("beam search with the cache gives each title the score that reading it whole gives", async () => {
  const titles = ["red tea", "red tea pot", "red mug", "green tea", "green tea cup large", "mug"];
  const model = await train(
    titles,
    [
      [0, 1, 2, 3],
      [4, 5, 0],
    ],
    { layers: 2, titleLength: 4, learningRate: 0.5 },
  );
  const coder = titleCoder(model.vocabulary, 4);
  const [{ encode }, wording] = [coder, wordingOf(model.settings, coder)];
  const expected = [];
  for (const query of titles) {
    const loss = await lastTitleLoss(model, [["mug", "red tea", query].map(encode)], wording, {
      onProgress() {},
    });
    expected.push({ query, score: -loss * (encode(query).length + 1) });
  }
  expected.sort((a, b) => b.score - a.score);
  const writer = await QueryWriter.compile(model);
  const written = await writer.write(["mug", null, "Red tea"], 10).finally(() => writer.release());
  expect(written).toEqual(
    expected.map(({ query, score }) => ({ query, score: expect.closeTo(score, 3) })),
  );
  expect(written.reduce((sum, { score }) => sum + Math.exp(score), 0)).toBeCloseTo(1, 4);
});

test.each([
  [2, ["tea:0", "mug:4"]],
  [4, ["tea:0", "tea:2", "mug:4", "mug:5"]],
  [5, ["tea:0", "tea:2", "mug:4", "mug:5", "tea:3"]],
  [9, ["tea:0", "tea:2", "tea:3", "mug:4", "mug:5"]],
])(
  "a page of %i takes its share from each query in turn, with no repeat and nothing forbidden",
  (count, expected) => {
    const index = new Bm25();
    const titles = ["tea", "tea bag", "tea mug", "tea in a tin", "mug", "mug with a lid", "spoon"];
    for (const [item, title] of titles.entries()) index.put(item, title);
    const search = { index, settings: defaultBm25, isAllowed: (item) => item !== 1 };
    const entries = retrieve(search, [{ query: "tea" }, { query: "mug" }], count);
    expect(entries.map(({ query, item }) => `${query}:${item}`)).toEqual(expected);
  },
);

test.each([true, false])(
  "titles that are very long, empty or in any script work, with knownTitles=%s",
  async (knownTitles) => {
    const titles = [
      "long word ".repeat(20_000),
      "",
      null,
      "東京の緑茶",
      "Чай зелёный",
      "شاي أخضر",
      "🍵",
    ];
    const model = await train(
      titles,
      [
        [0, 1, 2, 3],
        [4, 5, 6, 0],
      ],
      { knownTitles, width: 32, epochs: 150, learningRate: 0.01 },
    );
    const served = await kind.load({ model, itemNumbers: indicesBelow(7) });
    const queries = [
      [0, 3],
      [1, 2, 6],
    ].map((history) => ({ history, masked: [] }));
    const rankings = await served.recommend(
      { items: new Bitmap(indicesBelow(7)) },
      { count: 7 },
      queries,
    );
    await served.release();
    const found = new Set(rankings.flatMap(({ entries }) => entries.map(({ item }) => item)));
    expect([...found].sort()).toEqual([0, 3, 4, 5]);
  },
);

test("items with no titles are refused, with the alternative", async () => {
  await expect(train([null, " ", "tea"], [[0, 1]])).rejects.toThrow(
    "GPT4Rec reads and searches titles, and none of the 2 items with events has one. Import them with a title column, or use --kind generative, which needs none.",
  );
});
