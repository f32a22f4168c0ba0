import { afterAll, expect, test, vi } from "vitest";
import { generateShop } from "../../../../src/demo/shop.js";
import { Bitmap } from "../../../../src/engine/bitmap.js";
import { gatherCandidates } from "../../../../src/lists/sources/gather.js";
import { servingNetwork } from "../../../../src/models/kinds/generative/network.js";
import { ServingGraphs } from "../../../../src/models/kinds/generative/serving-graphs.js";
import { featuresOf } from "../../../../src/models/kinds/generative/steps.js";
import { modelKind } from "../../../../src/models/kinds.js";
import { contentOf } from "../../../../src/store/catalog/attributes.js";
import { Graph } from "../../../../src/tensor/graph.js";
import { Random } from "../../../../src/tensor/random.js";
import { compile } from "../../../../src/tensor/session.js";
import { trainKind } from "../../../../src/training/kinds.js";
import { referenceDecode } from "../../../engine/reference-decoder.js";
import { historiesOf } from "../../../support/histories.js";
import { startModel } from "../../../support/ranking.js";
import { floatsIn } from "../../../support/vectors.js";

const shop = generateShop({ items: 300, users: 60 });
const rows = new Map(shop.items.map(({ id }, row) => [id, row]));
const histories = shop.users.map(({ id }) =>
  shop.events.filter(({ userId }) => userId === id).map(({ itemId }) => rows.get(itemId)),
);
const data = {
  contents: shop.items.map(contentOf),
  histories: historiesOf(histories),
};
const model = await trainKind(
  "generative",
  data,
  { epochs: 2 },
  { report() {}, checkCanceled() {} },
);
const all = [...rows.values()];
const file = { kind: "generative", model, itemNumbers: Int32Array.from(all) };
const ranker = await startModel(file, data.histories);
/** The same model in this thread, where a test can watch it. */
const served = await modelKind("generative").load(file, { trieCacheBytes: 1e7 });
afterAll(() => Promise.all([ranker.release(), served.release()]));

const listsOf = async (...args) =>
  (await ranker.rank(...args)).map(({ entries }) =>
    entries.map(({ item, score }) => ({ item, score })),
  );
const eligibleOf = (key, items) => ({ key, items: new Bitmap(items), catalogVersion: 1 });
const closely = (list) =>
  list.map(({ item, score }) => ({ item, score: expect.closeTo(score, 3) }));

/** The network alone, one prefix at a time. */
async function logProbsAfter(history) {
  const { historyLength, width, levels } = model.settings;
  const graph = new Graph();
  const look = featuresOf(model.layout, "view", 1, 0);
  const network = servingNetwork(graph, model);
  const items = graph.input("items", "float32", ["batch", historyLength, width]);
  const state = network.encode(
    items,
    graph.input("lengths", "int32", ["batch"]),
    graph.constant(Float32Array.from(look), [1, 1, look.length]),
  );
  const codes = [0, 1].map((level) => graph.input(`code${level}`, "int32", ["batch", "beam"]));
  const outputs = Array.from({ length: levels }, (_, level) =>
    network.codeLogProbs(state, codes.slice(0, level)),
  );
  const session = await compile({ ...outputs });
  const vectors = new Float32Array(historyLength * width);
  for (const [at, row] of history.entries()) {
    vectors.set(floatsIn(model.vectors).subarray(row * width, (row + 1) * width), at * width);
  }
  return async (prefix) => {
    const results = await session.run({
      items: { data: vectors, shape: [1, historyLength, width] },
      lengths: { data: Int32Array.of(history.length), shape: [1] },
      code0: { data: Int32Array.of(prefix[0] ?? 0), shape: [1, 1] },
      code1: { data: Int32Array.of(prefix[1] ?? 0), shape: [1, 1] },
    });
    return results[prefix.length].data;
  };
}

