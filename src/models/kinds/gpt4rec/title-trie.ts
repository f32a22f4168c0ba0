// Counts, in events, which tokens follow each prefix of a title. The counts are added to the
// logits, so a small model need not learn the catalog by heart, but only what a history changes.

import { groupBy } from "../../../group-by.js";
import { type Tensor, vectorOf } from "../../../tensor/graph.js";
import { MASKED } from "../../../tensor/layers.js";
import { indicesBelow, zeroMatrix } from "../../../tensor/matrix.js";

/** CSR layout: node n owns the edges from offsets[n] up to offsets[n + 1]. Edge e leads to node e + 1. */
export interface TitleTrie {
  offsets: Int32Array; // [node + 1]
  tokens: Int32Array; // [edge], ascending within a node
  logCounts: Float32Array; // [edge]
}

export const root = 0;
/** Added to each title's count of events, so that a title with none can still be written. */
const unseen = 0.5;

/** A title ends with an edge for the separator. Those with no tokens are left out. */
export function buildTitleTrie(
  titles: number[][],
  eventCounts: Int32Array,
  separator: number,
): TitleTrie {
  const tokenAt = (row: number, depth: number): number => titles[row][depth] ?? separator;
  const [offsets, tokens, logCounts]: number[][] = [[0], [], []];
  let level = [[...indicesBelow(titles.length).filter((row) => titles[row].length > 0)]];
  for (let depth = 0; level.length > 0; depth++) {
    const next: number[][] = [];
    for (const rows of level) {
      const groups = groupBy(rows, (row) => tokenAt(row, depth));
      for (const [token, own] of [...groups].sort(([a], [b]) => a - b)) {
        tokens.push(token);
        logCounts.push(Math.log(own.reduce((sum, row) => sum + eventCounts[row] + unseen, 0)));
        next.push(token === separator ? [] : own);
      }
      offsets.push(tokens.length);
    }
    level = next;
  }
  return {
    offsets: Int32Array.from(offsets),
    tokens: Int32Array.from(tokens),
    logCounts: Float32Array.from(logCounts),
  };
}

/** The node must have an edge for the token. */
export function childOf({ offsets, tokens }: TitleTrie, node: number, token: number): number {
  return tokens.indexOf(token, offsets[node]) + 1;
}

export function hasChoice({ offsets }: TitleTrie, node: number): boolean {
  return node === root || offsets[node + 1] - offsets[node] > 1;
}

export interface Choices {
  /** Those that can follow any of the nodes. */
  tokens: Int32Array;
  placeOf: Map<number, number>;
  /** `choices` is `tokens`, and `priors` [node, choice] is added to their logits. */
  feeds: Record<"choices" | "priors", Tensor>;
}

/** A network then scores only these few tokens, and not its whole vocabulary. */
export function choicesAt({ offsets, tokens, logCounts }: TitleTrie, nodes: number[]): Choices {
  const all = new Set<number>();
  for (const node of new Set(nodes))
    for (const token of tokens.subarray(offsets[node], offsets[node + 1])) all.add(token);
  const sorted = Int32Array.from(all).sort();
  const placeOf = new Map(Array.from(sorted, (token, place) => [token, place]));
  const priors = zeroMatrix(nodes.length, sorted.length);
  priors.data.fill(MASKED);
  const firstRows = new Map<number, number>();
  for (const [row, node] of nodes.entries()) {
    const first = firstRows.get(node);
    if (first !== undefined) {
      priors.data.copyWithin(
        row * sorted.length,
        first * sorted.length,
        (first + 1) * sorted.length,
      );
      continue;
    }
    firstRows.set(node, row);
    for (let edge = offsets[node]; edge < offsets[node + 1]; edge++)
      priors.data[row * sorted.length + (placeOf.get(tokens[edge]) as number)] = logCounts[edge];
  }
  return { tokens: sorted, placeOf, feeds: { choices: vectorOf(sorted), priors } };
}
