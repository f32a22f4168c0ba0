// The whole beam search as one graph. The trie is an input, so a new set needs no new graph.

import type { Dim, DType, Graph, Value } from "../tensor/graph.js";
import {
  add,
  cast,
  concat,
  div,
  equal,
  gather,
  gatherElements,
  lookUp,
  max,
  min,
  mul,
  reduceMax,
  reshape,
  scatterAdd,
  sub,
  tail,
  topK,
  unsqueeze,
} from "../tensor/ops.js";
import type { SearchShape } from "./layouts.js";
import { impossible } from "./lookup-table.js";

/**
 * Gives the log-probabilities [batch, beam, code] that follow `prefix`, which has one int32
 * [batch, beam] per earlier level. `parents`, of that shape too, says which beam of the last call
 * each beam grew from, for a model that keeps a cache. It is missing where no beam has moved.
 */
export type NextCode = (prefix: Value[], parents?: Value) => Value;

const largestCode = 2 ** 16 - 1;

interface Beams {
  nodes: Value; // [batch, beam]
  scores: Value; // [batch, beam]
  prefix: Value[]; // [level][batch, beam]
  parents?: Value; // [batch, beam]
}

/**
 * Gives the `nodes` and `scores` of every level's beams, side by side: [batch, level * beam]. Dead
 * leaves are left for the caller to drop.
 */
export function beamSearchGraph(
  graph: Graph,
  { layout, isWeighted, skipsEdges, trimmedLevels = [] }: SearchShape,
  nextCode: NextCode,
): Record<string, Value> {
  const [nodes, scores]: Value[][] = [[], []];
  let beams: Beams | undefined;
  for (const [level, kind] of layout.entries()) {
    const isLast = level === layout.length - 1;
    const step = new Step(
      graph,
      level,
      isWeighted,
      skipsEdges && !isLast,
      trimmedLevels.includes(level),
    );
    // The softmax is over all codes, so an item's score does not depend on the constraint.
    const logProbs = nextCode(beams?.prefix ?? [], beams?.parents);
    beams = beams ? step[kind](beams, logProbs) : step.root(logProbs);
    nodes.push(beams.nodes);
    scores.push(beams.scores);
  }
  return { nodes: concat(nodes, 1), scores: concat(scores, 1) };
}

class Step {
  constructor(
    private readonly graph: Graph,
    private readonly level: number,
    private readonly isWeighted: boolean,
    private readonly skipsEdges: boolean,
    private readonly isTrimmed: boolean,
  ) {}

  /** The first level starts from one beam with no score, so every dead edge applies to it. */
  root(logProbs: Value): Beams {
    const row = this.input("rows", "float32", [logProbs.shape[2]]);
    const shape = ["batch", 1, this.dim("dead")];
    let sums = min(this.weighted(logProbs), row);
    if (this.skipsEdges) {
      const slots = this.input("deadSlots", "int32", shape);
      sums = scatterAdd(sums, slots, this.input("deadCosts", "float32", shape), 2);
    }
    const { values: scores, indices: codes } = this.best(sums);
    return { nodes: edgesIn(gather(row, codes)), scores, prefix: [codes], parents: mul(codes, 0) };
  }

  /**
   * Every beam reads as many edges as the widest node has, ending at its own last edge. The extra
   * ones belong to earlier nodes or wrap around the array, and are marked as padding.
   */
  childList(beams: Beams, logProbs: Value): Beams {
    const offsets = this.input("offsets", "int32", [this.dim("offsets"), 1]);
    const ends = gather(offsets, add(beams.nodes, 1)); // [batch, beam, 1]
    const counts = sub(ends, gather(offsets, beams.nodes));
    const { width, slots, slotSigns } = this.slotsFor(counts);
    const edges = add(ends, slots); // [batch, beam, width]
    const codes = cast(lookUp(this.vector("codes", "uint16"), edges), "int32");
    const signs = add(mul(cast(counts, "float32"), -impossible), slotSigns);
    const { picks, finish } = this.pick(beams, gatherElements(logProbs, codes, 2), signs, width);
    return finish(this.at(edges, picks), this.at(codes, picks, largestCode));
  }

