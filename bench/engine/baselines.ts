// Other ways to decode, on the same runtime and with the same model.

import { BestItems, type ScoredItem } from "../../src/engine/best-items.js";
import { exhaustiveGraph, scoreExhaustively } from "../../src/engine/exhaustive.js";
import { freeSearchGraph } from "../../src/engine/free-search.js";
import type { CodeTable } from "../../src/engine/sort.js";
import { Graph, type Tensor, type Value } from "../../src/tensor/graph.js";
import { matmul, reshape, topK, transpose } from "../../src/tensor/ops.js";
import { Random } from "../../src/tensor/random.js";
import { compile, floatsOf, intsOf, type Session } from "../../src/tensor/session.js";
import { batch, beamWidth, type Shape, type Subject, width } from "./subjects.js";

/** For each request, the IDs that it found. */
export type Decode = () => Promise<number[][][]>;

const requests = [...Array(batch).keys()];

/** One graph, as ours is, with no mask at all. */
export async function unconstrained({ model, feeds }: Subject, shape: Shape): Promise<Decode> {
  const { depth } = shape;
  const graph = new Graph();
  const { nextCode } = model(graph);
  const session = await compile(
    {
      codes: freeSearchGraph(graph, shape, beamWidth, nextCode),
    },
    { embedsMatrices: true },
  );
  return async () => {
    const codes = intsOf((await session.run(feeds)).codes); // [batch, level, beam]
    const levels = [...Array(depth).keys()];
    return requests.map((row) =>
      Array.from({ length: beamWidth }, (_, beam) =>
        levels.map((level) => codes[(row * depth + level) * beamWidth + beam]),
      ),
    );
  };
}

export function filteredAfterwards(decode: Decode, ids: SortedIds): Decode {
  return async () => (await decode()).map((found) => found.filter((id) => ids.has(id)));
}

/** What may follow a prefix, for a search that comes back to JavaScript at each level. */
export interface HostIndex<Node> {
  root: Node;
  eachChild(node: Node, level: number, take: (code: number, child: Node) => void): void;
}

type MapNode = Map<number, MapNode>;

export function trieOfMaps({ codes, depth }: CodeTable): HostIndex<MapNode> {
  const root: MapNode = new Map();
  const leaf: MapNode = new Map();
  for (let start = 0; start < codes.length; start += depth) {
    for (let level = 0, node = root; level < depth; level++) {
      const child = node.get(codes[start + level]) ?? (level + 1 < depth ? new Map() : leaf);
      node.set(codes[start + level], child);
      node = child;
    }
  }
  return {
    root,
    eachChild: (node, _, take) => node.forEach((child, code) => void take(code, child)),
  };
}

/** A node is a range of the sorted IDs, and each child's end is found by binary search. */
export class SortedIds implements HostIndex<[number, number]> {
  readonly root: [number, number];
  private readonly levels: Uint16Array[];

  constructor({ codes, depth }: CodeTable, order: Int32Array) {
    this.root = [0, order.length];
    this.levels = Array.from({ length: depth }, (_, level) =>
      Uint16Array.from(order, (item) => codes[item * depth + level]),
    );
  }

  eachChild(
    [from, to]: [number, number],
    level: number,
    take: (code: number, child: [number, number]) => void,
  ): void {
    for (let start = from; start < to; ) {
      const code = this.levels[level][start];
      const end = this.firstAbove(level, start, to, code);
      take(code, [start, end]);
      start = end;
    }
  }

  has(id: number[]): boolean {
    let [from, to] = this.root;
    return id.every((code, level) => {
      [from, to] = [
        this.firstAbove(level, from, to, code - 1),
        this.firstAbove(level, from, to, code),
      ];
      return from < to;
    });
  }

  private firstAbove(level: number, from: number, to: number, code: number): number {
    const codes = this.levels[level];
    while (from < to) {
      const middle = (from + to) >>> 1;
      if (codes[middle] <= code) from = middle + 1;
      else to = middle;
    }
    return from;
  }
}

