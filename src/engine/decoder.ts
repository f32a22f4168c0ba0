// Runs the beam search graph, and reads its outputs.

import { uniqBy } from "es-toolkit/array";
import { currentDevice } from "../tensor/device.js";
import { Graph, type Tensor, type Value } from "../tensor/graph.js";
import { compile, floatsOf, intsOf, type Session, type SessionOptions } from "../tensor/session.js";
import { beamSearchGraph, type NextCode } from "./beam-search.js";
import type { DeadEdge } from "./dead-edges.js";
import { fits, fitted, generalShape, type SearchShape, usualShape } from "./layouts.js";
import { impossible } from "./lookup-table.js";
import { ResidentTries } from "./resident-tries.js";
import { type BeamSearch, feedsOf, trieFeeds } from "./search-feeds.js";
import { startOf } from "./trie.js";

/** Writes a model into a graph. `outputs` are whatever else it wants back from a run. */
export type DecoderModel = (graph: Graph) => {
  nextCode: NextCode;
  outputs?: Record<string, Value>;
};

/** The prefixes that a search kept on one level, without the dead ones. */
export interface LevelBeams {
  nodes: Int32Array;
  scores: Float32Array;
  /** Whether the level may have had more candidates than beams. If so, the best come first. */
  isCut: boolean;
}

/** The items that one request found. Masked ones remain if they share an ID with an allowed one. */
export interface Found {
  items: number[];
  scores: number[];
  /** No item that the search left out scores more, since a score only falls as its prefix grows. */
  bound: number;
  beams: LevelBeams[]; // [level]
}

export interface DecoderOptions extends SessionOptions {
  /** Whether a trie in steady use becomes part of a session. The default is true on CUDA. */
  embedsTries?: boolean;
}

interface Compiled {
  shape: SearchShape;
  session: Session;
}

export class Decoder {
  private readonly graphs: Compiled[] = [];
  private readonly residents?: ResidentTries;

  private constructor(
    private readonly model: DecoderModel,
    private readonly options: DecoderOptions,
  ) {
    const { device = currentDevice(), embedsTries = device === "cuda" } = options;
    if (embedsTries)
      this.residents = new ResidentTries((trie) =>
        this.compile(usualShape(trie), { fixed: trieFeeds(trie), compilesAside: true }),
      );
  }

  /** A search runs on the first of `shapes` that can do it, or else on a general graph. */
  static async compile(
    model: DecoderModel,
    depth: number,
    shapes: SearchShape[],
    options: DecoderOptions = {},
  ): Promise<Decoder> {
    const decoder = new Decoder(model, options);
    for (const shape of uniqBy([...shapes, generalShape(depth)], (one) => JSON.stringify(one)))
      decoder.graphs.push({ shape, session: await decoder.compile(shape) });
    return decoder;
  }

  private compile(shape: SearchShape, more?: SessionOptions): Promise<Session> {
    const graph = new Graph();
    const { nextCode, outputs } = this.model(graph);
    const beams = beamSearchGraph(graph, shape, nextCode);
    return compile({ ...outputs, ...beams }, { ...this.options, ...more });
  }

  /** One run, for a batch of as many requests as `asked.deadEdges` has rows. */
  async search(
    modelFeeds: Record<string, Tensor>,
    asked: BeamSearch,
  ): Promise<{ found: Found[]; outputs: Record<string, Tensor> }> {
    const { shape, session } = this.graphs.find((one) => canRun(one.shape, asked)) as Compiled;
    const search = { ...asked, trie: fitted(asked.trie, shape.layout) };
    const resident = isWeighted(search) ? undefined : this.residents?.sessionFor(search.trie);
    const { feeds, beamCounts } = feedsOf(search, shape.isWeighted);
    const outputs = await (resident ?? session).run(Object.assign(feeds, modelFeeds));
    const found = search.deadEdges.map((_, row) => foundIn(search, beamCounts, outputs, row));
    return { found, outputs };
  }

  async release(): Promise<void> {
    await this.residents?.release();
    for (const { session } of this.graphs) await session.release();
  }
}

function isWeighted({ levelWeights }: BeamSearch): boolean {
  return levelWeights.some((weight) => weight !== 1);
}

function canRun(shape: SearchShape, search: BeamSearch): boolean {
  const { trie, deadEdges, wantsItemsOnly } = search;
  const last = shape.layout.length - 1;
  if (last + 1 < trie.levels.length && !wantsItemsOnly) return false;
  if (!shape.isWeighted && isWeighted(search)) return false;
  const hasDeadEdges = (own: DeadEdge[][]): boolean =>
    own.some((dead, level) => level < last && dead.length > 0);
  return (shape.skipsEdges || !deadEdges.some(hasDeadEdges)) && fits(trie, shape.layout);
}

const leastPossible = impossible / 2;

function foundIn(
  { trie: { levels, runs, items }, beamWidth, firstWidths, deadEdges }: BeamSearch,
  beamCounts: number[],
  outputs: Record<string, Tensor>,
  row: number,
): Found {
  const [allNodes, allScores] = [intsOf(outputs.nodes), floatsOf(outputs.scores)];
  const found: Found = { items: [], scores: [], bound: -Infinity, beams: [] };
  const last = levels.length - 1;
  let start = row * outputs.scores.shape[1];
  for (const [level, { offsets, codes }] of levels.entries()) {
    const width = firstWidths?.[level] ?? beamWidth;
    // Beams that are only padding, or dead above the last level, come after all the others.
    let end = start + beamCounts[level];
    while (end > start && allScores[end - 1] < leastPossible) end--;
    let [nodes, scores] = [allNodes.subarray(start, end), allScores.subarray(start, end)];
    start += beamCounts[level];
    if (level === last && deadEdges[row][last].length > 0) {
      const dead = new Set(deadEdges[row][last].map(({ edge }) => edge));
      scores = scores.filter((_, beam) => !dead.has(nodes[beam]));
      nodes = nodes.filter((node) => !dead.has(node));
    }
    if (nodes.length > width)
      [nodes, scores] = [nodes.subarray(0, width), scores.subarray(0, width)];
    const isCut = offsets !== undefined && nodes.length === width && width < codes.length;
    // What a level dropped is no better than the last that it kept.
    if (isCut) found.bound = Math.max(found.bound, scores[width - 1]);
    found.beams.push({ nodes, scores, isCut });
  }

  const { nodes: leaves, scores } = found.beams[last];
  for (let beam = 0; beam < leaves.length; beam++) {
    for (let at = startOf(runs, leaves[beam]); at < startOf(runs, leaves[beam] + 1); at++) {
      found.items.push(items[at]);
      found.scores.push(scores[beam]);
    }
  }
  return found;
}
