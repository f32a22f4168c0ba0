// The prefix tree of a set of items' codes, as compressed sparse rows.

/** Every item's codes, coarse to fine. */
export interface CodeTable {
  codes: Int32Array; // [item, level]
  depth: number;
  codebookSize: number;
}

/**
 * Node n's children are the edges from offsets[n] up to offsets[n + 1], in the order of their
 * codes. Edge e leads to node e of the next level, so no array of children is needed.
 */
export interface TrieLevel {
  offsets: Int32Array; // [node + 1]
  codes: Int32Array; // [edge]
  /** The most children that any node has. */
  width: number;
}

/** The last level's edge e is the leaf that holds items[runs[e]] up to items[runs[e + 1]]. */
export interface Trie {
  levels: TrieLevel[];
  runs: Int32Array; // [leaf + 1]
  items: Int32Array;
}

const itemsPerStep = 16_384;

export function buildTrie(items: Int32Array, table: CodeTable): Trie {
  return finish(buildTrieInSteps(items, table));
}

/** Pauses after each short stretch of work, so that requests can run in between. */
export function* buildTrieInSteps(items: Int32Array, table: CodeTable): Generator<void, Trie> {
  const sorted = yield* sortInSteps(items, table);
  const forks = new Uint8Array(sorted.length);
  const forkCounts = new Int32Array(table.depth + 1);
  yield* inSteps(sorted.length, (from, to) =>
    findForks(sorted, table, forks, forkCounts, from, to),
  );

  // An item opens a new edge on the level where it forks from the one before, and on all below.
  let [nodeCount, edgeCount] = [1, 0];
  const levels = Array.from({ length: table.depth }, (_, level): TrieLevel => {
    edgeCount += forkCounts[level];
    const offsets = new Int32Array(nodeCount + 1);
    offsets[nodeCount] = edgeCount;
    nodeCount = edgeCount;
    return { offsets, codes: new Int32Array(edgeCount), width: 0 };
  });
  const runs = new Int32Array(edgeCount + 1);
  runs[edgeCount] = sorted.length;

  const trie = { levels, runs, items: sorted };
  const filled = new Int32Array(table.depth);
  yield* inSteps(sorted.length, (from, to) => fillEdges(trie, table, forks, filled, from, to));
  for (const level of levels) {
    yield* inSteps(level.offsets.length - 1, (from, to) => measureWidth(level, from, to));
  }
  return trie;
}

export function sortByCodes(items: Int32Array, table: CodeTable): Int32Array {
  return finish(sortInSteps(items, table));
}

export function trieBytes({ levels, runs, items }: Trie): number {
  const arrays = [runs, items, ...levels.flatMap(({ offsets, codes }) => [offsets, codes])];
  return arrays.reduce((sum, { byteLength }) => sum + byteLength, 0);
}

function finish<Result>(steps: Generator<void, Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

function* inSteps(count: number, work: (from: number, to: number) => void): Generator<void> {
  for (let from = 0; from < count; from += itemsPerStep) {
    work(from, Math.min(count, from + itemsPerStep));
    yield;
  }
}

/** A radix sort, last level first. Items with equal codes keep their order. */
function* sortInSteps(items: Int32Array, table: CodeTable): Generator<void, Int32Array> {
  const { codes, depth, codebookSize } = table;
  let source = items.slice();
  let target = new Int32Array(items.length);
  for (let level = depth - 1; level >= 0; level--) {
    const [input, output] = [source, target];
    const starts = new Int32Array(codebookSize + 1);
    yield* inSteps(items.length, (from, to) => {
      for (let at = from; at < to; at++) starts[codes[items[at] * depth + level] + 1]++;
    });
    for (let code = 0; code < codebookSize; code++) starts[code + 1] += starts[code];
    yield* inSteps(items.length, (from, to) => {
      for (let at = from; at < to; at++) {
        output[starts[codes[input[at] * depth + level]]++] = input[at];
      }
    });
    [source, target] = [output, input];
  }
  return source;
}

/** The first level on which each item differs from the one before; `depth` if it does not. */
function findForks(
  items: Int32Array,
  { codes, depth }: CodeTable,
  forks: Uint8Array, // [item]
  forkCounts: Int32Array, // [level + 1]
  from: number,
  to: number,
): void {
  for (let at = from; at < to; at++) {
    let level = 0;
    if (at > 0) {
      const own = items[at] * depth;
      const previous = items[at - 1] * depth;
      while (level < depth && codes[own + level] === codes[previous + level]) level++;
    }
    forks[at] = level;
    forkCounts[level]++;
  }
}

function fillEdges(
  { levels, runs, items }: Trie,
  { codes, depth }: CodeTable,
  forks: Uint8Array, // [item]
  filled: Int32Array, // [level]
  from: number,
  to: number,
): void {
  for (let at = from; at < to; at++) {
    for (let level = forks[at]; level < depth; level++) {
      const edge = filled[level]++;
      levels[level].codes[edge] = codes[items[at] * depth + level];
      if (level + 1 < depth) levels[level + 1].offsets[edge] = filled[level + 1];
      else runs[edge] = at;
    }
  }
}

function measureWidth(level: TrieLevel, from: number, to: number): void {
  const { offsets } = level;
  let { width } = level;
  for (let node = from; node < to; node++)
    width = Math.max(width, offsets[node + 1] - offsets[node]);
  level.width = width;
}