/** One run of the model for each level. The history is encoded once, in the first. */
export async function onTheHost<Node>(
  { model, feeds }: Subject,
  { depth, codebookSize }: Shape,
  index: HostIndex<Node>,
): Promise<Decode> {
  const sessions: Session[] = [];
  for (let level = 0; level < depth; level++) {
    const graph = new Graph();
    const { nextCode, outputs } = model(graph, level > 0);
    const prefix = Array.from({ length: level }, (_, at) =>
      graph.input(`code${at}`, "int32", ["batch", beamWidth]),
    );
    sessions.push(
      await compile(
        { ...(level === 0 && outputs), logProbs: nextCode(prefix) },
        { embedsMatrices: true },
      ),
    );
  }
  return async () => {
    let beams = requests.map(() => [{ node: index.root, id: [] as number[], score: 0 }]);
    let known = feeds;
    for (const [level, session] of sessions.entries()) {
      const prefix: Record<string, Tensor> = {};
      for (let at = 0; at < level; at++) {
        const data = Int32Array.from(beams.flat(), ({ id }) => id[at]);
        prefix[`code${at}`] = { data, shape: [batch, beamWidth] };
      }
      const outputs = await session.run({ ...known, ...prefix });
      if (level === 0) known = { ...feeds, ...outputs };
      const logProbs = floatsOf(outputs.logProbs);
      beams = beams.map((own, row) => {
        const best = new BestItems(beamWidth);
        const children: Node[] = [];
        const places: number[] = [];
        for (const [beam, { node, score }] of own.entries()) {
          const start = (row * own.length + beam) * codebookSize;
          index.eachChild(node, level, (code, child) => {
            places.push(beam * codebookSize + code);
            best.offer(children.push(child) - 1, score + logProbs[start + code]);
          });
        }
        return best.best().map(({ item, score }) => {
          const [beam, code] = [
            Math.floor(places[item] / codebookSize),
            places[item] % codebookSize,
          ];
          return { node: children[item], id: [...own[beam].id, code], score };
        });
      });
    }
    return beams.map((own) => own.map(({ id }) => id));
  };
}

/** One product with every item's vector, then the top: the cheapest way to score them all. */
export async function everyVector(
  { model, feeds }: Subject,
  count: number,
): Promise<() => Promise<unknown>> {
  const graph = new Graph();
  const state = reshape(model(graph).outputs?.state as Value, ["batch", width]);
  const scores = transpose(
    matmul(graph.input("vectors", "float32", [count, width]), transpose(state)),
  );
  const session = await compile(
    topK(scores, graph.constant(BigInt64Array.of(BigInt(beamWidth)), [1]), beamWidth),
  );
  const data = new Float32Array(count * width);
  const noise = new Random(3).noise(width * 10_007, 1);
  for (let at = 0; at < data.length; at += noise.length)
    data.set(noise.subarray(0, data.length - at), at);
  return () => session.run({ ...feeds, vectors: { data, shape: [count, width] } });
}

/** The decoder's own score of every ID, each shared prefix once. It serves the first request alone. */
export async function everyId(
  { model, feeds }: Subject,
  table: CodeTable,
  items: Int32Array,
): Promise<() => Promise<ScoredItem[]>> {
  const encoder = await compile({ ...model(new Graph()).outputs });
  const graph = new Graph();
  const session = await compile(exhaustiveGraph(graph, table, model(graph, true).nextCode));
  const levelWeights = Array(table.depth).fill(1);
  return async () => {
    const data = floatsOf((await encoder.run(feeds)).state).slice(0, width);
    const request = { modelFeeds: { state: { data, shape: [1, 1, width] } }, levelWeights };
    const best = new BestItems(beamWidth);
    await scoreExhaustively(session, request, items, table, (item, score) =>
      best.offer(item, score),
    );
    return best.best();
  };
}