  lookupTable(beams: Beams, logProbs: Value): Beams {
    const size = Number(logProbs.shape[2]);
    const rows = gather(this.input("rows", "float32", [this.dim("nodes"), size]), beams.nodes);
    const { picks, parents, finish } = this.pick(beams, logProbs, rows, size);
    return finish(edgesIn(this.at(rows, picks)), sub(picks, mul(parents, size)));
  }

  /** Each beam has one way on, so none moves. An edge here is dead only if its parent is. */
  onlyChild({ nodes, scores, prefix }: Beams, logProbs: Value): Beams {
    const codes = cast(gather(this.vector("codes", "uint16"), nodes), "int32");
    const own = reshape(gatherElements(logProbs, unsqueeze(codes, 2), 2), nodes.shape);
    return { nodes, scores: add(scores, this.weighted(own)), prefix: [...prefix, codes] };
  }

  /** Slots count back from a node's last edge, which is -1. `slotSigns` are the same, times `-impossible`. */
  private slotsFor(counts: Value): Record<"width" | "slots" | "slotSigns", Value> {
    const slots = this.input("slots", "int32", [this.dim("width")]);
    const slotSigns = this.input("slotSigns", "float32", [this.dim("width")]);
    if (!this.isTrimmed) return { width: this.input("width", "int32", [1]), slots, slotSigns };
    const widest = reduceMax(reshape(counts, [-1]), 0, true);
    const width = max(widest, this.input("leastWidth", "int32", [1]));
    const dim = this.dim("trimmed");
    return { width, slots: tail(slots, width, dim), slotSigns: tail(slotSigns, width, dim) };
  }

  /** Keeps the best of [batch, beam, width] candidates. A negative sign marks one as padding. */
  private pick(
    { nodes, scores, prefix }: Beams,
    logProbs: Value,
    signs: Value,
    width: Value | number,
  ): { picks: Value; parents: Value; finish(nodes: Value, codes: Value): Beams } {
    const sums = add(min(signs, unsqueeze(scores, 2)), this.weighted(logProbs));
    const best = this.best(this.skipsEdges ? this.strikeDead(nodes, sums) : sums);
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

  /**
   * Beams come best first, and no child scores more than its parent, so the runtime's heap meets the
   * winners early and seldom changes afterwards.
   */
  private best(sums: Value): ReturnType<typeof topK> {
    const candidates = reshape(sums, [0, this.dim("candidates")]);
    const keep = this.input("keep", "int64", [1]);
    return topK(candidates, keep, this.dim("beam"), this.vector("positions", "int32"));
  }

  /** Rules out dead edges. It matches them by node, since there are fewer beams than candidates. */
  private strikeDead(nodes: Value, sums: Value): Value {
    const shape = ["batch", 1, this.dim("dead")];
    const hits = equal(unsqueeze(nodes, 2), this.input("deadNodes", "int32", shape));
    const slots = mul(cast(hits, "int32"), this.input("deadSlots", "int32", shape));
    return scatterAdd(sums, slots, mul(cast(hits, "float32"), impossible), 2);
  }

  private weighted(logProbs: Value): Value {
    return this.isWeighted ? mul(logProbs, this.input("weight", "float32", [1])) : logProbs;
  }

  /** Reads [batch, beam, any] by positions that run over its last two axes. */
  private at(values: Value, positions: Value, largest?: number): Value {
    return gatherElements(reshape(values, [0, -1]), positions, 1, largest);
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

/** The edges that cells of a lookup table name. A beam that is only padding gets edge 0. */
function edgesIn(cells: Value): Value {
  return cast(max(cells, 0), "int32");
}
