import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { deadEdgesIn, findDeadEdges } from "../../src/engine/dead-edges.js";
import { Decoder } from "../../src/engine/decoder.js";
import { exhaustiveGraph, scoreExhaustively } from "../../src/engine/exhaustive.js";
import { layoutOf, proposingShapes } from "../../src/engine/layouts.js";
import { buildTrie } from "../../src/engine/trie.js";
import { completeSearch } from "../../src/engine/view-search.js";
import { Graph } from "../../src/tensor/graph.js";
import { add, gather, mul } from "../../src/tensor/ops.js";
import { compile } from "../../src/tensor/session.js";
import { referenceDecode } from "./reference-decoder.js";

const depth = 3;
const codebookSize = 8;
// The model is a table with one row of log-probabilities for each request and prefix.
const rowsPerRequest = 2 * codebookSize ** (depth - 1);
const rowOf = (prefix) => prefix.reduce((row, code) => row * codebookSize + code, 1);

function tableModel(graph) {
  const table = graph.input("table", "float32", ["rows", codebookSize]);
  const starts = graph.input("firstRows", "int32", ["batch", 1]);
  const one = graph.scalar(1, "int32");
  return (prefix) =>
    gather(
      table,
      add(
        starts,
        prefix.reduce((row, code) => add(mul(row, codebookSize), code), one),
      ),
    );
}

const model = (graph) => ({ nextCode: tableModel(graph) });
const decoders = new Map();

/** With graphs for just this trie, whose child lists are trimmed or not. With neither, it has only the general one. */
async function decoderFor(trie, graphs) {
  const own = proposingShapes(trie).map((shape) => ({
    ...shape,
    isWeighted: true,
    trimmedLevels: graphs === "trimmed" ? [1, 2] : [],
  }));
  const shapes = graphs === "general" ? [] : own;
  const key = JSON.stringify(shapes);
  if (!decoders.has(key)) decoders.set(key, await Decoder.compile(model, depth, shapes));
  return decoders.get(key);
}
const [layoutsSeen, depthsSeen] = [new Set(), new Set()];
const scoringGraph = new Graph();
const scoring = await compile(
  exhaustiveGraph(scoringGraph, { depth, codebookSize }, tableModel(scoringGraph)),
);
afterAll(() => Promise.all([...decoders.values(), scoring].map((one) => one.release())));

function modelFeeds(requests) {
  const data = Float32Array.from(requests.flatMap(({ logProbs }) => logProbs));
  const firstRows = Int32Array.from(requests, (_, at) => at * rowsPerRequest);
  return {
    table: { data, shape: [data.length / codebookSize, codebookSize] },
    firstRows: { data: firstRows, shape: [requests.length, 1] },
  };
}

const tableOf = (codes) => ({ codes: Uint16Array.from(codes.flat()), depth, codebookSize });

function reference({ codes, levelWeights }, { logProbs, masked }, beamWidth) {
  return referenceDecode({
    items: [...codes.entries()].filter(([item]) => !masked.includes(item)),
    logProbs: (prefix) => logProbs.slice(rowOf(prefix) * codebookSize),
    beamWidth,
    levelWeights,
  });
}

const bestFirst = (a, b) => b.score - a.score || a.item - b.item;

async function expectAgreement(example) {
  const { codes, requests, beamWidth, levelWeights, leastItemsToCompact } = example;
  const trie = buildTrie(Int32Array.from(codes.keys()), tableOf(codes), leastItemsToCompact);
  for (const kind of layoutOf(trie)) layoutsSeen.add(kind);
  const deadEdges = requests.map(({ masked }) =>
    findDeadEdges(
      trie,
      masked.map((item) => codes[item]),
    ),
  );
  const decoder = await decoderFor(trie, example.graphs);
  const search = { trie, beamWidth, levelWeights, deadEdges };
  const { found } = await decoder.search(modelFeeds(requests), search);
  const unscored = await decoder.search(modelFeeds(requests), { ...search, wantsItemsOnly: true });
  expect(unscored.found.map(({ items }) => items.toSorted())).toEqual(
    found.map(({ items }) => items.toSorted()),
  );
  depthsSeen.add(unscored.found[0].beams.length);
  const lists = [];
  for (const [row, request] of requests.entries()) {
    const { items, scores, bound } = found[row];
    const list = items
      .map((item, at) => ({ item, score: scores[at] }))
      .filter(({ item }) => !request.masked.includes(item))
      .sort(bestFirst);
    expect(list).toEqual((await reference(example, request, beamWidth)).sort(bestFirst));
    const missed = (await reference(example, request, Infinity)).filter(
      ({ item }) => !items.includes(item),
    );
    expect(missed.filter(({ score }) => score > bound)).toEqual([]);
    lists.push(list.map(({ item }) => item));
  }
  return lists;
}

