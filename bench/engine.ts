// The decoder alone, on one thread, against other ways to decode and at 12,000 to 20 million IDs.
// Usage: npm run bench. It needs about 6 GB of memory, and redraws the chart in docs/.

import { deepStrictEqual } from "node:assert";
import { findDeadEdges } from "../src/engine/dead-edges.js";
import { Decoder } from "../src/engine/decoder.js";
import type { CodeTable } from "../src/engine/sort.js";
import { buildTrie, type Trie, trieBytes } from "../src/engine/trie.js";
import { indicesBelow } from "../src/tensor/matrix.js";
import { drawTimes } from "./chart.js";
import {
  type Decode,
  everyId,
  everyVector,
  filteredAfterwards,
  onTheHost,
  SortedIds,
  trieOfMaps,
  unconstrained,
} from "./engine/baselines.js";
import {
  batch,
  beamWidth,
  defaultModel,
  lookupModel,
  randomIds,
  type Shape,
  type Subject,
} from "./engine/subjects.js";
import { interleave, median, printRatio } from "./timing.js";

const shapes: Record<string, Shape> = {
  "4 codes of 256": { depth: 4, codebookSize: 256 },
  "8 codes of 2,048": { depth: 8, codebookSize: 2048 },
};
const [few, million, most] = [12_000, 1_000_000, 20_000_000];

function alongTrie(
  { model, feeds }: Subject,
  trie: Trie,
  maskedCodes: Uint16Array[][] = Array(batch).fill([]),
): () => Promise<number[][]> {
  const decoder = new Decoder(model);
  const deadEdges = maskedCodes.map((own) => findDeadEdges(trie, own));
  const search = { trie, beamWidth, levelWeights: trie.levels.map(() => 1), deadEdges };
  return async () => (await decoder.search(feeds, search)).found.map(({ items }) => items);
}

function timeAll<Name extends string>(
  runs: Record<Name, () => Promise<unknown>>,
  turns: number,
): Promise<Record<Name, number[]>> {
  const trials = Object.entries<() => Promise<unknown>>(runs).map(([name, run]) => [
    name,
    () => run,
  ]);
  return interleave<Name>(Object.fromEntries(trials), turns);
}

function timedBuild(count: number, table: CodeTable): Trie {
  const items = indicesBelow(count);
  const startMs = performance.now();
  const trie = buildTrie(items, table);
  const [ms, megabytes] = [performance.now() - startMs, trieBytes(trie) / count];
  console.log(
    `A trie of ${count} IDs: built in ${ms.toFixed(0)} ms, ${megabytes.toFixed(1)} MB per million`,
  );
  return trie;
}

async function expectSameIds(items: number[][], other: Decode, table: CodeTable): Promise<void> {
  const distinct = (ids: ArrayLike<number>[]): string[] =>
    [...new Set(ids.map((id) => Array.from(id).join()))].sort();
  deepStrictEqual((await other()).map(distinct), idsOf(items, table).map(distinct));
}

function idsOf(items: number[][], { codes, depth }: CodeTable): Uint16Array[][] {
  return items.map((own) => own.map((item) => codes.subarray(item * depth, (item + 1) * depth)));
}

/** Once, and for one request against a whole batch of ours, since it takes up to minutes. */
async function compareEveryId(subject: Subject, table: CodeTable, ours: number[]): Promise<void> {
  const scoreAll = await everyId(subject, table, indicesBelow(million));
  const startMs = performance.now();
  await scoreAll();
  const name = "Every ID's score, one request, against Espalier's batch";
  printRatio(name, Array(ours.length).fill(performance.now() - startMs), ours);
}

async function compareDecoders(
  shape: Shape,
  table: CodeTable,
  trie: Trie,
): Promise<Record<string, number[]>> {
  const subject = defaultModel(shape);
  const ids = { ...table, codes: table.codes.subarray(0, million * shape.depth) };
  const sorted = new SortedIds(ids, trie.items);
  const free = await unconstrained(subject, shape);
  const runs = {
    Espalier: alongTrie(subject, trie),
    "No constraint": free,
    "Filtering afterwards": filteredAfterwards(free, sorted),
    "Host trie of maps": await onTheHost(subject, shape, trieOfMaps(ids)),
    "Binary search": await onTheHost(subject, shape, sorted),
    "Every item's vector": await everyVector(subject, million),
  };
  for (const name of ["Host trie of maps", "Binary search"] as const) {
    await expectSameIds(await runs.Espalier(), runs[name], table);
  }
  const fill = (await runs["Filtering afterwards"]()).flat().length / (batch * beamWidth);
  console.log(`Filtering afterwards fills ${(100 * fill).toFixed(1)}% of the list`);
  const { Espalier, ...others } = await timeAll(runs, 6);
  for (const [name, times] of Object.entries(others))
    printRatio(`${name}, against Espalier, 1 million IDs`, times, Espalier);
  await compareEveryId(subject, table, Espalier);
  return { Espalier, ...others };
}

async function compareSizes(
  name: string,
  subject: Subject,
  table: CodeTable,
  tries: Trie[],
): Promise<void> {
  const [small, middle, large] = tries.map((trie) => alongTrie(subject, trie));
  const seen = (await middle()).map((items) => items.slice(0, 20));
  const masked = alongTrie(subject, tries[1], idsOf(seen, table));
  const times = await timeAll(
    { none: await unconstrained(subject, table), small, middle, masked, large },
    25,
  );
  printRatio(`${name}: 12,000 IDs, against no constraint`, times.small, times.none);
  printRatio(`${name}: 1 million IDs, against no constraint`, times.middle, times.none);
  printRatio(`${name}: the same with the best 20 masked`, times.masked, times.none);
  printRatio(`${name}: 20 million IDs, against no constraint`, times.large, times.none);
  printRatio(`${name}: 20 million IDs, against 12,000`, times.large, times.small);
}

const chart = new Map<string, number[]>();
for (const [name, shape] of Object.entries(shapes)) {
  console.log(`\nIDs of ${name}, batch ${batch}, beam ${beamWidth}`);
  const table = randomIds(most, shape);
  const tries = [few, million, most].map((count) => timedBuild(count, table));
  await compareSizes("Default model", defaultModel(shape), table, tries);
  await compareSizes("Lookup model", lookupModel(shape), table, tries);
  for (const [decoder, times] of Object.entries(await compareDecoders(shape, table, tries[1]))) {
    chart.set(decoder, [...(chart.get(decoder) ?? []), median(times)]);
  }
}
const title = "Decoding inside 1 million IDs: the default model, batch 2, beam 70";
drawTimes(new URL("../docs/decoders.svg", import.meta.url), title, Object.keys(shapes), chart);
