// The prefix tree of a set of items' codes, as compressed sparse rows.

import { isWorthLookupTable, lookupTableOf } from "./lookup-table.js";
import {
  type CodebookSizes,
  type CodeTable,
  codeCountAt,
  itemsPerStep,
  sortInSteps,
} from "./sort.js";

/**
 * A node is a prefix of some item's codes, and an edge adds one code to it. Edge e leads to node e
 * of the next level, so no array of children is needed. A level is stored in one of three ways:
 *
 * - Child list, the general form: node n has the edges from offsets[n] up to offsets[n + 1], in the
 *   order of their codes.
 * - Lookup table, added where nodes have many children: a cell for every node and code.
 * - Only child, where no node branches any more: edge n belongs to node n, so there are no offsets.
 */
export interface TrieLevel {
  offsets?: Int32Array; // [node + 1]
  codes: Uint16Array; // [edge]
  /** The most children that any node has. */
  width: number;
  /** The first level always has one. */
  lookupTable?: Float32Array; // [node, code]
}

/** Items can share an ID, so the last level's edge e (a leaf) has items runs[e] up to runs[e + 1]. */
export interface Trie {
  levels: TrieLevel[];
  /** Left out if every leaf holds one item. */
  runs?: Int32Array; // [leaf + 1]
  items: Int32Array;
}

/** A trie of fewer items is searched as quickly with child lists alone. */
const defaultLeastToCompact = 2048;

/** Where a node's range starts. With no `offsets` or `runs`, every range has just one element. */
export function startOf(offsets: Int32Array | undefined, node: number): number {
  return offsets ? offsets[node] : node;
}

/** The node's edge with this code. If there is none it returns another, so check the code. */
export function findEdge({ offsets, codes }: TrieLevel, node: number, code: number): number {
  let [low, high] = [startOf(offsets, node), startOf(offsets, node + 1) - 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (codes[middle] < code) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The node that this edge starts from. */
export function parentOf({ offsets }: TrieLevel, edge: number): number {
  if (!offsets) return edge;
  let [low, high] = [0, offsets.length - 2];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (offsets[middle + 1] <= edge) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Empty if no item has these codes. */
export function itemsNamed(trie: Trie, codes: ArrayLike<number>): number[] {
  let node = 0;
  for (const [depth, level] of trie.levels.entries()) {
    node = findEdge(level, node, codes[depth]);
    if (level.codes[node] !== codes[depth]) return [];
  }
  return itemsOfLeaf(trie, node);
}

export function itemsOfLeaf({ runs, items }: Trie, leaf: number): number[] {
  const own: number[] = [];
  for (let at = startOf(runs, leaf); at < startOf(runs, leaf + 1); at++) own.push(items[at]);
  return own;
}

export function buildTrie(items: Int32Array, table: CodeTable, leastToCompact?: number): Trie {
  return finish(buildTrieInSteps(items, table, leastToCompact));
}

/** Pauses after each short stretch of work, so that requests can run in between. */
export function* buildTrieInSteps(
  given: Int32Array,
  table: CodeTable,
  leastToCompact = defaultLeastToCompact,
): Generator<void, Trie> {
  const sorted = yield* sortInSteps(given, table);
  const { items } = sorted;

  // An item adds an edge on the first level where it differs from the item before, and all below.
  const forkCounts = countForks(sorted.forks, table.depth);
  const leafCount = items.length - forkCounts[table.depth];
  const isCompact = items.length >= leastToCompact;
  let [nodeCount, edgeCount] = [1, 0];
  const levels = Array.from({ length: table.depth }, (_, level): TrieLevel => {
    edgeCount += forkCounts[level];
    const isOnlyChild = isCompact && level > 0 && nodeCount === leafCount;
    const offsets = isOnlyChild
      ? undefined
      : new Int32Array(nodeCount + 1).fill(edgeCount, nodeCount);
    nodeCount = edgeCount;
    return { offsets, codes: new Uint16Array(edgeCount), width: 1 };
  });
  const runs =
    edgeCount < items.length
      ? new Int32Array(edgeCount + 1).fill(items.length, edgeCount)
      : undefined;

  const filled = new Int32Array(table.depth);
  for (let from = 0; from < items.length; from += itemsPerStep) {
    fillEdges({ levels, runs, items }, sorted.forks, table, filled, from);
    yield;
  }
  return yield* compact({ levels, runs, items }, table, leastToCompact);
}

/** Stores each level in the way that suits it. */
export function* compact(
  trie: Trie,
  sizes: CodebookSizes,
  leastToCompact = defaultLeastToCompact,
): Generator<void, Trie> {
  const leafCount = trie.levels[trie.levels.length - 1].codes.length;
  const isCompact = trie.items.length >= leastToCompact;
  for (const [at, level] of trie.levels.entries()) {
    const { offsets } = level;
    if (!offsets || (isCompact && at > 0 && offsets.length - 1 === leafCount)) {
      level.offsets = undefined;
      continue;
    }
    level.width = widthOf(offsets);
    const codebookSize = codeCountAt(sizes, at);
    if (at === 0 || (isCompact && isWorthLookupTable(offsets, level.width, codebookSize))) {
      level.lookupTable = lookupTableOf(offsets, level.codes, codebookSize);
    }
    yield;
  }
  return trie;
}

export function sortByCodes(items: Int32Array, table: CodeTable): Int32Array {
  return finish(sortInSteps(items, table)).items;
}

export function trieBytes({ levels, runs, items }: Trie): number {
  const arrays = levels.flatMap(({ offsets, codes, lookupTable }) => [offsets, codes, lookupTable]);
  return [runs, items, ...arrays].reduce((sum, array) => sum + (array?.byteLength ?? 0), 0);
}

export function finish<Result>(steps: Generator<void, Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

function countForks(forks: Uint8Array, depth: number): Int32Array {
  const counts = new Int32Array(depth + 1);
  for (let at = 0; at < forks.length; at++) counts[forks[at]]++;
  return counts;
}

/** Writes the edges that a stretch of items opens. `filled` counts each level's edges so far. */
function fillEdges(
  { levels, runs, items }: Trie,
  forks: Uint8Array,
  { codes, depth }: CodeTable,
  filled: Int32Array,
  start: number,
): void {
  // Level by level over so few items that their rows of the table stay in the cache.
  const end = Math.min(items.length, start + itemsPerStep);
  for (let from = start; from < end; from += 1024) {
    const to = Math.min(end, from + 1024);
    for (let level = 0; level < depth; level++) {
      const edgeCodes = levels[level].codes;
      const below = level + 1 < depth ? levels[level + 1].offsets : runs;
      let edge = filled[level];
      if (!below) {
        for (let at = from; at < to; at++) {
          if (forks[at] <= level) edgeCodes[edge++] = codes[items[at] * depth + level];
        }
      } else {
        let child = level + 1 < depth ? filled[level + 1] : from;
        for (let at = from; at < to; at++) {
          const fork = forks[at];
          if (fork <= level) {
            below[edge] = child;
            edgeCodes[edge++] = codes[items[at] * depth + level];
          }
          child += (fork - level - 2) >>> 31;
        }
      }
      filled[level] = edge;
    }
  }
}

function widthOf(offsets: Int32Array): number {
  let width = 0;
  for (let node = 1; node < offsets.length; node++) {
    const count = offsets[node] - offsets[node - 1];
    if (count > width) width = count;
  }
  return width;
}