test.each([0, 1, 4, 100, 300])(
  "a trained model decodes %i items as the reference does",
  async (size) => {
    const [history, levelWeights] = [histories[size % 7].slice(0, 5), [1, 0.5, 0.25]];
    const allowed = all.slice(0, size);
    const masked = allowed.filter((item) => item % 5 === 2);
    const expected = await referenceDecode({
      items: allowed
        .filter((item) => !masked.includes(item))
        .map((item) => [item, model.codes.subarray(3 * item, 3 * item + 3)]),
      logProbs: await logProbsAfter(history),
      beamWidth: 8,
      levelWeights,
    });
    const options = { count: 8, beamWidth: 8, strategy: "BEAM", rescore: false, levelWeights };
    const [found] = await listsOf(eligibleOf(`first ${size}`, allowed), options, [
      { history, masked },
    ]);
    expect(found).toEqual(closely(expected.slice(0, 8)));
  },
);

test.each([true, false])("a beam as wide as the set is exact, with rescore %s", async (rescore) => {
  const queries = histories.slice(0, 20).map((history) => ({ history, masked: history }));
  const rank = (strategy) =>
    listsOf(eligibleOf("all", all), { count: 10, beamWidth: 300, strategy, rescore }, queries);
  expect(await rank("BEAM")).toEqual((await rank("EXHAUSTIVE")).map(closely));
});

test("a request gets the same list in a batch as alone", async () => {
  const queries = histories.slice(0, 10).map((history) => ({ history, masked: history }));
  const options = { count: 10, beamWidth: 12, strategy: "BEAM", rescore: true };
  const together = await listsOf(eligibleOf("all", all), options, queries);
  for (const [at, query] of queries.entries()) {
    expect(await listsOf(eligibleOf("all", all), options, [query])).toEqual([
      closely(together[at]),
    ]);
  }
});

test.each([true, false])(
  "an item scores the same beside the trie as in it, with rescore %s",
  async (rescore) => {
    const options = { count: 40, strategy: "BEAM", rescore };
    const queries = [{ history: histories[0], masked: [12, 45] }];
    await listsOf(eligibleOf(`moved ${rescore}`, all.slice(0, 40)), options, queries);
    const [moved] = await listsOf(
      eligibleOf(`moved ${rescore}`, all.slice(10, 50)),
      options,
      queries,
    );
    const [fresh] = await listsOf(eligibleOf("fresh", all.slice(10, 50)), options, queries);
    expect(fresh).toHaveLength(38);
    expect(moved).toEqual(closely(fresh));
  },
);

/** A list as long as the set leaves nothing to prune. */
async function startOfFullLists(options, queries) {
  const full = { ...options, count: all.length, strategy: "EXHAUSTIVE" };
  const lists = await listsOf(eligibleOf("all", all), full, queries);
  return lists.map((list) => list.slice(0, options.count));
}

test.each([[[1, 1, 1]], [[1, 0.5, 0]], [[1, 0, 0]], [[0, 0, 0]]])(
  "pruning leaves the exhaustive list as it is, with weights %j",
  async (levelWeights) => {
    const queries = histories.map((history) => ({ history, masked: history }));
    const options = {
      count: 2,
      beamWidth: 2,
      rescore: false,
      levelWeights,
      strategy: "EXHAUSTIVE",
    };
    const expected = await startOfFullLists(options, queries);
    expect(await served.recommend(eligibleOf("all", all), options, queries)).toEqual(
      expected.map((list) => ({ entries: closely(list), isExact: true })),
    );
  },
);

test("pruning spares most requests the scoring of every item", async () => {
  const queries = histories.map((history) => ({ history, masked: history }));
  const scoring = vi.spyOn(ServingGraphs.prototype, "score");
  const options = { count: 2, beamWidth: 2, rescore: false, strategy: "EXHAUSTIVE" };
  await served.recommend(eligibleOf("all", all), options, queries);
  const unpruned = scoring.mock.calls.filter(([, items]) => items.length > 0);
  scoring.mockRestore();
  expect(unpruned.length).toBeLessThan(queries.length / 2);
});

