// The whole beam search as one graph. The trie is an input, so one graph serves every set.

import type { Graph, Tensor, Value } from "../tensor/graph.js";
import {
  add,
  cast,
  div,
  equal,
  gather,
  gatherElements,
  less,
  max,
  min,
  mul,
  reduceMax,
  reshape,
  scatterAdd,
  topK,
  unsqueeze,
  where,
} from "../tensor/ops.js";
import { floatsOf, intsOf } from "../tensor/session.js";
import type { DeadEdge } from "./dead-edges.js";
import type { Trie } from "./trie.js";

/** From one int32 [batch, beam] per earlier level to log-probabilities [batch, beam, code]. */
export type NextCode = (prefix: Value[]) => Value;

export interface BeamSearch {
  /** It must hold at least one item. */
  trie: Trie;
  beamWidth: number;
  levelWeights: readonly number[];
  deadEdges: DeadEdge[][][]; // [batch][level]
}

interface Beams {
  nodes: Value; // [batch, beam]
  scores: Value; // [batch, beam]
  prefix: Value[]; // [level][batch, beam]
}

// Not minus infinity, which WebGPU shaders need not support.
const impossible = -1e30;
const leastPossible = impossible / 2;

export function beamSearchGraph(
  graph: Graph,
  depth: number,
  nextCode: NextCode,
): { leaves: Value; scores: Value } {
  const roots = graph.input("roots", "int32", ["batch", 1]);
  let beams: Beams = { nodes: roots, scores: cast(roots, "float32"), prefix: [] };
  for (let level = 0; level < depth; level++) beams = advance(graph, level, beams, nextCode);
  return { leaves: beams.nodes, scores: beams.scores };
}

function advance(graph: Graph, level: number, beams: Beams, nextCode: NextCode): Beams {
  const offsets = graph.input(`offsets${level}`, "int32", [`offsets${level}`]);
  const codes = graph.input(`codes${level}`, "int32", [`edges${level}`]);
  const slots = graph.input(`slots${level}`, "int32", [`width${level}`]);
  const width = graph.input(`width${level}`, "int32", [1]);
  const weight = graph.input(`weight${level}`, "float32", [1]);
  const keep = graph.input(`keep${level}`, "int64", [1]);
  const flatten = (x: Value): Value => reshape(x, ["batch", `candidates${level}`]);

  // Every beam reads as many children as the widest node has; the surplus repeats its last one.
  const first = unsqueeze(gather(offsets, beams.nodes), 2);
  const end = unsqueeze(gather(offsets, add(beams.nodes, 1)), 2);
  const wanted = add(first, slots); // [batch, beam, width]
  const edges = min(wanted, add(end, -1));
  const childCodes = gather(codes, edges);

  // The softmax is over all codes, so an item's score does not depend on the constraint.
  const logProbs = gatherElements(nextCode(beams.prefix), childCodes, 2);
  const sums = add(unsqueeze(beams.scores, 2), mul(logProbs, weight));
  const candidates = flatten(where(less(wanted, end), sums, impossible));

  const best = topK(strikeDead(graph, level, beams, candidates), keep, `beam${level}`);
  const parents = div(best.indices, width);
  return {
    nodes: gatherElements(flatten(edges), best.indices, 1),
    scores: best.values,
    prefix: [
      ...beams.prefix.map((earlier) => gatherElements(earlier, parents, 1)),
      gatherElements(flatten(childCodes), best.indices, 1),
    ],
  };
}

/** Looks for each dead edge's node among the beams, which costs far less than among candidates. */
function strikeDead(graph: Graph, level: number, beams: Beams, candidates: Value): Value {
  const deadNodes = graph.input(`deadNodes${level}`, "int32", ["batch", `dead${level}`]);
  const deadSlots = graph.input(`deadSlots${level}`, "int32", ["batch", `dead${level}`]);
  const starts = graph.input(`starts${level}`, "int32", [beams.nodes.shape[1]]);

  // A beam that only pads may stand on the same node as a real one.
  const realNodes = where(less(leastPossible, beams.scores), beams.nodes, -2);
  const matches = equal(unsqueeze(deadNodes, 2), unsqueeze(realNodes, 1)); // [batch, dead, beam]
  const start = reduceMax(where(matches, starts, -1), 2);
  const penalty = where(less(start, 0), 0, impossible);
  return scatterAdd(candidates, add(max(start, 0), deadSlots), penalty, 1);
}

export function beamSearchFeeds(search: BeamSearch): Record<string, Tensor> {
  const { trie, beamWidth, levelWeights, deadEdges } = search;
  const batch = deadEdges.length;
  const feeds: Record<string, Tensor> = {
    roots: { data: new Int32Array(batch), shape: [batch, 1] },
  };
  let beamCount = 1;
  trie.levels.forEach(({ offsets, codes, width }, level) => {
    const deadCount = Math.max(1, ...deadEdges.map((dead) => dead[level].length));
    const deadNodes = new Int32Array(batch * deadCount).fill(-1);
    const deadSlots = new Int32Array(batch * deadCount);
    deadEdges.forEach((dead, row) => {
      dead[level].forEach(({ node, slot }, at) => {
        deadNodes[row * deadCount + at] = node;
        deadSlots[row * deadCount + at] = slot;
      });
    });
    const starts = new Int32Array(beamCount).map((_, beam) => beam * width);
    beamCount = Math.min(beamWidth, beamCount * width, codes.length);
    const vectors = {
      offsets,
      codes,
      starts,
      slots: new Int32Array(width).map((_, slot) => slot),
      width: Int32Array.of(width),
      weight: Float32Array.of(levelWeights[level]),
      keep: BigInt64Array.of(BigInt(beamCount)),
    };
    for (const [name, data] of Object.entries(vectors)) {
      feeds[`${name}${level}`] = { data, shape: [data.length] };
    }
    feeds[`deadNodes${level}`] = { data: deadNodes, shape: [batch, deadCount] };
    feeds[`deadSlots${level}`] = { data: deadSlots, shape: [batch, deadCount] };
  });
  return feeds;
}

/** The items in one request's leaves, best leaf first. A live leaf may still hold masked items. */
export function itemsFound(
  { runs, items }: Trie,
  outputs: Record<string, Tensor>,
  row: number,
): { items: number[]; scores: number[] } {
  const [leaves, scores] = [intsOf(outputs.leaves), floatsOf(outputs.scores)];
  const beamCount = outputs.leaves.shape[1];
  const found = { items: [] as number[], scores: [] as number[] };
  for (let at = row * beamCount; at < (row + 1) * beamCount && scores[at] > leastPossible; at++) {
    for (let position = runs[leaves[at]]; position < runs[leaves[at] + 1]; position++) {
      found.items.push(items[position]);
      found.scores.push(scores[at]);
    }
  }
  return found;
}
