// The whole beam search as one graph. The trie is an input, so a new set needs no new graph.

import type { Dim, DType, Graph, Value } from "../tensor/graph.js";
import {
  add,
  cast,
  div,
  equal,
  gather,
  gatherElements,
  lookUp,
  max,
  min,
  mul,
  reshape,
  scatterAdd,
  sub,
  topK,
  unsqueeze,
} from "../tensor/ops.js";
import { impossible } from "./dense-rows.js";
import type { Trie } from "./trie.js";

/**
 * Gives the log-probabilities [batch, beam, code] that follow `prefix`, which has one int32
 * [batch, beam] per earlier level. `parents`, of that shape too, says which beam of the last call
 * each beam grew from, for a model that keeps a cache. It is missing where no beam has moved.
 */
export type NextCode = (prefix: Value[], parents?: Value) => Value;

/** How each level of a trie is stored. */
export type Layout = ("sparse" | "dense" | "single")[];

export function layoutOf({ levels }: Trie): Layout {
  return levels.map(({ offsets, dense }) => (dense && "dense") || (offsets ? "sparse" : "single"));
}

const largestCode = 2 ** 16 - 1;

interface Beams {
  nodes: Value; // [batch, beam]
  scores: Value; // [batch, beam]
  prefix: Value[]; // [level][batch, beam]
  parents?: Value; // [batch, beam]
}

/** Gives the last level's `leaves`, and each level's `scores0`, `scores1` and so on. */
export function beamSearchGraph(
  graph: Graph,
  layout: Layout,
  isWeighted: boolean,
  nextCode: NextCode,
): Record<string, Value> {
  const roots = graph.input("roots", "int32", ["batch", 1]);
  let beams: Beams = { nodes: roots, scores: cast(roots, "float32"), prefix: [] };
  const outputs: Record<string, Value> = {};
  for (const [level, kind] of layout.entries()) {
    // The softmax is over all codes, so an item's score does not depend on the constraint.
    beams = new Step(graph, level, beams, isWeighted)[kind](nextCode(beams.prefix, beams.parents));
    outputs[`scores${level}`] = beams.scores;
  }
  return { ...outputs, leaves: beams.nodes };
}

class Step {
  constructor(
    private readonly graph: Graph,
    private readonly level: number,
    private readonly beams: Beams,
    private readonly isWeighted: boolean,
  ) {}

  /** Every beam reads as many children as the widest node has; the surplus repeats its last one. */
  sparse(logProbs: Value): Beams {
    const offsets = this.vector("offsets", "int32");
    const slots = this.input("slots", "int32", [this.dim("width")]);
    const nodes = unsqueeze(this.beams.nodes, 2);
    const first = gather(offsets, nodes);
    const last = sub(gather(offsets, add(nodes, 1)), 1);
    const edges = min(add(first, slots), last); // [batch, beam, width]
    const codes = cast(lookUp(this.vector("codes", "uint16"), edges), "int32");

    // Zero for the last child, and impossible or less past it.
    const room = mul(cast(sub(last, first), "float32"), -impossible);
    const signs = sub(room, this.input("slotCosts", "float32", slots.shape));
    const { picks, finish } = this.pick(
      gatherElements(logProbs, codes, 2),
      signs,
      this.input("width", "int32", [1]),
    );
    return finish(this.at(edges, picks), this.at(codes, picks, largestCode));
  }

  dense(logProbs: Value): Beams {
    const size = Number(logProbs.shape[2]);
    const rows = gather(this.input("rows", "float32", [this.dim("nodes"), size]), this.beams.nodes);
    const { picks, parents, finish } = this.pick(logProbs, rows, size);
    // A beam that only pads has no edge, and stands on the first.
    return finish(cast(max(this.at(rows, picks), 0), "int32"), sub(picks, mul(parents, size)));
  }

  /** With no choice to make, beams stay in their places. No edge here is dead unless its parent is. */
  single(logProbs: Value): Beams {
    const { nodes, scores, prefix } = this.beams;
    const codes = cast(gather(this.vector("codes", "uint16"), nodes), "int32");
    const own = reshape(gatherElements(logProbs, unsqueeze(codes, 2), 2), nodes.shape);
    return { nodes, scores: add(scores, this.weighted(own)), prefix: [...prefix, codes] };
  }

  /** Takes the best of [batch, beam, width] candidates, of which those with a negative sign pad. */
  private pick(
    logProbs: Value,
    signs: Value,
    width: Value | number,
  ): { picks: Value; parents: Value; finish(nodes: Value, codes: Value): Beams } {
    const { scores, prefix } = this.beams;
    const sums = add(min(signs, unsqueeze(scores, 2)), this.weighted(logProbs));
    const candidates = reshape(this.strikeDead(sums), ["batch", this.dim("candidates")]);
    const keep = this.input("keep", "int64", [1]);
    const best = topK(candidates, keep, this.dim("beam"), this.vector("positions", "int32"));
    const parents = div(best.indices, width);
    const moved = prefix.map((earlier) => gatherElements(earlier, parents, 1, largestCode));
    return {
      picks: best.indices,
      parents,
      finish: (nodes, codes) => ({
        nodes,
        scores: best.values,
        prefix: [...moved, codes],
        parents,
      }),
    };
  }

  /** Compares each dead edge's node with the beams, which are far fewer than the candidates. */
  private strikeDead(sums: Value): Value {
    const shape = ["batch", 1, this.dim("dead")];
    const hits = equal(unsqueeze(this.beams.nodes, 2), this.input("deadNodes", "int32", shape));
    const slots = mul(cast(hits, "int32"), this.input("deadSlots", "int32", shape));
    return scatterAdd(sums, slots, mul(cast(hits, "float32"), impossible), 2);
  }

  private weighted(logProbs: Value): Value {
    return this.isWeighted ? mul(logProbs, this.input("weight", "float32", [1])) : logProbs;
  }

  /** Reads [batch, beam, any] by positions that run over its last two axes. */
  private at(values: Value, positions: Value, largest?: number): Value {
    return gatherElements(reshape(values, ["batch", -1]), positions, 1, largest);
  }

  private vector(name: string, dtype: DType): Value {
    return this.input(name, dtype, [this.dim(name)]);
  }

  private input(name: string, dtype: DType, shape: readonly Dim[]): Value {
    return this.graph.input(`${name}${this.level}`, dtype, shape);
  }

  private dim(name: string): string {
    return `${name}${this.level}`;
  }
}