const exactly = (length) => ({ minLength: length, maxLength: length });
const anyLogProb = fc.float({ min: -20, max: -(2 ** -10), noNaN: true });
const tiedLogProb = fc.constantFrom(-1, -2);
const examples = (logProb) =>
  fc
    .array(fc.array(fc.nat(codebookSize - 1), exactly(depth)), {
      minLength: 1,
      maxLength: 80,
      size: "max",
    })
    .chain((codes) =>
      fc.record({
        codes: fc.constant(codes),
        leastItemsToCompact: fc.constantFrom(1, 1, Infinity),
        graphs: fc.constantFrom("padded", "trimmed", "general"),
        beamWidth: fc.integer({ min: 1, max: 20 }),
        levelWeights: fc.tuple(
          fc.constantFrom(1, 2),
          fc.constantFrom(1, 0.5),
          fc.constantFrom(1, 0),
        ),
        requests: fc.array(
          fc.record({
            logProbs: fc.array(logProb, exactly(rowsPerRequest * codebookSize)),
            masked: fc.oneof(fc.subarray([...codes.keys()]), fc.constant([])),
          }),
          { minLength: 1, maxLength: 3 },
        ),
      }),
    );

test.each([
  ["any scores", anyLogProb],
  ["tied scores", tiedLogProb],
])("the graph finds the reference's items and scores, with %s", async (_, logProb) => {
  const agrees = fc.asyncProperty(examples(logProb), async (example) => {
    await expectAgreement(example);
  });
  await fc.assert(agrees, { seed: 2, numRuns: 300 });
  expect([...layoutsSeen].sort()).toEqual(["childList", "lookupTable", "onlyChild"]);
  expect([...depthsSeen].sort()).toEqual([1, 2, 3]);
});

/** Along an outdated trie. Each item is in it (0), was added (1), has left (2) or had other codes (3). */
async function searchView(example, roles, narrowings) {
  const { codes, requests, beamWidth, levelWeights, leastItemsToCompact } = example;
  const [table, feeds] = [tableOf(codes), modelFeeds(requests.slice(0, 1))];
  const former = codes.map((own, item) => (roles[item] === 3 ? own.toReversed() : own));
  const having = (...wanted) => [...codes.keys()].filter((item) => wanted.includes(roles[item]));
  const trie = buildTrie(Int32Array.from(having(0, 2, 3)), tableOf(former), leastItemsToCompact);
  const masked = new Map(having(2, 3).map((item) => [item, former[item]]));
  const view = { trie, added: having(1, 3), masked };
  const own = requests[0].masked.filter((item) => roles[item] === 0).map((item) => codes[item]);
  const deadEdges = deadEdgesIn(view, own);
  const search = { trie, beamWidth, levelWeights, deadEdges: [deadEdges] };
  const decoder = await decoderFor(trie, example.graphs);
  const run = async (firstWidths) =>
    (await decoder.search(feeds, { ...search, firstWidths })).found[0];
  const task = {
    view,
    table,
    beamWidth,
    deadEdges,
    masked: new Set(requests[0].masked),
    async scorePrefixes(items, level) {
      const scores = new Map();
      const weights = levelWeights.map((weight, at) => (at <= level ? weight : 0));
      const request = { modelFeeds: feeds, levelWeights: weights };
      await scoreExhaustively(scoring, request, items, table, (...scored) => scores.set(...scored));
      return scores;
    },
    searchNarrower(firstWidths) {
      narrowings.add(firstWidths.length);
      return run(firstWidths);
    },
  };
  return completeSearch(task, await run());
}