test("a list that is called exact is the exhaustive one", async () => {
  const queries = histories.map((history) => ({ history, masked: history }));
  const options = { count: 2, rescore: false };
  const exact = await startOfFullLists(options, queries);
  const verdicts = new Set();
  for (const beamWidth of [2, 8, 40]) {
    const rankings = await served.recommend(
      eligibleOf("all", all),
      { ...options, strategy: "BEAM", beamWidth },
      queries,
    );
    for (const [at, { entries, isExact }] of rankings.entries()) {
      verdicts.add(isExact);
      if (isExact) expect(entries).toEqual(closely(exact[at]));
    }
  }
  expect(verdicts.size).toBe(2);
});

test("a new item that shares rare words with the history is a candidate, even if the decoder misses it", async () => {
  const own = await startModel(file);
  await own.update({ reworded: [{ item: 300, content: data.contents[7] }] });
  const options = { count: 1, beamWidth: 1, strategy: "BEAM", rescore: true };
  const search = own.searchFor(options, [7]);
  const { found } = await gatherCandidates(
    { ...search, sources: search.sources.filter(({ name }) => name !== "the decoder") },
    { eligible: eligibleOf("with a twin", [...all, 300]), masked: new Set([7]), count: 1 },
  );
  await own.release();
  expect(found.find(({ items }) => items.includes(300)).source.name).toBe("shared words");
  expect(found.flatMap(({ items }) => items).length).toBeLessThan(100);
});

test("a source cannot add an item that is not eligible, is masked, or was found already", async () => {
  const unruly = { name: "unruly", shownAs: "MODEL", find: () => ({ items: [...all, ...all] }) };
  const search = ranker.searchFor({ beamWidth: 2, strategy: "BEAM", rescore: true }, [7]);
  search.sources.push(unruly);
  const pool = { eligible: eligibleOf("most", all.slice(100)), masked: new Set([150]), count: 2 };
  const { found } = await gatherCandidates(search, pool);
  expect(found.flatMap(({ items }) => items).sort((a, b) => a - b)).toEqual(
    all.slice(100).filter((item) => item !== 150),
  );
});

test("a ranker reads the signals that its file names, and no others", async () => {
  const random = new Random(1);
  const names = ["popularity", "words shared with the history", "follows the history"];
  /** Row 0 of each matrix weighs the network's score, and the next rows weigh the signals. */
  const matrixOf = (rows) => ({
    data: Float32Array.from(rows.flat()),
    shape: [rows.length, rows[0].length],
  });
  const noise = (count, width) => Array.from({ length: count }, () => [...random.noise(width, 1)]);
  const [hidden, direct, afterHidden] = [noise(4, 32), noise(4, 1), noise(32, 1)];
  const [hiddenName] = Object.entries(model.secondStage).find(([, { shape }]) => shape[1] === 32);
  async function listBy(places, silenced) {
    const rowsOf = (rows) => [
      rows[0],
      ...places.map((at) => rows[at + 1].map((weight) => (at === silenced ? 0 : weight))),
    ];
    const secondStage = {
      ...model.secondStage,
      [hiddenName]: matrixOf(rowsOf(hidden)),
      outputs: matrixOf([...rowsOf(direct), ...afterHidden]),
    };
    const signals = { names: places.map((at) => names[at]), lists: ["forYou"] };
    const own = await startModel({ ...file, model: { ...model, secondStage, signals } });
    const options = { count: 10, strategy: "AUTO", rescore: true };
    const [{ entries }] = await own.rank(eligibleOf("all", all), options, [
      { history: histories[0], masked: [] },
    ]);
    await own.release();
    return entries.map(({ item, score }) => ({ item, score }));
  }
  const fewer = await listBy([2, 0]);
  expect(fewer).toEqual(closely(await listBy([0, 1, 2], 1)));
  expect(fewer).not.toEqual(closely(await listBy([0, 1, 2])));
});
