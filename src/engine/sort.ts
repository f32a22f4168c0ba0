// Puts items in the order of their codes, and finds where each differs from the one before.

/** Every item's codes, coarse to fine. */
export interface CodeTable {
  codes: Uint16Array; // [item, level]
  depth: number;
  codebookSize: number;
}

export interface SortedItems {
  items: Int32Array;
  /** The first level on which each item differs from the one before; `depth` if it does not. */
  forks: Uint8Array; // [item]
}

export const itemsPerStep = 16_384;
// Up to this many items, sorting by insertion beats counting.
const fewItems = 24;

/**
 * A radix sort from the first level down, which leaves a range as soon as its items differ, so deep
 * levels are hardly read. Items with equal codes keep their order. Pauses after each stretch of work.
 */
export function* sortInSteps(given: Int32Array, table: CodeTable): Generator<void, SortedItems> {
  const sorter = new Sorter(given, table);
  while (sorter.work(itemsPerStep)) yield;
  return sorter;
}

class Sorter implements SortedItems {
  readonly items: Int32Array;
  readonly forks: Uint8Array;
  private readonly spare: Int32Array;
  private readonly keys: Uint16Array;
  private readonly starts: Int32Array;
  /** Triples of from, to and level: the ranges whose items agree above that level. */
  private readonly ranges: number[];

  constructor(
    given: Int32Array,
    private readonly table: CodeTable,
  ) {
    this.items = given.slice();
    this.forks = new Uint8Array(given.length).fill(table.depth, 1);
    this.spare = new Int32Array(given.length);
    this.keys = new Uint16Array(given.length);
    this.starts = new Int32Array(table.codebookSize);
    this.ranges = [0, given.length, 0];
  }

  /** False when all is sorted. */
  work(budget: number): boolean {
    const { ranges } = this;
    for (let done = 0; done < budget && ranges.length > 0; ) {
      const level = ranges.pop() as number;
      const to = ranges.pop() as number;
      const from = ranges.pop() as number;
      const { items, keys } = this;
      const { codes, depth } = this.table;
      for (let at = from; at < to; at++) keys[at] = codes[items[at] * depth + level];
      if (to - from <= fewItems) this.insert(from, to);
      else this.count(from, to);
      this.split(from, to, level);
      done += to - from;
    }
    return ranges.length > 0;
  }

  private insert(from: number, to: number): void {
    const { items, keys } = this;
    for (let at = from + 1; at < to; at++) {
      const item = items[at];
      const key = keys[at];
      let place = at;
      for (; place > from && keys[place - 1] > key; place--) {
        items[place] = items[place - 1];
        keys[place] = keys[place - 1];
      }
      items[place] = item;
      keys[place] = key;
    }
  }

  private count(from: number, to: number): void {
    const { items, keys, spare, starts } = this;
    starts.fill(0);
    for (let at = from; at < to; at++) starts[keys[at]]++;
    for (let code = 0, start = from; code < starts.length; code++) {
      const count = starts[code];
      starts[code] = start;
      start += count;
    }
    for (let at = from; at < to; at++) spare[starts[keys[at]]++] = items[at];
    for (let code = 0, at = from; at < to; code++) {
      for (const end = starts[code]; at < end; at++) {
        items[at] = spare[at];
        keys[at] = code;
      }
    }
  }

  private split(from: number, to: number, level: number): void {
    const { keys, forks, ranges } = this;
    const isLast = level + 1 === this.table.depth;
    for (let start = from, at = from + 1; at <= to; at++) {
      if (at < to && keys[at] === keys[start]) continue;
      if (at < to) forks[at] = level;
      if (at - start > 1 && !isLast) ranges.push(start, at, level + 1);
      start = at;
    }
  }
}
