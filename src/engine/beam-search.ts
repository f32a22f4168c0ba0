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
  reshape,
  scatterAdd,
  sub,
  topK,
  unsqueeze,
} from "../tensor/ops.js";
import { impossible } from "./lookup-table.js";
import { type CodeTable, codeCountAt } from "./sort.js";
import { defaultLeastToCompact, type Trie } from "./trie.js";

/**
 * Gives the log-probabilities [batch, beam, code] that follow `prefix`, which has one int32
 * [batch, beam] per earlier level. `parents`, of that shape too, says which beam of the last call
 * each beam grew from, for a model that keeps a cache. It is missing where no beam has moved.
 */
export type NextCode = (prefix: Value[], parents?: Value) => Value;

/** How each level of a trie is stored (see `TrieLevel`). Each layout needs a graph of its own. */
export type TrieLayout = ("childList" | "lookupTable" | "onlyChild")[];

export function layoutOf({ levels }: Trie): TrieLayout {
  return levels.map(({ offsets, lookupTable }) => {
    if (lookupTable) return "lookupTable";
    return offsets ? "childList" : "onlyChild";
  });
}

/** The layout of every small trie. */
export function plainLayout(depth: number): TrieLayout {
  return Array(depth).fill("childList").with(0, "lookupTable");
}

/** The layouts to compile ahead. Their number doubles with each level, so long IDs get just one. */
export function possibleLayouts(table: CodeTable): TrieLayout[] {
  const { codes, depth, codebookSize } = table;
  if (depth > 4 || codes.length / depth < defaultLeastToCompact) return [plainLayout(depth)];
  let layouts: TrieLayout[] = [["lookupTable"]];
  for (let level = 1; level < depth; level++) {
    layouts = layouts.flatMap((above): TrieLayout[] => {
      const kinds: TrieLayout = above.includes("onlyChild") ? [] : ["childList", "lookupTable"];
      // Only children need about a node for each item, which the first levels have no room for.
      if (codeCountAt(table, 0) * codebookSize ** (level - 1) >= defaultLeastToCompact)
        kinds.push("onlyChild");
      return kinds.map((kind) => [...above, kind]);
    });
  }
  return layouts;
}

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
  layout: TrieLayout,
  isWeighted: boolean,
  nextCode: NextCode,
): Record<string, Value> {
  const [nodes, scores]: Value[][] = [[], []];
  let beams: Beams | undefined;
  for (const [level, kind] of layout.entries()) {
    const isLast = level === layout.length - 1;
    const step = new Step(graph, level, isWeighted, isLast);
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
    private readonly isLast: boolean,
  ) {}

  /** The first level starts from one beam with no score, so every dead edge applies to it. */
  root(logProbs: Value): Beams {
    const row = this.input("rows", "float32", [logProbs.shape[2]]);
    const shape = ["batch", 1, this.dim("dead")];
    let sums = min(this.weighted(logProbs), row);
    if (!this.isLast) {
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
    const offsets = this.vector("offsets", "int32");
    const nodes = unsqueeze(beams.nodes, 2);
    const slots = this.input("slots", "int32", [this.dim("width")]);
    const edges = add(gather(offsets, add(nodes, 1)), slots); // [batch, beam, width]
    const codes = cast(lookUp(this.vector("codes", "uint16"), edges), "int32");
    const signs = mul(cast(sub(edges, gather(offsets, nodes)), "float32"), -impossible);
    const own = gatherElements(logProbs, codes, 2);
    const { picks, finish } = this.pick(beams, own, signs, this.input("width", "int32", [1]));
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

  /** Keeps the best of [batch, beam, width] candidates. A negative sign marks one as padding. */
  private pick(
    { nodes, scores, prefix }: Beams,
    logProbs: Value,
    signs: Value,
    width: Value | number,
  ): { picks: Value; parents: Value; finish(nodes: Value, codes: Value): Beams } {
    const sums = add(min(signs, unsqueeze(scores, 2)), this.weighted(logProbs));
    const best = this.best(this.isLast ? sums : this.strikeDead(nodes, sums));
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
