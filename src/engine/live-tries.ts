// A trie per eligible set, built on first use. Until it is regenerated, what changed since is
// carried beside it, so a write never waits for a trie and a request seldom does.

import { setImmediate } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { Bitmap, numbersIn } from "./bitmap.js";
import type { CodeTable } from "./sort.js";
import { subtrieOf } from "./subtrie.js";
import { buildTrie, buildTrieInSteps, type Trie, trieBytes } from "./trie.js";

export interface EligibleItems {
  /** The same for every request with the same filter. */
  key: string;
  /** Never changed once it is handed over. */
  items: Bitmap;
  catalogVersion: number;
}

/** The eligible items are the trie's, less `masked`, and `added`. */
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

/** What a trie was made from, and the former codes of its items that have had new ones since. */
interface Basis {
  eligible: EligibleItems;
  recoded: Map<number, Uint16Array>;
  /** How many of all recodings `recoded` has taken in. */
  position: number;
}

interface Entry extends Basis {
  trie: Trie;
  latest: EligibleItems;
  timer?: NodeJS.Timeout;
  isRegenerating?: boolean;
}

/** Past this many changes, a new trie costs less than carrying them through one request. */
const mostPending = 1024;
const manyPending = 64;
const recodingsKept = 16_384;
const quietDelayMs = 1000;
const allItemsKey = "";
// Below one part in this many, sorting the set is faster than a pass over all items.
const leastShareToCut = 20;

export class LiveTries {
  private readonly entries: LRUCache<string, Entry>;
  /** The latest items whose codes changed, with their former ones. A trie reads it when next used. */
  private recodings: [number, Uint16Array][] = [];
  private position = 0;

  /** `table.codes` is read afresh each time; call `willRecode` before changing an item's. */
  constructor(
    private readonly table: CodeTable,
    /** Items that have codes. Those of the sets that are asked for join them. */
    private known: Bitmap,
    budgetBytes: number,
  ) {
    this.entries = new LRUCache({
      maxSize: budgetBytes,
      // Two bitmaps, and the objects around a small trie's arrays.
      sizeCalculation: ({ trie, eligible }, key) =>
        trieBytes(trie) + 2 * eligible.items.words.byteLength + key.length + 2048,
      dispose: (entry) => clearTimeout(entry.timer),
    });
  }

  view(eligible: EligibleItems): TrieView {
    const entry = this.entryFor(eligible);
    const view: TrieView = { trie: entry.trie, added: [], masked: new Map(entry.recoded) };
    for (const item of numbersIn(entry.eligible.items.new_change(eligible.items))) {
      if (eligible.items.has(item)) view.added.push(item);
      else if (!entry.recoded.has(item)) view.masked.set(item, this.codesOf(item));
    }
    for (const item of entry.recoded.keys()) if (eligible.items.has(item)) view.added.push(item);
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

  willRecode(item: number): void {
    this.position++;
    if (this.recodings.push([item, this.codesOf(item).slice()]) < 2 * recodingsKept) return;
    this.recodings = this.recodings.slice(recodingsKept);
  }

  codesOf(item: number): Uint16Array {
    const { codes, depth } = this.table;
    return codes.subarray(item * depth, (item + 1) * depth);
  }

  clear(): void {
    this.entries.clear();
  }

  private entryFor(eligible: EligibleItems): Entry {
    const entry = this.entries.get(eligible.key);
    const pending =
      entry && this.catchUp(entry) ? countPending(entry, eligible) : Number.POSITIVE_INFINITY;
    if (!entry || pending > mostPending) {
      const built = {
        ...this.build(eligible),
        latest: eligible,
        recoded: new Map(),
        position: this.position,
      };
      this.entries.set(eligible.key, built);
      return built;
    }
    entry.latest = eligible;
    if (pending > manyPending) void this.regenerate(entry);
    else if (pending > 0) entry.timer ??= setTimeout(() => this.regenerate(entry), quietDelayMs);
    return entry;
  }

  /** False if it is too far behind. */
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
  private build(eligible: EligibleItems): { trie: Trie; eligible: EligibleItems } {
    const { items, key } = eligible;
    if (key === allItemsKey || items.size() * leastShareToCut < this.known.size()) {
      return { trie: buildTrie(numbersIn(items), this.table), eligible };
    }
    this.known = this.known.new_union(items);
    const all = this.entryFor({ ...eligible, key: allItemsKey, items: this.known });
    // The rest are not where that trie has them, and start as pending changes.
    const inPlace = items
      .new_intersection(all.eligible.items)
      .difference(new Bitmap(all.recoded.keys()));
    return {
      trie: subtrieOf(all.trie, inPlace, this.table.codebookSize),
      eligible: { ...eligible, items: inPlace },
    };
  }

  private async regenerate(entry: Entry): Promise<void> {
    if (entry.isRegenerating) return;
    entry.isRegenerating = true;
    const basis: Basis = { eligible: entry.latest, recoded: new Map(), position: this.position };
    const { key, items } = basis.eligible;
    // A copy, since items may get new codes between the steps.
    const table = { ...this.table, codes: this.table.codes.slice() };
    await setImmediate();
    const steps = buildTrieInSteps(numbersIn(items), table);
    while (this.entries.peek(key) === entry) {
      const step = steps.next();
      if (step.done) this.entries.set(key, { ...basis, trie: step.value, latest: entry.latest });
      await setImmediate();
    }
  }
}

function countPending({ eligible, recoded }: Basis, now: EligibleItems): number {
  let count = eligible.items.change_size(now.items);
  for (const item of recoded.keys()) if (now.items.has(item)) count++;
  return count;
}
