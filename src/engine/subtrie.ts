// Cuts the trie of a subset out of a larger trie. Nothing needs sorting, so it is one pass a level.

import type { Bitmap } from "./bitmap.js";
import type { CodebookSizes } from "./sort.js";
import { compact, startOf, type Trie, type TrieLevel } from "./trie.js";

/** What is left of a level's edges, or of the items. */
interface Kept {
  /** How many are kept before each of the old ones. */
  before: Int32Array; // [old + 1]
  count: number;
}

/** Pauses before each level, so that requests can run in between. */
export function* subtrieInSteps(
  trie: Trie,
  wanted: Bitmap,
  sizes: CodebookSizes,
  leastToCompact?: number,
): Generator<void, Trie> {
  const { items, ...keptItems } = keepItems(trie.items, wanted.words);
  const levels: TrieLevel[] = [];
  let kept: Kept = keptItems;
  let runs: Int32Array | undefined;
  for (let level = trie.levels.length - 1; level >= 0; level--) {
    yield;
    const isLast = level === trie.levels.length - 1;
    const children = isLast ? trie.runs : trie.levels[level + 1].offsets;
    const { codes, starts, ...keptEdges } = keepEdges(trie.levels[level].codes, children, kept);
    if (!isLast) levels[0].offsets = starts;
    else if (keptEdges.count < kept.count) runs = starts;
    levels.unshift({ codes, width: 1 });
    kept = keptEdges;
  }
  levels[0].offsets = Int32Array.of(0, kept.count);
  return yield* compact({ levels, runs, items }, sizes, leastToCompact);
}

// Both loops always write, and then advance by 0 or 1: the processor could not predict an `if`.

function keepItems(all: Int32Array, words: Uint32Array): Kept & { items: Int32Array } {
  const before = new Int32Array(all.length + 1);
  const items = new Int32Array(all.length);
  let count = 0;
  for (let at = 0; at < all.length; at++) {
    const item = all[at];
    items[count] = item;
    if (item >>> 5 < words.length) count += (words[item >>> 5] >>> item) & 1;
    before[at + 1] = count;
  }
  return { before, count, items: items.slice(0, count) };
}

function keepEdges(
  all: Uint16Array,
  children: Int32Array | undefined,
  below: Kept,
): Kept & { codes: Uint16Array; starts: Int32Array } {
  const before = new Int32Array(all.length + 1);
  const codes = new Uint16Array(all.length);
  const starts = new Int32Array(all.length + 1);
  const childrenBefore = below.before;
  let count = 0;
  for (let edge = 0, start = 0; edge < all.length; edge++) {
    const end = childrenBefore[startOf(children, edge + 1)];
    codes[count] = all[edge];
    starts[count] = start;
    count += (start - end) >>> 31;
    before[edge + 1] = count;
    start = end;
  }
  starts[count] = below.count;
  return { before, count, codes: codes.slice(0, count), starts: starts.slice(0, count + 1) };
}
