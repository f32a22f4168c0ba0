// Runs the beam search graph, and reads its outputs.

import { currentDevice } from "../tensor/device.js";
import { Graph, type Tensor, type Value } from "../tensor/graph.js";
import { compile, floatsOf, intsOf, type Session, type SessionOptions } from "../tensor/session.js";
import { beamSearchGraph, layoutOf, type NextCode, type TrieLayout } from "./beam-search.js";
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
  nodes: number[];
  scores: number[];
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

export class Decoder {
  private readonly sessions = new Map<string, Promise<Session>>();
  private readonly residents?: ResidentTries;

  constructor(
    private readonly model: DecoderModel,
    private readonly options: DecoderOptions = {},
  ) {
    const { device = currentDevice(), embedsTries = device === "cuda" } = options;
    if (embedsTries)
      this.residents = new ResidentTries((trie) =>
        this.compile(layoutOf(trie), false, trieFeeds(trie)),
      );
  }

  /** Compiles a graph for each layout now, so that no request has to wait for one. */
  async prepare(layouts: TrieLayout[]): Promise<void> {
    for (const layout of layouts) await this.sessionFor(layout);
  }

  /** Compiles the graph for tries of this layout, once. Few requests weigh their levels. */
  private sessionFor(layout: TrieLayout, isWeighted = false): Promise<Session> {
    const key = `${layout} ${isWeighted}`;
    const session = this.sessions.get(key) ?? this.compile(layout, isWeighted);
    this.sessions.set(key, session);
    return session;
  }

  private compile(
    layout: TrieLayout,
    isWeighted: boolean,
    fixed?: Record<string, Tensor>,
  ): Promise<Session> {
    const graph = new Graph();
    const { nextCode, outputs } = this.model(graph);
    const beams = beamSearchGraph(graph, layout, isWeighted, nextCode);
    return compile({ ...outputs, ...beams }, { ...this.options, fixed });
  }

  /** One run, for a batch of as many requests as `search.deadEdges` has rows. */
  async search(
    modelFeeds: Record<string, Tensor>,
    search: BeamSearch,
  ): Promise<{ found: Found[]; outputs: Record<string, Tensor> }> {
    const isWeighted = search.levelWeights.some((weight) => weight !== 1);
    const resident = isWeighted ? undefined : this.residents?.sessionFor(search.trie);
    const session = resident ?? (await this.sessionFor(layoutOf(search.trie), isWeighted));
    const { feeds, beamCounts } = feedsOf(search, isWeighted);
    const outputs = await session.run(Object.assign(feeds, modelFeeds));
    const found = search.deadEdges.map((_, row) => foundIn(search, beamCounts, outputs, row));
    return { found, outputs };
  }

  async release(): Promise<void> {
    await this.residents?.release();
    for (const session of this.sessions.values()) await (await session).release();
  }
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
  const deadLeaves = new Set(deadEdges[row][last].map(({ edge }) => edge));
  let start = row * outputs.scores.shape[1];
  for (const [level, { offsets, codes }] of levels.entries()) {
    const width = firstWidths?.[level] ?? beamWidth;
    const [nodes, scores]: number[][] = [[], []];
    for (let at = start; at < start + beamCounts[level] && nodes.length < width; at++) {
      if (allScores[at] < leastPossible || (level === last && deadLeaves.has(allNodes[at])))
        continue;
      nodes.push(allNodes[at]);
      scores.push(allScores[at]);
    }
    start += beamCounts[level];
    const isCut = offsets !== undefined && nodes.length === width && width < codes.length;
    // What a level dropped is no better than the last that it kept.
    if (isCut) found.bound = Math.max(found.bound, scores[width - 1]);
    found.beams.push({ nodes, scores, isCut });
  }

  const { nodes: leaves, scores } = found.beams[last];
  leaves.forEach((leaf, beam) => {
    for (let at = startOf(runs, leaf); at < startOf(runs, leaf + 1); at++) {
      found.items.push(items[at]);
      found.scores.push(scores[beam]);
    }
  });
  return found;
}
