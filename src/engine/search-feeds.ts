// What the beam search graph is fed.

import { memoize } from "../memoize.js";
import { type Tensor, vectorOf } from "../tensor/graph.js";
import { indicesBelow } from "../tensor/matrix.js";
import type { DeadEdge } from "./dead-edges.js";
import { impossible } from "./lookup-table.js";
import { startOf, type Trie, type TrieLevel } from "./trie.js";

export interface BeamSearch {
  /** It must hold at least one item. */
  trie: Trie;
  beamWidth: number;
  /** Narrower beam widths for the first levels, none of which may be stored as only children. */
  firstWidths?: readonly number[];
  levelWeights: readonly number[];
  deadEdges: DeadEdge[][][]; // [batch][level]
  /** If true, the scores may leave out the last levels, where those offer no choice. */
  wantsItemsOnly?: boolean;
}

type Feeds = Record<string, Tensor>;

/** What most searches along one trie have in common. */
interface Shared {
  beamWidth: number;
  batch: number;
  /** For a search with no dead edge. */
  feeds: Feeds;
  /** How many candidates that are not padding a level can have, and how many beams it gives. */
  candidateCounts: number[];
  beamCounts: number[];
}

const noNode = -1;

const sharedByTrie = new WeakMap<Trie, Shared>();

/** The shared feeds are the prototype of this search's own, which saves copying them. */
export function feedsOf(
  search: BeamSearch,
  isWeighted: boolean,
): { feeds: Feeds; beamCounts: number[] } {
  const { trie, beamWidth, levelWeights, deadEdges } = search;
  const shared = sharedFor(search);
  const feeds: Feeds = Object.create(shared.feeds);
  const beamCounts = [...shared.beamCounts];
  for (const [at, level] of trie.levels.entries()) {
    if (isWeighted) feeds[`weight${at}`] = vectorOf(Float32Array.of(levelWeights[at]));
    const deadCount = deadEdges.reduce((most, dead) => Math.max(most, dead[at].length), 0);
    if (deadCount === 0) continue;
    if (at + 1 < trie.levels.length) {
      const dead = deadEdges.map((own) => own[at]);
      addDeadEdges(feeds, level, at, dead, deadCount);
    } else {
      // On the last level it is cheaper to keep extra beams, and to drop the dead ones afterwards.
      beamCounts[at] = Math.min(beamWidth + deadCount, shared.candidateCounts[at]);
      addKeeping(feeds, beamCounts, at);
    }
  }
  return { feeds, beamCounts };
}

const lasting = (tensor: Tensor): Tensor => ({ ...tensor, version: 0 });

/** A level must have as many candidates as it keeps, even if some are only padding. */
function addKeeping(feeds: Feeds, beamCounts: number[], at: number): void {
  feeds[`keep${at}`] = vectorOf(BigInt64Array.of(BigInt(beamCounts[at])));
  const leastWidth = Math.ceil(beamCounts[at] / (beamCounts[at - 1] ?? 1));
  feeds[`leastWidth${at}`] = vectorOf(Int32Array.of(leastWidth));
}

function sharedFor(search: BeamSearch): Shared {
  const { trie, beamWidth, firstWidths, deadEdges } = search;
  if (firstWidths) return share(search);
  const known = sharedByTrie.get(trie);
  if (known?.beamWidth === beamWidth && known.batch === deadEdges.length) return known;
  const shared = share(search);
  sharedByTrie.set(trie, shared);
  return shared;
}

function share({ trie, beamWidth, firstWidths, deadEdges }: BeamSearch): Shared {
  const batch = deadEdges.length;
  const feeds = { ...trieFeeds(trie) };
  const shared: Shared = { beamWidth, batch, feeds, candidateCounts: [], beamCounts: [] };
  let beamCount = 1;
  for (const [at, level] of trie.levels.entries()) {
    const { offsets, codes, width, lookupTable } = level;
    const cells =
      beamCount * (lookupTable && offsets ? lookupTable.length / (offsets.length - 1) : width);
    shared.candidateCounts[at] = Math.min(beamCount * width, codes.length);
    beamCount = Math.min(firstWidths?.[at] ?? beamWidth, shared.candidateCounts[at]);
    shared.beamCounts[at] = beamCount;
    if (!offsets) continue;
    feeds[`positions${at}`] = positionsFor(cells);
    addKeeping(feeds, shared.beamCounts, at);
    addDeadEdges(feeds, level, at, Array(batch).fill([]), 0);
  }
  return shared;
}

function addDeadEdges(
  feeds: Feeds,
  { offsets, codes, lookupTable }: TrieLevel,
  at: number,
  deadEdges: DeadEdge[][], // [batch]
  count: number,
): void {
  const shape = [deadEdges.length, 1, count];
  const nodes = new Int32Array(deadEdges.length * count).fill(noNode);
  const slots = new Int32Array(nodes.length);
  deadEdges.forEach((dead, row) => {
    dead.forEach(({ node, edge }, place) => {
      nodes[row * count + place] = node;
      slots[row * count + place] = lookupTable ? codes[edge] : edge - startOf(offsets, node + 1);
    });
  });
  feeds[`deadSlots${at}`] = { data: slots, shape };
  if (at > 0) feeds[`deadNodes${at}`] = { data: nodes, shape };
  else
    feeds.deadCosts0 = {
      data: Float32Array.from(nodes, (node) => (node === noNode ? 0 : impossible)),
      shape,
    };
}

let positions: Tensor = vectorOf(new Int32Array());

/** One array serves every search, and grows to the most candidates that any has had. */
function positionsFor(count: number): Tensor {
  if (positions.data.length < count) positions = lasting(vectorOf(indicesBelow(2 * count)));
  return positions;
}

/** The feeds that stay the same for as long as the trie lives, so a GPU is sent them only once. */
export const trieFeeds = memoize(({ levels }: Trie) => {
  const feeds: Feeds = {};
  for (const [at, level] of levels.entries()) {
    for (const [name, tensor] of Object.entries(levelFeeds(level, at))) {
      feeds[`${name}${at}`] = lasting(tensor);
    }
  }
  return feeds;
});

function levelFeeds({ offsets, codes, width, lookupTable }: TrieLevel, at: number): Feeds {
  if (!offsets) return { codes: vectorOf(codes) };
  if (lookupTable && at === 0) return { rows: vectorOf(lookupTable) };
  const nodeCount = offsets.length - 1;
  if (lookupTable)
    return { rows: { data: lookupTable, shape: [nodeCount, lookupTable.length / nodeCount] } };
  const slots = indicesBelow(width).map((slot) => slot - width);
  return {
    offsets: { data: offsets, shape: [offsets.length, 1] },
    codes: vectorOf(codes),
    slots: vectorOf(slots),
    slotSigns: vectorOf(Float32Array.from(slots, (slot) => slot * -impossible)),
    width: vectorOf(Int32Array.of(width)),
  };
}
