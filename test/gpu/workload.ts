// A program that runs the real graphs on a device, and prints what they gave.

import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { importedSearch } from "../../bench/gpu/workloads.js";
import { findDeadEdges } from "../../src/engine/dead-edges.js";
import { layoutOf } from "../../src/engine/layouts.js";
import { buildTrie } from "../../src/engine/trie.js";
import { createDecoderLearner } from "../../src/models/kinds/generative/fit-decoder.js";
import { createLearner } from "../../src/models/kinds/generative/fit-network.js";
import { ItemTable } from "../../src/models/kinds/generative/item-table.js";
import { ServingGraphs } from "../../src/models/kinds/generative/serving-graphs.js";
import {
  parseGenerativeSettings,
  resolveSettings,
} from "../../src/models/kinds/generative/settings.js";
import { layoutOf as stepLayoutOf } from "../../src/models/kinds/generative/steps.js";
import { useDevice } from "../../src/tensor/device.js";
import { Graph } from "../../src/tensor/graph.js";
import { indicesBelow } from "../../src/tensor/matrix.js";
import { gatherElements } from "../../src/tensor/ops.js";
import { Random } from "../../src/tensor/random.js";
import { withSession } from "../../src/tensor/session.js";
import { unfittedRanker } from "../../src/training/ranker/fit-ranker.js";
import { historiesOf } from "../support/histories.js";
import { watchRuntime } from "./watch-runtime.js";

const [device, folder] = process.argv.slice(2);
useDevice(device);
const watch = watchRuntime(folder);
const random = new Random(1);

// Enough prefixes that the table of their prior is fed, and not embedded.
const [itemCount, codebookSize, width] = [3000, 128, 16];
const all = indicesBelow(itemCount);
// All first two codes differ, so a large trie of them has a level of each kind.
const pairs = random.sample(codebookSize ** 2, itemCount);
const codesOf = (pair) => [pair % codebookSize, Math.floor(pair / codebookSize), (7 * pair) % 101];
const codes = Int32Array.from([...pairs].flatMap(codesOf));
const eventCounts = all.map(() => 1 + random.below(9));

const given = { width, codebookSize, historyLength: 4, negatives: 64, batchSize: 32, epochs: 1 };
const settings = resolveSettings(parseGenerativeSettings(given), itemCount, 96);
const steps = [];
const content = { data: random.noise(itemCount * 8, 1), shape: [itemCount, 8] };
const events = historiesOf([...indicesBelow(24)].map(() => [...random.sample(itemCount, 5)]));
// Each history ends with an order of two, so that the graphs have their parts for orders and carts.
events.orders = events.orders.map((_, event) => (event % 5 < 3 ? 0 : 1 + Math.floor(event / 5)));
const layout = { ...stepLayoutOf(events), hasOrders: true };
const learner = await createLearner({ content, eventCounts, layout }, events, settings, random);
for (const step of learner.epoch(events))
  steps.push({ loss: await step.run(0.01), sent: watch.bytesSent() });
const { weights: ofNetwork, learned } = await learner.current();
await learner.release();

const randomVectors = (count) => ({
  values: new Int8Array(random.noise(count * width, 64)),
  scales: new Float32Array(count).fill(width ** -0.5 / 64),
  width,
});
const vectors = randomVectors(itemCount);
const frozen = { settings, codes, eventCounts, weights: ofNetwork, vectors, layout };
const decoder = await createDecoderLearner(frozen, events, random);
const decoderSteps = [];
watch.bytesSent();
for (const step of decoder.epoch(events))
  decoderSteps.push({ loss: await step.run(0.01), sent: watch.bytesSent() });
const weights = { ...ofNetwork, ...(await decoder.current()) };
await decoder.release();
watch.bytesSent();
const { secondStage, signals: named } = unfittedRanker(["forYou"], random);
const [least, most, mean, scale] = [-0.3, 0.3, 0.1, 2].map((value) =>
  new Float32Array(named.names.length).fill(value),
);
secondStage.outputs.data = random.noise(secondStage.outputs.data.length, 0.1);
const model = {
  settings,
  codes,
  eventCounts,
  weights,
  vectors,
  layout,
  secondStage,
  signals: { ...named, ranges: { least, most, mean, scale } },
};
const table = new ItemTable({ model, itemNumbers: all });
const graphs = await ServingGraphs.compile(model, table, buildTrie(all, table));
const histories = [{ history: [5, 6, 7] }, { history: [2000], cart: [8, 9] }];

async function search(trie, beamWidth, masked = []) {
  const dead = findDeadEdges(
    trie,
    masked.map((item) => codesOf(pairs[item])),
  );
  const deadEdges = [dead, findDeadEdges(trie, [])];
  // Weights send a search to the general graph.
  const levelWeights = trie.items.length < 10 ? [1, 0.5, 1] : [1, 1, 1];
  watch.bytesSent();
  const { found } = await graphs.search(histories, { trie, beamWidth, levelWeights, deadEdges });
  return { layout: layoutOf(trie), found, sent: watch.bytesSent() };
}

async function searchesAlong(items) {
  const trie = buildTrie(items, table);
  const first = await search(trie, 70);
  const masked = first.found[0].items.slice(0, 5);
  return { first, again: await search(trie, 70), masked: await search(trie, 70, masked) };
}

async function scores(score) {
  const [state] = await graphs.encode(histories);
  const byItem = [];
  await score(state, all.subarray(0, 200), (item, value) => (byItem[item] = value));
  return byItem;
}
const signals = random.noise(200 * named.names.length, 0.3);
const rescore = () =>
  scores(async (state, items, take) => {
    const [entries] = await graphs.rescore([{ items, signals, count: items.length }], [state]);
    for (const { item, score } of entries) take(item, score);
  });

const small = await searchesAlong(all.subarray(0, 300));
const tiny = await search(buildTrie(all.subarray(0, 3), table), 70, [1]);
const large = await searchesAlong(all);
watch.bytesFreed();
globalThis.gc();
await setTimeout(50);
const freed = watch.bytesFreed();

const exhaustive = await scores((state, items, take) =>
  graphs.score(state, items, [1, 0.5, 1], take),
);
const rescored = [await rescore()];
table.set(0, codes.subarray(0, 3), randomVectors(1));
rescored.push(await rescore());
await graphs.release();

const graph = new Graph();
const order = graph.constant(Int32Array.of(2, 1, 0), [3]);
const { reversed } = await withSession(
  { reversed: gatherElements(graph.input("integers", "int32", [3]), order, 0) },
  {},
  (session) =>
    session.run({ integers: { data: Int32Array.of(2 ** 31 - 1, 20_000_001, -5), shape: [3] } }),
);

const placements = watch.placements();
const imported = [];
for (const [name, format] of [["t5"], ["gpt2", { tokenOffsets: [3, 11, 19], prefix: [2] }]]) {
  const folder = fileURLToPath(
    new URL(`../models/kinds/imported/fixtures/${name}`, import.meta.url),
  );
  const { run, release } = await importedSearch({
    folder,
    codes: `${folder}/codes.json`,
    ...format,
  });
  imported.push(...(await run()));
  await release();
}

console.log(
  JSON.stringify({
    steps: [...steps, ...decoderSteps],
    decoderSteps,
    weights: Object.fromEntries(Object.entries(weights).map(([k, { data }]) => [k, [...data]])),
    learned: [...learned.data],
    searches: { small, large, tiny },
    freed,
    reversed: [...reversed.data],
    exhaustive,
    rescored,
    placements,
    imported,
    importedPlacements: watch.placements(),
  }),
);