test.each([
  ["any scores", anyLogProb],
  ["tied scores", tiedLogProb],
])("an outdated trie and its changes give what the reference does, with %s", async (_, logProb) => {
  const narrowings = new Set();
  const allRoles = fc.array(fc.constantFrom(0, 0, 0, 1, 1, 2, 3), exactly(79));
  const agrees = fc.asyncProperty(examples(logProb), allRoles, async (example, laterRoles) => {
    // The first item keeps the trie from being empty.
    const roles = [0, ...laterRoles];
    const { items, scores, bound } = await searchView(example, roles, narrowings);
    const [{ logProbs, masked }] = example.requests;
    const left = [...roles.keys()].filter((item) => roles[item] === 2);
    const request = { logProbs, masked: [...masked, ...left] };
    const expected = await reference(example, request, example.beamWidth);
    const list = items.map((item, at) => ({ item, score: scores[at] }));
    expect(list.sort(bestFirst)).toEqual(expected.sort(bestFirst));
    const all = await reference(example, request, Infinity);
    expect(all.filter(({ item, score }) => score > bound && !items.includes(item))).toEqual([]);
  });
  await fc.assert(agrees, { seed: 11, numRuns: 300 });
  expect([...narrowings].sort()).toEqual([1, 2]);
});

test("exhaustive scoring gives every item the score of an unbounded search", async () => {
  const agrees = fc.asyncProperty(examples(anyLogProb), async (example) => {
    const { codes, requests, levelWeights } = example;
    const scored = [];
    await scoreExhaustively(
      scoring,
      { modelFeeds: modelFeeds(requests.slice(0, 1)), levelWeights },
      Int32Array.from(codes.keys()),
      tableOf(codes),
      (item, score) => scored.push({ item, score }),
    );
    const expected = await reference(example, { ...requests[0], masked: [] }, Infinity);
    const byItem = (a, b) => a.item - b.item;
    expect(scored.sort(byItem)).toEqual(expected.sort(byItem));
  });
  await fc.assert(agrees, { seed: 3, numRuns: 100 });
});

// Lower codes are likelier.
const logProbs = Array.from(
  { length: rowsPerRequest * codebookSize },
  (_, at) => -1 - (at % codebookSize),
);
const digits = (text) => text.split(" ").map((id) => [...id].map(Number));

test.each([
  ["one allowed item", "321", [], 8, [0]],
  ["no allowed item", "000 321", [0, 1], 8, []],
  ["fewer items than the beam", "333 000 110", [], 8, [1, 2, 0]],
  ["equal codes", "111 222 111 111", [2], 1, [0, 3]],
  ["tied scores", "100 010 001", [], 2, [1, 2]],
  ["a dead best prefix, which takes no live one's place", "000 001 333", [0, 1], 1, [2]],
  ["codes that are each allowed, but belong to different items", "033 303 330", [], 8, [0, 1, 2]],
])("the graph agrees with the reference on %s", async (_, ids, masked, beamWidth, expected) => {
  const requests = [{ logProbs, masked }];
  const example = { codes: digits(ids), requests, beamWidth, levelWeights: [1, 1, 1] };
  for (const leastItemsToCompact of [1, Infinity]) {
    expect(await expectAgreement({ ...example, leastItemsToCompact })).toEqual([expected]);
  }
});

test("no trie, weight or mask makes a search compile a graph", async () => {
  let graphCount = 0;
  const counting = (graph) => {
    graphCount++;
    return model(graph);
  };
  const whole = buildTrie(Int32Array.of(0, 1), tableOf(digits("000 111")), 1);
  const decoder = await Decoder.compile(counting, depth, proposingShapes(whole));
  const compiled = graphCount;
  const searches = fc.asyncProperty(examples(anyLogProb), async (example) => {
    const { codes, requests, leastItemsToCompact } = example;
    const trie = buildTrie(Int32Array.from(codes.keys()), tableOf(codes), leastItemsToCompact);
    const deadEdges = requests.map(({ masked }) =>
      findDeadEdges(
        trie,
        masked.map((item) => codes[item]),
      ),
    );
    await decoder.search(modelFeeds(requests), { ...example, trie, deadEdges });
  });
  await fc.assert(searches, { seed: 5, numRuns: 50 });
  expect(graphCount).toBe(compiled);
  await decoder.release();
});
