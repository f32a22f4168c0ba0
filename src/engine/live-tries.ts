// Caches a trie for each set of eligible items. When the set changes, the old trie stays in use
// with a list of the changes until it is rebuilt, so no write waits, and a request seldom does.

import { setImmediate } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { Bitmap, fixedSize, numbersIn } from "./bitmap.js";
import { OneOffs } from "./one-offs.js";
import type { CodeTable } from "./sort.js";
import { subtrieInSteps } from "./subtrie.js";
import { buildTrieInSteps, finish, type Trie, trieBytes } from "./trie.js";

export interface EligibleItems {
  /** The same for every request with the same filter. */
  key: string;
  /** Never changed once it is handed over. */
  items: Bitmap;
  catalogVersion: number;
}

/** A cached trie with the changes since: `masked` items left the set, and `added` joined it. */
export interface TrieView {
  trie: Trie;
  added: number[];
  /** With the codes that each has in this trie. */
  masked: Map<number, Uint16Array>;
}

export interface TrieReport {
  nodesPerLevel: number[];
  sizeBytes: number;
  builtAtVersion: number;
  pendingChanges: number;
}

export interface TrieCacheStats {
  hits: number;
  misses: number;
  sizeBytes: number;
}

export function sumOfStats(all: TrieCacheStats[]): TrieCacheStats {
  const sum = (name: keyof TrieCacheStats): number =>
    all.reduce((total, one) => total + one[name], 0);
  return { hits: sum("hits"), misses: sum("misses"), sizeBytes: sum("sizeBytes") };
}

/** What a trie was made from, and the former codes of its items that have had new ones since. */
interface Basis {
  eligible: EligibleItems;
  recoded: Map<number, Uint16Array>;
  /** How far `recoded` has caught up with the log of items whose codes changed. */
  position: number;
}

interface Built extends Basis {
  trie: Trie;
}

interface Entry extends Built {
  latest: EligibleItems;
  /** How `latest` differs from the trie. Both are reset when the set or an item's codes change. */
  pending?: number;
  view?: TrieView;
  timer?: NodeJS.Timeout;
  regenerating?: Promise<void>;
}

/** Past this many changes, a new trie costs less than carrying them through one request. */
const mostPending = 1024;
const manyPending = 64;
// A larger trie costs more to make, so it waits longer and for more changes. The cost of carrying
// them grows as the square of the wait, so the best wait grows as the root of the size.
const mostItemsUnscaled = 65_536;
const recodingsKept = 16_384;
const quietDelayMs = 1000;
const allItemsKey = "";
// For a set smaller than one twentieth of all items, sorting it beats a pass over them all.
const leastShareToCut = 20;
/** Room for a few tries of the whole catalog. One that found none would be built for every request. */
const leastBytesPerItem = 64;

export class LiveTries {
  private readonly entries: LRUCache<string, Entry>;
  private readonly oneOffs: OneOffs;
  /** The latest items whose codes changed, with their former ones. A trie reads it when next used. */
  private recodings: [number, Uint16Array][] = [];
  private position = 0;
  private readonly counts = { hits: 0, misses: 0 };

  /** `table.codes` is read afresh each time; call `willRecode` before changing an item's. */
  constructor(
    private readonly table: CodeTable,
    /** All items that are known to have codes. It grows as sets with new items are asked for. */
    private known: Bitmap,
    budgetBytes: number,
  ) {
    this.entries = new LRUCache({
      maxSize: Math.max(budgetBytes, leastBytesPerItem * fixedSize(known)),
      // Two bitmaps, and the objects around a small trie's arrays.
      sizeCalculation: ({ trie, eligible }, key) =>
        trieBytes(trie) + 2 * eligible.items.words.byteLength + key.length + 2048,
      dispose: (entry) => clearTimeout(entry.timer),
    });
    this.oneOffs = new OneOffs(this.entries);
  }

  view(eligible: EligibleItems): TrieView {
    const cached = this.entries.peek(eligible.key);
    const entry = this.entryFor(eligible);
    // Counted here, since reports and rebuilds in the background look tries up too.
    this.counts[entry === cached ? "hits" : "misses"]++;
    if (entry.view) return entry.view;
    const view: TrieView = { trie: entry.trie, added: [], masked: new Map(entry.recoded) };
    for (const item of numbersIn(entry.eligible.items.new_change(eligible.items))) {
      if (eligible.items.has(item)) view.added.push(item);
      else if (!entry.recoded.has(item)) view.masked.set(item, this.codesOf(item));
    }
    for (const item of entry.recoded.keys()) if (eligible.items.has(item)) view.added.push(item);
    entry.view = view;
    return view;
  }

  report(eligible: EligibleItems): TrieReport {
    const entry = this.entryFor(eligible);
    return {
      nodesPerLevel: entry.trie.levels.map(({ codes }) => codes.length),
      sizeBytes: trieBytes(entry.trie),
      builtAtVersion: entry.eligible.catalogVersion,
      pendingChanges: countPending(entry, eligible),
    };
  }

