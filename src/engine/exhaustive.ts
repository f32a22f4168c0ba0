// Scores every item of a list by its codes' log-probability, each shared prefix only once.

import { type Graph, type Tensor, type Value, vectorOf } from "../tensor/graph.js";
import { add, gather, mul, reshape, unsqueeze } from "../tensor/ops.js";
import { floatsOf, type Session } from "../tensor/session.js";
import type { NextCode } from "./beam-search.js";
import { type CodeTable, codeCountAt } from "./sort.js";
import { buildTrie, sortByCodes, startOf, type Trie } from "./trie.js";

/** For one request: `nextCode` sees a batch of 1, with all of a level's prefixes as its beams. */
export function exhaustiveGraph(
  graph: Graph,
  table: Omit<CodeTable, "codes">,
  nextCode: NextCode,
): { scores: Value } {
  let scores = graph.constant(new Float32Array(1)); // [node]
  let prefix: Value[] = []; // [level][node]
  let grownFrom: Value | undefined;
  for (let level = 0; level < table.depth; level++) {
    const parents = graph.input(`parents${level}`, "int32", [`edges${level}`]);
    const codes = graph.input(`codes${level}`, "int32", [`edges${level}`]);
    const weight = graph.input(`weight${level}`, "float32", [1]);
    const asBeams = prefix.map((code) => unsqueeze(code, 0));
    const logProbs = reshape(nextCode(asBeams, grownFrom), [`all${level}`]);
    const own = gather(logProbs, add(mul(parents, codeCountAt(table, level)), codes));
    scores = add(gather(scores, parents), mul(own, weight));
    prefix = [...prefix.map((earlier) => gather(earlier, parents)), codes];
    grownFrom = unsqueeze(parents, 0);
  }
  return { scores };
}

/** A run holds a row of log-probabilities for each prefix, so `itemsPerRun` bounds its memory. */
export async function scoreExhaustively(
  session: Session,
  request: { modelFeeds: Record<string, Tensor>; levelWeights: readonly number[] },
  items: Int32Array,
  table: CodeTable,
  take: (item: number, score: number) => void,
  itemsPerRun = 1024,
): Promise<void> {
  const sorted = sortByCodes(items, table);
  for (let from = 0; from < sorted.length; from += itemsPerRun) {
    const trie = buildTrie(sorted.subarray(from, from + itemsPerRun), table);
    const feeds = { ...request.modelFeeds, ...trieFeeds(trie, request.levelWeights) };
    floatsOf((await session.run(feeds)).scores).forEach((score, leaf) => {
      for (let at = startOf(trie.runs, leaf); at < startOf(trie.runs, leaf + 1); at++)
        take(trie.items[at], score);
    });
  }
}

function trieFeeds({ levels }: Trie, levelWeights: readonly number[]): Record<string, Tensor> {
  const feeds: Record<string, Tensor> = {};
  levels.forEach(({ offsets, codes }, level) => {
    const parents = new Int32Array(codes.length);
    for (let edge = 0, node = 0; edge < codes.length; edge++) {
      if (edge === startOf(offsets, node + 1)) node++;
      parents[edge] = node;
    }
    feeds[`parents${level}`] = vectorOf(parents);
    feeds[`codes${level}`] = vectorOf(Int32Array.from(codes));
    feeds[`weight${level}`] = vectorOf(Float32Array.of(levelWeights[level]));
  });
  return feeds;
}
