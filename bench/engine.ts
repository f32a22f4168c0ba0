// The decoder alone, on one thread, against other ways to decode and at 12,000 to 20 million IDs.
// Usage: npm run bench. It needs about 6 GB of memory, and redraws the chart in docs/.
// With the semantic-ids.json of an exported model after "--", it times only a search along those IDs.

import { deepStrictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { findDeadEdges } from "../src/engine/dead-edges.js";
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
  clusteredIds,
  decoderAlong,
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

async function alongTrie(
  subject: Subject,
  trie: Trie,
  {
    masked = Array(batch).fill([]),
    wantsItemsOnly = false,
  }: { masked?: Uint16Array[][]; wantsItemsOnly?: boolean } = {},
): Promise<() => Promise<number[][]>> {
  const decoder = await decoderAlong(trie, subject);
  const deadEdges = masked.map((own) => findDeadEdges(trie, own));
  const levelWeights = trie.levels.map(() => 1);
  const search = { trie, beamWidth, levelWeights, deadEdges, wantsItemsOnly };
  return async () => (await decoder.search(subject.feeds, search)).found.map(({ items }) => items);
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
    Espalier: await alongTrie(subject, trie),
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
  const [small, middle, large] = await Promise.all(tries.map((trie) => alongTrie(subject, trie)));
  const seen = (await middle()).map((items) => items.slice(0, 20));
  const masked = await alongTrie(subject, tries[1], { masked: idsOf(seen, table) });
  const unscored = await alongTrie(subject, tries[1], { wantsItemsOnly: true });
  const clustered = await alongTrie(subject, timedBuild(million, clusteredIds(million, table)));
  const times = await timeAll(
    {
      none: await unconstrained(subject, table),
      small,
      middle,
      masked,
      unscored,
      clustered,
      large,
    },
    60,
  );
  printRatio(`${name}: 12,000 IDs, against no constraint`, times.small, times.none);
  printRatio(`${name}: 1 million IDs, against no constraint`, times.middle, times.none);
  printRatio(`${name}: the same with the best 20 masked`, times.masked, times.none);
  printRatio(`${name}: the same, for the items alone`, times.unscored, times.none);
  printRatio(
    `${name}: 1 million clustered IDs, against no constraint`,
    times.clustered,
    times.none,
  );
  printRatio(`${name}: 20 million IDs, against no constraint`, times.large, times.none);
  printRatio(`${name}: 20 million IDs, against 12,000`, times.large, times.small);
}

async function compareOnGivenIds(file: string): Promise<void> {
  const ids = Object.values<number[]>(JSON.parse(readFileSync(file, "utf8")));
  const sizeOf = (codes: number[]): number =>
    codes.reduce((most, code) => Math.max(most, code + 1), 0);
  const table = {
    codes: Uint16Array.from(ids.flat()),
    depth: ids[0].length,
    firstCodebookSize: sizeOf(ids.map(([first]) => first)),
    codebookSize: sizeOf(ids.flatMap((id) => id.slice(1))),
  };
  const subject = defaultModel(table);
  const along = await alongTrie(subject, timedBuild(ids.length, table));
  const masked = await alongTrie(subject, buildTrie(indicesBelow(ids.length), table), {
    masked: idsOf(
      (await along()).map((items) => items.slice(0, 20)),
      table,
    ),
  });
  const times = await timeAll({ none: await unconstrained(subject, table), along, masked }, 200);
  printRatio("These IDs, against no constraint", times.along, times.none);
  printRatio("The same with the best 20 masked", times.masked, times.none);
}

if (process.argv[2]) {
  await compareOnGivenIds(process.argv[2]);
  process.exit();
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
