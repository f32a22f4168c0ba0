import { expect, test, vi } from "vitest";
import { Bitmap } from "../../../src/engine/bitmap.js";
import { chooseFeatures } from "../../../src/models/kinds/nova-bert/features.js";
import { Network } from "../../../src/models/kinds/nova-bert/network.js";
import {
  parseNovaSettings,
  resolveSettings,
} from "../../../src/models/kinds/nova-bert/settings.js";
import { Tokens, tokenInputs } from "../../../src/models/kinds/nova-bert/tokens.js";
import { modelKind } from "../../../src/models/kinds.js";
import { Graph } from "../../../src/tensor/graph.js";
import * as layers from "../../../src/tensor/layers.js";
import { Random } from "../../../src/tensor/random.js";
import { withSession } from "../../../src/tensor/session.js";
import { fixedWeights, TrainableWeights } from "../../../src/tensor/weights.js";
import { trainKind } from "../../../src/training/kinds.js";
import { historiesOf } from "../../support/histories.js";

const range = (length) => [...Array(length).keys()];
const features = {
  attributes: [{ name: "brand", values: ["a", "b"], slots: 1 }],
  types: ["view", "buy"],
  ratings: [1, 5],
};

/** Each layer's values and the queries, for two histories that differ in side information alone. */
async function runOn(given, items) {
  const settings = resolveSettings(
    parseNovaSettings({ width: 8, historyLength: 3, ...given }),
    100,
    10,
  );
  const encode = (graph, weights) =>
    new Network(weights, settings, features).encode(
      graph.constant(items, [1, 3, 8]),
      tokenInputs(graph, features, [1, 3]),
    );
  const [scratch, graph] = [new Graph(), new Graph()];
  const weights = new TrainableWeights(scratch, new Random(1));
  encode(scratch, weights);
  const attention = vi.spyOn(layers, "attention");
  const queries = encode(graph, fixedWeights(graph, weights.stored()));
  const values = attention.mock.calls.map(([, , attended]) => attended);
  attention.mockRestore();
  return withSession({ queries, ...values }, {}, async (session) => {
    const runs = [];
    for (const other of [0, 1]) {
      const tokens = new Tokens(features, 1, 3);
      for (const at of range(3)) {
        const which = (at + other) % 2;
        tokens.show(at, 1, other ? 2 - at : at, [1 + which], {
          type: features.types[which],
          rating: features.ratings[which],
        });
      }
      runs.push(await session.run(tokens.feeds));
    }
    return (name) =>
      Math.max(
        ...runs[0][name].data.map((number, at) => Math.abs(number - runs[1][name].data[at])),
      );
  });
}

const distinct = new Random(2).noise(24, 0.3);
const alike = distinct.map((_, at) => distinct[at % 8]);

test.each(["add", "concat", "gating"])(
  "with %s, side information steers the attention and never reaches the values",
  async (fusion) => {
    const gap = await runOn({ fusion }, distinct);
    expect(gap(0)).toBe(0);
    expect(gap("queries")).toBeGreaterThan(0.01);
    // Where all items are one, any attention mixes the same values, in every layer.
    const gapOfAlike = await runOn({ fusion }, alike);
    expect(Math.max(gapOfAlike(1), gapOfAlike("queries"))).toBeLessThan(1e-4);
    const invasive = await runOn({ fusion, side: "invasive" }, alike);
    expect(Math.min(invasive(0), invasive(1), invasive("queries"))).toBeGreaterThan(0.01);
  },
);

test("it learns from ratings which of two past items to follow", async () => {
  const random = new Random(1);
  const pairs = range(900).map(() => [...random.sample(4, 2), random.below(2)]);
  const histories = historiesOf(pairs.map(([a, b, liked]) => [a, b, 4 + [a, b][liked]]));
  histories.ratings.set(
    pairs.flatMap(([, , liked]) => (liked ? [1, 5, Number.NaN] : [5, 1, Number.NaN])),
  );
  const kind = modelKind("nova-bert");
  const contents = Array(8).fill({ title: null, description: null, attributes: {} });
  const settings = {
    width: 32,
    historyLength: 2,
    layers: 1,
    dropout: 0,
    epochs: 24,
    patience: 24,
    maskShare: 0.1,
  };
  const model = await trainKind("nova-bert", { contents, histories }, settings, {
    report() {},
    checkCanceled() {},
  });
  const served = await kind.load({ model, itemNumbers: Int32Array.from(range(8)) }, {});
  const queries = [
    [5, 1],
    [1, 5],
  ].map((ratings) => ({
    history: [0, 2],
    details: ratings.map((rating) => ({ type: "view", rating })),
    masked: [],
  }));
  const rankings = await served.recommend({ items: new Bitmap(range(8)) }, { count: 1 }, queries);
  await served.release();
  expect(rankings.map(({ entries }) => entries[0].item)).toEqual([4, 6]);
});

test("attributes that items share become features, and a misspelled one is refused", () => {
  const contents = range(20).map((row) => ({
    attributes: { sku: [`s${row}`], shop: ["ours"], tags: [`t${row % 2}`, "all"] },
  }));
  const histories = historiesOf([[0, 1]]);
  expect(chooseFeatures(contents, histories, "")).toEqual({
    attributes: [{ name: "tags", values: ["all", "t0", "t1"], slots: 2 }],
    types: [],
    ratings: [],
  });
  expect(() => chooseFeatures(contents, histories, "tag")).toThrow(
    'The setting "attributes" names "tag", which no item has as text. Did you mean "tags"?',
  );
});