  /** The trie of all items, which those of large sets are cut from. */
  whole(): Trie {
    return this.entryFor({ key: allItemsKey, items: this.known, catalogVersion: 0 }).trie;
  }

  willRecode(item: number): void {
    this.position++;
    if (this.recodings.push([item, this.codesOf(item).slice()]) < 2 * recodingsKept) return;
    this.recodings = this.recodings.slice(recodingsKept);
  }

  codesOf(item: number): Uint16Array {
    const { codes, depth } = this.table;
    return codes.subarray(item * depth, (item + 1) * depth);
  }

  get stats(): TrieCacheStats {
    return { ...this.counts, sizeBytes: this.entries.calculatedSize };
  }

  clear(): void {
    this.entries.clear();
  }

  private entryFor(eligible: EligibleItems): Entry {
    const entry = this.entries.get(eligible.key);
    if (eligible.key !== allItemsKey) this.oneOffs.noteUse(eligible.key, entry !== undefined);
    const pending = entry ? this.pendingFor(entry, eligible) : Number.POSITIVE_INFINITY;
    const scale = Math.sqrt(Math.max(1, (entry?.trie.items.length ?? 0) / mostItemsUnscaled));
    if (!entry || pending > mostPending * scale) {
      const built = { ...finish(this.build(eligible)), latest: eligible };
      this.entries.set(eligible.key, built);
      return built;
    }
    if (pending > manyPending * scale) void this.regenerate(entry);
    else if (pending > 0)
      entry.timer ??= setTimeout(() => this.regenerate(entry), quietDelayMs * scale);
    return entry;
  }

  private pendingFor(entry: Entry, eligible: EligibleItems): number {
    if (entry.latest.items !== eligible.items || entry.position !== this.position) {
      entry.pending = undefined;
      entry.view = undefined;
    }
    entry.latest = eligible;
    entry.pending ??= this.catchUp(entry)
      ? countPending(entry, eligible)
      : Number.POSITIVE_INFINITY;
    return entry.pending;
  }

  /** Reads the log of changed codes. False if the entries that it needs are no longer kept. */
  private catchUp(basis: Basis): boolean {
    const { recodings, position } = this;
    const from = recodings.length - (position - basis.position);
    if (from < 0) return false;
    for (const [item, codes] of recodings.slice(from)) {
      if (basis.eligible.items.has(item) && !basis.recoded.has(item))
        basis.recoded.set(item, codes);
    }
    basis.position = position;
    return true;
  }

  /** Sorting a large set takes many requests' time, so it is cut from the trie of all items. */
  private wholeFor(eligible: EligibleItems, mayPause: boolean): Entry | undefined {
    const { items, key } = eligible;
    if (key === allItemsKey || fixedSize(items) * leastShareToCut < fixedSize(this.known)) {
      return undefined;
    }
    // Building the trie of all items here would block requests, while sorting the set can pause.
    if (mayPause && !this.entries.has(allItemsKey)) return undefined;
    if (items.difference_size(this.known) > 0) this.known = this.known.new_union(items);
    return this.entryFor({ ...eligible, key: allItemsKey, items: this.known });
  }

  private *build(eligible: EligibleItems, mayPause = false): Generator<void, Built> {
    const { items } = eligible;
    const { codes, depth, codebookSize, firstCodebookSize } = this.table;
    const basis = { eligible, recoded: new Map(), position: this.position };
    const whole = this.wholeFor(eligible, mayPause);
    if (!whole) {
      // A copy, since items may get new codes between the steps.
      const table = {
        codes: mayPause ? codes.slice() : codes,
        depth,
        codebookSize,
        firstCodebookSize,
      };
      return { ...basis, trie: yield* buildTrieInSteps(numbersIn(items), table) };
    }
    // Items that the whole trie lacks, or has under old codes, start out as pending changes.
    const inPlace = items
      .new_intersection(whole.eligible.items)
      .difference(new Bitmap(whole.recoded.keys()));
    const trie = yield* subtrieInSteps(whole.trie, inPlace, this.table);
    return { ...basis, trie, eligible: { ...eligible, items: inPlace } };
  }

  private regenerate(entry: Entry): Promise<void> {
    entry.regenerating ??= this.replace(entry);
    return entry.regenerating;
  }

  private async replace(entry: Entry): Promise<void> {
    const { key } = entry.eligible;
    const isWanted = (): boolean => this.entries.peek(key) === entry;
    await setImmediate();
    const whole = isWanted() ? this.wholeFor(entry.latest, true) : undefined;
    // The trie of all items is brought up to date first, since this one is cut from it.
    if (whole?.pending) await this.regenerate(whole);
    if (!isWanted()) return;
    const steps = this.build(entry.latest, true);
    while (isWanted()) {
      const step = steps.next();
      if (step.done) this.entries.set(key, { ...step.value, latest: entry.latest });
      await setImmediate();
    }
  }
}

function countPending({ eligible, recoded }: Basis, now: EligibleItems): number {
  let count = eligible.items.change_size(now.items);
  for (const item of recoded.keys()) if (now.items.has(item)) count++;
  return count;
}
