import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { beamSearchFeeds, beamSearchGraph, itemsFound } from "../../src/engine/beam-search.js";
import { findDeadEdges } from "../../src/engine/dead-edges.js";
import { exhaustiveGraph, scoreExhaustively } from "../../src/engine/exhaustive.js";
import { buildTrie } from "../../src/engine/trie.js";
import { Graph } from "../../src/tensor/graph.js";
import { add, gather, mul } from "../../src/tensor/ops.js";
import { compile } from "../../src/tensor/session.js";
import { referenceDecode } from "./reference-decoder.js";

const depth = 3;
const codebookSize = 4;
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

const [searchGraph, scoringGraph] = [new Graph(), new Graph()];
const search = await compile(beamSearchGraph(searchGraph, depth, tableModel(searchGraph)));
const scoring = await compile(
  exhaustiveGraph(scoringGraph, { depth, codebookSize }, tableModel(scoringGraph)),
);
afterAll(() => Promise.all([search.release(), scoring.release()]));

function modelFeeds(requests) {
  const data = Float32Array.from(requests.flatMap(({ logProbs }) => logProbs));
  const firstRows = Int32Array.from(requests, (_, at) => at * rowsPerRequest);
  return {
    table: { data, shape: [data.length / codebookSize, codebookSize] },
    firstRows: { data: firstRows, shape: [requests.length, 1] },
  };
}

const tableOf = (codes) => ({ codes: Int32Array.from(codes.flat()), depth, codebookSize });

function reference({ codes, levelWeights }, { logProbs, masked }, beamWidth) {
  return referenceDecode({
    items: [...codes.entries()].filter(([item]) => !masked.includes(item)),
    logProbs: (prefix) => logProbs.slice(rowOf(prefix) * codebookSize),
    beamWidth,
    levelWeights,
  });
}

async function expectAgreement(example) {
  const { codes, requests, beamWidth, levelWeights } = example;
  const trie = buildTrie(Int32Array.from(codes.keys()), tableOf(codes));
  const deadEdges = requests.map(({ masked }) =>
    findDeadEdges(
      trie,
      masked.map((item) => codes[item]),
    ),
  );
  const feeds = beamSearchFeeds({ trie, beamWidth, levelWeights, deadEdges });
  const outputs = await search.run({ ...modelFeeds(requests), ...feeds });
  const lists = [];
  for (const [row, request] of requests.entries()) {
    const { items, scores } = itemsFound(trie, outputs, row);
    const found = items
      .map((item, at) => ({ item, score: scores[at] }))
      .filter(({ item }) => !request.masked.includes(item));
    expect(found).toEqual(await reference(example, request, beamWidth));
    lists.push(found.map(({ item }) => item));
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
        beamWidth: fc.integer({ min: 1, max: 20 }),
        levelWeights: fc.tuple(
          fc.constantFrom(1, 2),
          fc.constantFrom(1, 0.5),
          fc.constantFrom(1, 0),
        ),
        requests: fc.array(
          fc.record({
            logProbs: fc.array(logProb, exactly(rowsPerRequest * codebookSize)),
            masked: fc.subarray([...codes.keys()]),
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
const logProbs = Array.from({ length: rowsPerRequest * codebookSize }, (_, at) => -1 - (at % 4));
const digits = (text) => text.split(" ").map((id) => [...id].map(Number));

test.each([
  ["one allowed item", "321", [], 8, [0]],
  ["no allowed item", "000 321", [0, 1], 8, []],
  ["fewer items than the beam", "333 000 110", [], 8, [1, 2, 0]],
  ["equal codes", "111 222 111 111", [2], 1, [0, 3]],
  ["tied scores", "100 010 001", [], 2, [2, 1]],
  ["a dead best prefix, which takes no live one's place", "000 001 333", [0, 1], 1, [2]],
  ["codes that are each allowed, but belong to different items", "033 303 330", [], 8, [0, 1, 2]],
])("the graph agrees with the reference on %s", async (_, ids, masked, beamWidth, expected) => {
  const requests = [{ logProbs, masked }];
  const example = { codes: digits(ids), requests, beamWidth, levelWeights: [1, 1, 1] };
  expect(await expectAgreement(example)).toEqual([expected]);
});
