// Puts items in the order of their codes, and finds where each differs from the one before.

/** How many codes each level has. */
export interface CodebookSizes {
  codebookSize: number;
  /** If the first level has more. A search scores it only once, and the others for every beam. */
  firstCodebookSize?: number;
}

export function codeCountAt(
  { codebookSize, firstCodebookSize }: CodebookSizes,
  level: number,
): number {
  return level === 0 ? (firstCodebookSize ?? codebookSize) : codebookSize;
}

/** Every item's codes, coarse to fine. */
export interface CodeTable extends CodebookSizes {
  codes: Uint16Array; // [item, level]
  depth: number;
}

export interface SortedItems {
  items: Int32Array;
  /** The first level on which each item differs from the one before; `depth` if it does not. */
  forks: Uint8Array; // [item]
}

export const itemsPerStep = 16_384;
// Up to this many items, sorting by insertion beats counting.
const fewItems = 32;

/**
 * A radix sort from the first level down, which leaves a range as soon as its items differ, so deep
 * levels are hardly read. Items with equal codes keep their order. Pauses after each stretch of work.
 */
export function* sortInSteps(given: Int32Array, table: CodeTable): Generator<void, SortedItems> {
  const forks = new Uint8Array(given.length);
  for (let from = 1; from < given.length; from += itemsPerStep) {
    if (!findForks(given, table, forks, from)) {
      const sorter = new Sorter(given, table, forks);
      while (sorter.work(itemsPerStep)) yield;
      return sorter;
    }
    yield;
  }
  return { items: given.slice(), forks };
}

/** For a stretch of items that may be in order already. False at the first that is not. */
function findForks(
  items: Int32Array,
  { codes, depth }: CodeTable,
  forks: Uint8Array,
  from: number,
): boolean {
  const to = Math.min(items.length, from + itemsPerStep);
  for (let at = from, before = items[from - 1] * depth; at < to; at++) {
    const row = items[at] * depth;
    let level = 0;
    while (level < depth && codes[row + level] === codes[before + level]) level++;
    if (level < depth && codes[row + level] < codes[before + level]) return false;
    forks[at] = level;
    before = row;
  }
  return true;
}

class Sorter implements SortedItems {
  readonly items: Int32Array;
  private readonly spare: Int32Array;
  private readonly keys: Int32Array;
  private readonly starts: Int32Array;
  /** Triples of from, to and level: the ranges whose items agree above that level. */
  private readonly ranges: number[];

  constructor(
    given: Int32Array,
    private readonly table: CodeTable,
    readonly forks: Uint8Array,
  ) {
    this.items = given.slice();
    forks.fill(table.depth, 1);
    this.spare = new Int32Array(given.length);
    this.keys = new Int32Array(given.length);
    this.starts = new Int32Array(Math.max(table.codebookSize, codeCountAt(table, 0)));
    this.ranges = [0, given.length, 0];
  }

  /** False when all is sorted. */
  work(budget: number): boolean {
    const { ranges } = this;
    for (let done = 0; done < budget && ranges.length > 0; ) {
      const level = ranges.pop() as number;
      const to = ranges.pop() as number;
      const from = ranges.pop() as number;
      if (to - from <= fewItems) this.insert(from, to, level);
      else this.count(from, to, level);
      done += to - from;
    }
    return ranges.length > 0;
  }

  private insert(from: number, to: number, level: number): void {
    const { items, keys, forks } = this;
    const { codes, depth } = this.table;
    // A key packs a code and a position, so only one array moves and equal codes keep their order.
    for (let size = 0; size < to - from; size++) {
      const key = (codes[items[from + size] * depth + level] << 8) | size;
      let place = size;
      for (; place > 0 && keys[place - 1] > key; place--) keys[place] = keys[place - 1];
      keys[place] = key;
      this.spare[size] = items[from + size];
    }
    for (let start = from, at = from; at < to; at++) {
      items[at] = this.spare[keys[at - from] & 255];
      if (at + 1 < to && keys[at + 1 - from] >>> 8 === keys[at - from] >>> 8) continue;
      if (at + 1 < to) forks[at + 1] = level;
      this.descend(start, at + 1, level);
      start = at + 1;
    }
  }

  private count(from: number, to: number, level: number): void {
    const { items, keys, spare, starts, forks } = this;
    const { codes, depth } = this.table;
    // A loop of its own, so that the processor can wait for many of these reads at once.
    for (let at = from; at < to; at++) keys[at] = codes[items[at] * depth + level];
    starts.fill(0);
    for (let at = from; at < to; at++) starts[keys[at]]++;
    for (let code = 0, start = from; start < to; code++) {
      const count = starts[code];
      if (count === 0) continue;
      starts[code] = start;
      if (start > from) forks[start] = level;
      this.descend(start, start + count, level);
      start += count;
    }
    for (let at = from; at < to; at++) spare[starts[keys[at]]++] = items[at];
    items.set(spare.subarray(from, to), from);
  }

  private descend(from: number, to: number, level: number): void {
    if (to - from > 1 && level + 1 < this.table.depth) this.ranges.push(from, to, level + 1);
  }
}
