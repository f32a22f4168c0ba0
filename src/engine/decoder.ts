// Runs the beam search graph: what it is fed, and how its outputs are read.

import { Graph, type Tensor, type TensorData, type Value } from "../tensor/graph.js";
import { indicesBelow } from "../tensor/matrix.js";
import { compile, floatsOf, intsOf, type Session, type SessionOptions } from "../tensor/session.js";
import { beamSearchGraph, type Layout, layoutOf, type NextCode } from "./beam-search.js";
import type { DeadEdge } from "./dead-edges.js";
import { impossible } from "./dense-rows.js";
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

  /** Compiles the graph for tries of this layout, once. Few requests weigh their levels. */
  sessionFor(layout: Layout, isWeighted = false): Promise<Session> {
    const key = `${layout} ${isWeighted}`;
    const known = this.sessions.get(key);
    if (known) return known;
    const graph = new Graph();
    const { nextCode, outputs } = this.model(graph);
    const session = compile(
      { ...outputs, ...beamSearchGraph(graph, layout, isWeighted, nextCode) },
      this.options,
    );
    this.sessions.set(key, session);
    return session;
  }

  /** One run, for a batch of as many requests as `search.deadEdges` has rows. */
  async search(
    modelFeeds: Record<string, Tensor>,
    search: BeamSearch,
  ): Promise<{ found: Found[]; outputs: Record<string, Tensor> }> {
    const isWeighted = search.levelWeights.some((weight) => weight !== 1);
    const session = await this.sessionFor(layoutOf(search.trie), isWeighted);
    const outputs = await session.run(Object.assign(feedsOf(search, isWeighted), modelFeeds));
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

const feedsOfTries = new WeakMap<Trie, Record<string, Tensor>>();

/** What stays the same for as long as the trie does. */
function trieFeeds(trie: Trie): Record<string, Tensor> {
  const known = feedsOfTries.get(trie);
  if (known) return known;
  const entries = trie.levels.flatMap((level, at) =>
    Object.entries(levelFeeds(level)).map(([name, tensor]) => [`${name}${at}`, lasting(tensor)]),
  );
  const feeds = Object.fromEntries(entries);
  feedsOfTries.set(trie, feeds);
  return feeds;
}

function levelFeeds({ offsets, codes, width, dense }: TrieLevel): Record<string, Tensor> {
  if (!offsets) return { codes: vector(codes) };
  const nodeCount = offsets.length - 1;
  if (dense) return { rows: { data: dense, shape: [nodeCount, dense.length / nodeCount] } };
  const slots = indicesBelow(width);
  return {
    offsets: vector(offsets),
    codes: vector(codes),
    slots: vector(slots),
    slotCosts: vector(Float32Array.from(slots, (slot) => slot * -impossible)),
    width: vector(Int32Array.of(width)),
  };
}

function feedsOf(search: BeamSearch, isWeighted: boolean): Record<string, Tensor> {
  const { trie, beamWidth, levelWeights, deadEdges } = search;
  const batch = deadEdges.length;
  const feeds: Record<string, Tensor> = Object.create(trieFeeds(trie));
  feeds.roots = { data: new Int32Array(batch), shape: [batch, 1] };
  let beamCount = 1;
  trie.levels.forEach(({ offsets, codes, width, dense }, at) => {
    if (isWeighted) feeds[`weight${at}`] = vector(Float32Array.of(levelWeights[at]));
    if (!offsets) return;

    feeds[`positions${at}`] = positionsFor(
      beamCount * (dense ? dense.length / (offsets.length - 1) : width),
    );
    beamCount = Math.min(beamWidth, beamCount * width, codes.length);
    feeds[`keep${at}`] = vector(BigInt64Array.of(BigInt(beamCount)));
    const deadCount = Math.max(1, ...deadEdges.map((dead) => dead[at].length));
    const nodes = new Int32Array(batch * deadCount).fill(-1);
    const slots = new Int32Array(batch * deadCount);
    deadEdges.forEach((dead, row) => {
      dead[at].forEach(({ node, edge }, place) => {
        nodes[row * deadCount + place] = node;
        slots[row * deadCount + place] = dense ? codes[edge] : edge - offsets[node];
      });
    });
    feeds[`deadNodes${at}`] = { data: nodes, shape: [batch, 1, deadCount] };
    feeds[`deadSlots${at}`] = { data: slots, shape: [batch, 1, deadCount] };
  });
  return feeds;
}

const leastPossible = impossible / 2;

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
