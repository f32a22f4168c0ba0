// What the beam search graph is fed.

import type { Tensor, TensorData } from "../tensor/graph.js";
import { indicesBelow } from "../tensor/matrix.js";
import type { DeadEdge } from "./dead-edges.js";
import { impossible } from "./lookup-table.js";
import { startOf, type Trie, type TrieLevel } from "./trie.js";

export interface BeamSearch {
  /** It must hold at least one item. */
  trie: Trie;
  beamWidth: number;
  /** Fewer beams for the first levels. Each of those must have `offsets`. */
  firstWidths?: readonly number[];
  levelWeights: readonly number[];
  deadEdges: DeadEdge[][][]; // [batch][level]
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

/** The search's own feeds lie over the shared ones, which are their prototype. */
export function feedsOf(
  search: BeamSearch,
  isWeighted: boolean,
): { feeds: Feeds; beamCounts: number[] } {
  const { trie, beamWidth, levelWeights, deadEdges } = search;
  const shared = sharedFor(search);
  const feeds: Feeds = Object.create(shared.feeds);
  const beamCounts = [...shared.beamCounts];
  for (const [at, level] of trie.levels.entries()) {
    if (isWeighted) feeds[`weight${at}`] = vector(Float32Array.of(levelWeights[at]));
    const deadCount = deadEdges.reduce((most, dead) => Math.max(most, dead[at].length), 0);
    if (deadCount === 0) continue;
    if (at + 1 < trie.levels.length) {
      const dead = deadEdges.map((own) => own[at]);
      addDeadEdges(feeds, level, at, dead, deadCount);
    } else {
      // No model reads the last beams, so it is cheaper to take some more than to strike any out.
      beamCounts[at] = Math.min(beamWidth + deadCount, shared.candidateCounts[at]);
      feeds[`keep${at}`] = keeping(beamCounts[at]);
    }
  }
  return { feeds, beamCounts };
}

const vector = (data: TensorData): Tensor => ({ data, shape: [data.length] });

const lasting = (tensor: Tensor): Tensor => ({ ...tensor, version: 0 });

const keeping = (count: number): Tensor => vector(BigInt64Array.of(BigInt(count)));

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
    feeds[`keep${at}`] = keeping(beamCount);
    addDeadEdges(feeds, level, at, Array(batch).fill([]), 0);
  }
  return shared;
}

function addDeadEdges(
  feeds: Feeds,
  { offsets, codes, width, lookupTable }: TrieLevel,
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
      slots[row * count + place] = lookupTable
        ? codes[edge]
        : edge - startOf(offsets, node + 1) + width;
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

let positions = vector(new Int32Array());

/** One array serves every search, and grows to the most candidates that any has had. */
function positionsFor(count: number): Tensor {
  if (positions.data.length < count) positions = lasting(vector(indicesBelow(2 * count)));
  return positions;
}

const feedsOfTries = new WeakMap<Trie, Feeds>();

/** What stays the same for as long as the trie does. */
function trieFeeds(trie: Trie): Feeds {
  const known = feedsOfTries.get(trie);
  if (known) return known;
  const entries = trie.levels.flatMap((level, at) =>
    Object.entries(levelFeeds(level, at)).map(([name, tensor]) => [
      `${name}${at}`,
      lasting(tensor),
    ]),
  );
  const feeds = Object.fromEntries(entries);
  feedsOfTries.set(trie, feeds);
  return feeds;
}

function levelFeeds({ offsets, codes, width, lookupTable }: TrieLevel, at: number): Feeds {
  if (!offsets) return { codes: vector(codes) };
  if (lookupTable && at === 0) return { rows: vector(lookupTable) };
  const nodeCount = offsets.length - 1;
  if (lookupTable)
    return { rows: { data: lookupTable, shape: [nodeCount, lookupTable.length / nodeCount] } };
  return {
    offsets: vector(offsets),
    codes: vector(codes),
    slots: vector(indicesBelow(width).map((slot) => slot - width)),
    width: vector(Int32Array.of(width)),
  };
}
