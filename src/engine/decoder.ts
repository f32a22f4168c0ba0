// Runs the beam search graph: what it is fed, and how its outputs are read.

import { Graph, type Tensor, type TensorData, type Value } from "../tensor/graph.js";
import { indicesBelow } from "../tensor/matrix.js";
import { compile, floatsOf, intsOf, type Session, type SessionOptions } from "../tensor/session.js";
import {
  beamSearchGraph,
  impossible,
  type Layout,
  layoutOf,
  type NextCode,
} from "./beam-search.js";
import type { DeadEdge } from "./dead-edges.js";
import { groupSize } from "./dense-rows.js";
import { startOf, type Trie, type TrieLevel } from "./trie.js";

/** Writes a model into a graph. `outputs` are whatever else it wants back from a run. */
export type DecoderModel = (graph: Graph) => {
  nextCode: NextCode;
  outputs?: Record<string, Value>;
};

export interface BeamSearch {
  /** It must hold at least one item. */
  trie: Trie;
  beamWidth: number;
  levelWeights: readonly number[];
  deadEdges: DeadEdge[][][]; // [batch][level]
}

/** The items of one request's leaves. A live leaf may still hold masked items. */
export interface Found {
  items: number[];
  scores: number[];
  /** No item that the search left out scores more, since a score only falls as its prefix grows. */
  bound: number;
}

export class Decoder {
  private readonly sessions = new Map<string, Promise<Session>>();

  constructor(
    private readonly model: DecoderModel,
    private readonly options?: SessionOptions,
  ) {}

  /** Compiles the graph for tries of this layout, once. */
  sessionFor(layout: Layout): Promise<Session> {
    const known = this.sessions.get(layout.join());
    if (known) return known;
    const graph = new Graph();
    const { nextCode, outputs } = this.model(graph);
    const session = compile(
      { ...outputs, ...beamSearchGraph(graph, layout, nextCode) },
      this.options,
    );
    this.sessions.set(layout.join(), session);
    return session;
  }

  /** One run, for a batch of as many requests as `search.deadEdges` has rows. */
  async search(
    modelFeeds: Record<string, Tensor>,
    search: BeamSearch,
  ): Promise<{ found: Found[]; outputs: Record<string, Tensor> }> {
    const session = await this.sessionFor(layoutOf(search.trie));
    const outputs = await session.run({ ...modelFeeds, ...feedsOf(search) });
    return { found: search.deadEdges.map((_, row) => foundIn(search.trie, outputs, row)), outputs };
  }

  async release(): Promise<void> {
    for (const session of this.sessions.values()) await (await session).release();
  }
}

const vector = (data: TensorData): Tensor => ({ data, shape: [data.length] });

const lasting = (tensor: Tensor): Tensor => ({ ...tensor, version: 0 });

let positions = vector(new Int32Array());

/** One array serves every search, and grows to the most candidates that any has had. */
function positionsFor(count: number): Tensor {
  if (positions.data.length < count) positions = lasting(vector(indicesBelow(2 * count)));
  return positions;
}

const levelFeeds = new WeakMap<TrieLevel, Record<string, Tensor>>();

/** What stays the same for as long as the trie does. */
function trieFeeds(level: TrieLevel): Record<string, Tensor> {
  const { offsets, codes, width, dense } = level;
  if (!offsets) return { codes: vector(codes) };
  if (dense) {
    const shape = [offsets.length - 1, dense.bits.length / (offsets.length - 1)];
    return {
      bits: { data: dense.bits, shape },
      starts: { data: dense.starts, shape },
      lastEdge: vector(Int32Array.of(codes.length - 1)),
      width: vector(Int32Array.of(shape[1] * groupSize)),
    };
  }
  const slots = new Int32Array(width).map((_, slot) => slot);
  return {
    offsets: vector(offsets),
    codes: vector(codes),
    slots: vector(slots),
    slotCosts: vector(Float32Array.from(slots, (slot) => slot * -impossible)),
    width: vector(Int32Array.of(width)),
  };
}

function lastingFeeds(level: TrieLevel): Record<string, Tensor> {
  const known = levelFeeds.get(level);
  if (known) return known;
  const entries = Object.entries(trieFeeds(level)).map(([name, tensor]) => [name, lasting(tensor)]);
  const feeds = Object.fromEntries(entries);
  levelFeeds.set(level, feeds);
  return feeds;
}

function feedsOf({ trie, beamWidth, levelWeights, deadEdges }: BeamSearch): Record<string, Tensor> {
  const batch = deadEdges.length;
  const feeds: Record<string, Tensor> = {
    roots: { data: new Int32Array(batch), shape: [batch, 1] },
  };
  let beamCount = 1;
  trie.levels.forEach((level, at) => {
    const own = lastingFeeds(level);
    for (const name in own) feeds[`${name}${at}`] = own[name];
    feeds[`weight${at}`] = vector(Float32Array.of(levelWeights[at]));
    if (!level.offsets) return;

    feeds[`positions${at}`] = positionsFor(beamCount * intsOf(own.width)[0]);
    beamCount = Math.min(beamWidth, beamCount * level.width, level.codes.length);
    feeds[`keep${at}`] = vector(BigInt64Array.of(BigInt(beamCount)));
    const deadCount = Math.max(1, ...deadEdges.map((dead) => dead[at].length));
    const nodes = new Int32Array(batch * deadCount).fill(-1);
    const slots = new Int32Array(batch * deadCount);
    deadEdges.forEach((dead, row) => {
      dead[at].forEach(({ node, edge }, place) => {
        nodes[row * deadCount + place] = node;
        slots[row * deadCount + place] = level.dense
          ? level.codes[edge]
          : edge - startOf(level.offsets, node);
      });
    });
    feeds[`deadNodes${at}`] = { data: nodes, shape: [batch, 1, deadCount] };
    feeds[`deadSlots${at}`] = { data: slots, shape: [batch, 1, deadCount] };
  });
  return feeds;
}

// A score that has met `impossible` is at most half of it.
const leastPossible = impossible / 4;

function foundIn(
  { levels, runs, items }: Trie,
  outputs: Record<string, Tensor>,
  row: number,
): Found {
  const scoresOf = (level: number): Float32Array => {
    const scores = outputs[`scores${level}`];
    return floatsOf(scores).subarray(row * scores.shape[1], (row + 1) * scores.shape[1]);
  };
  const found: Found = { items: [], scores: [], bound: -Infinity };
  levels.forEach(({ offsets, codes }, level) => {
    // What a level dropped is no better than the last that it kept.
    const kept = scoresOf(level);
    const floor = kept[kept.length - 1];
    const mayHaveDropped = offsets && kept.length < codes.length && floor > leastPossible;
    if (mayHaveDropped) found.bound = Math.max(found.bound, floor);
  });

  const scores = scoresOf(levels.length - 1);
  const leaves = intsOf(outputs.leaves).subarray(row * scores.length);
  for (let beam = 0; beam < scores.length; beam++) {
    if (scores[beam] < leastPossible) continue;
    for (let at = startOf(runs, leaves[beam]); at < startOf(runs, leaves[beam] + 1); at++) {
      found.items.push(items[at]);
      found.scores.push(scores[beam]);
    }
  }
  return found;
}
